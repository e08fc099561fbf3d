replicaCount: 1
image: {tag: "1"}
resources:
  requests: {cpu: 8}
nodeSelector: {}
tolerations: []
antiAffinity: soft
