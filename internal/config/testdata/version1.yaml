# Frozen: every later schedlint must read this file. Add another rather than edit it.
version: 1
nodes: clusters/default.yaml
kubeVersion: 1.30
baseline: baseline.json
minSeverity: note
failOn: warning
exclude: ["vendor/**"]
rules:
  budget-blocks-drain: off
  single-failure-domain: error
  priority-too-many-tiers: {severity: warning, max: 8}
ignore:
  - {rule: budget-blocks-drain, object: "StatefulSet/db/*", path: db, environment: prod, reason: drained by hand}
policy:
  tiers:
    - {name: production-critical, value: 1000000, namespaces: ["prod-*"]}
    - {name: batch, preemptionPolicy: Never}
  taints:
    - {key: nvidia.com/gpu, namespaces: ["ml-*"], requiresResource: nvidia.com/gpu}
workloads:
  - {group: example.com, kind: Worker, replicas: spec.count, template: spec.pod}
environments:
  prod:
    nodes: clusters/prod.yaml
    kubeVersion: "1.33"
    sources:
      - {path: charts/shop, values: [values/prod.yaml], set: [a=b], releaseName: shop, namespace: shop}
      - {path: overlays/prod}
