apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: inline, namespace: inline}
spec:
  chart: {spec: {chart: charts/db, sourceRef: {kind: GitRepository, name: flux-system, namespace: flux-system}}}
  valuesFrom: [{kind: Secret, name: unread}]
  values: {memory: 40Gi}
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: default, namespace: default}
spec:
  chart: {spec: {chart: charts/db, sourceRef: {kind: GitRepository, name: flux-system, namespace: flux-system}}}
  valuesFrom: [{kind: Secret, name: unread}]
  values: {instances: 3}
