{{- if ne .Release.Name "shop" }}{{ fail "install it as shop" }}{{ end }}
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: shop}
spec:
  replicas: 1
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers:
        - name: c
          image: c
          resources:
            requests:
              memory: 33Gi
