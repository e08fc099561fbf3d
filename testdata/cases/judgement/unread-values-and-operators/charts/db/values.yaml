instances: 2
memory: 33Gi
image: postgres
