image: shop/web
replicas: 5

resources:
  requests: {cpu: 500m, memory: 512Mi}

# Keep the pods apart, so that no node takes the storefront down with it.
topologySpreadConstraints:
  - maxSkew: 1
    topologyKey: kubernetes.io/hostname
    whenUnsatisfiable: ScheduleAnyway
    labelSelector:
      matchLabels: {app: web}
