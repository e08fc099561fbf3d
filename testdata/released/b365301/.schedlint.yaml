# The config of schedlint. Paths are relative to this file.
version: 1

# With the cluster's nodes, every rollout, drain and outage is simulated:
#   kubectl get nodes,pods,priorityclasses -A -o yaml | schedlint inventory > nodes.yaml
nodes: nodes.yaml

# One environment for each cluster that Flux or Argo CD deploys to. Give each its
# nodes and its kubeVersion.
environments:
  apps:
    sources:
      - path: apps

# Remote charts and bases come from "schedlint fetch", or from local copies.
# remotes:
#   - {url: "oci://registry.example.com/charts/web", path: vendor/web}

# Paths to leave out, beyond those in .gitignore.
# exclude: ["vendor/**"]

# A rule's severity is error, warning, note or off; "schedlint rules" lists them.
# rules:
#   single-failure-domain: error
#   priority-too-many-tiers: {max: 8}

# Findings that are accepted, each for a reason.
# ignore:
#   - {rule: budget-blocks-drain, object: "PodDisruptionBudget/db/*", reason: drained by hand}

# To fail only on new findings, record today's with "schedlint --write-baseline".
# baseline: .schedlint-baseline.json

# The only priority classes allowed, and who may tolerate which taints.
# policy:
#   tiers:
#     - {name: production, value: 1000000, namespaces: ["prod-*"]}
#   taints:
#     - {key: nvidia.com/gpu, requiresResource: nvidia.com/gpu}
