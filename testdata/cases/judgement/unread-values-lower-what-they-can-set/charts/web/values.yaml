replicaCount: 1
image: {tag: "1"}
resources:
  requests: {cpu: 100m}
nodeSelector: {}
tolerations: []
antiAffinity: hard
