apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: apart, namespace: apart}
spec:
  chart: {spec: {chart: charts/apart, sourceRef: {kind: GitRepository, name: flux-system, namespace: flux-system}}}
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: reads, namespace: reads}
spec:
  chart: {spec: {chart: charts/reads, sourceRef: {kind: GitRepository, name: flux-system, namespace: flux-system}}}
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: overrides, namespace: overrides}
spec:
  chart: {spec: {chart: charts/reads, sourceRef: {kind: GitRepository, name: flux-system, namespace: flux-system}}}
  values: {db: {cpu: 9}}
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: imports, namespace: imports}
spec:
  chart: {spec: {chart: charts/imports, sourceRef: {kind: GitRepository, name: flux-system, namespace: flux-system}}}
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: beats-import, namespace: beats-import}
spec:
  chart: {spec: {chart: charts/imports, sourceRef: {kind: GitRepository, name: flux-system, namespace: flux-system}}}
  values: {cpu: 9}
