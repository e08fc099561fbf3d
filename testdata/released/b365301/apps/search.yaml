apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: search}
spec:
  destination: {namespace: search}
  source:
    path: charts/web
    helm: {valuesObject: {cpu: 64}}
