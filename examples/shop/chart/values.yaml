image: shop/web
replicas: 5

resources:
  requests: {cpu: 500m, memory: 512Mi}

# Keep the pods apart, so that no node takes the storefront down with it.
affinity:
  podAntiAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      - topologyKey: kubernetes.io/hostname
        labelSelector:
          matchLabels: {app: web}

topologySpreadConstraints: []
