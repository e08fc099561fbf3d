apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: shop}
spec:
  destination: {namespace: shop}
  source:
    path: charts/web
    helm: {valuesObject: {cpu: 64}}
