apiVersion: apps/v1
kind: Deployment
metadata:
  name: checkout
spec:
  replicas: 3 # one in each zone
  strategy:
    rollingUpdate:
      maxSurge: 1
      maxUnavailable: 0
