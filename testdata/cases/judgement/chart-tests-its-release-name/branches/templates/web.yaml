apiVersion: apps/v1
kind: Deployment
metadata: {name: by-name, namespace: shop}
spec:
  replicas: 1
  selector: {matchLabels: {app: by-name}}
  template:
    metadata: {labels: {app: by-name}}
    spec:
      containers:
        - name: c
          image: c
          resources:
            requests:
              memory: {{ if eq .Release.Name "small" }}1Gi{{ else }}33Gi{{ end }}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: always, namespace: shop}
spec:
  replicas: 1
  selector: {matchLabels: {app: always}}
  template:
    metadata: {labels: {app: always}}
    spec:
      containers:
        - name: c
          image: c
          resources:
            requests:
              memory: 34Gi
