apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: cache}
spec:
  destination: {namespace: cache}
  source: {repoURL: "http://127.0.0.1:18879", chart: cache, targetRevision: 1.x}
