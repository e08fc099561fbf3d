apiVersion: postgresql.cnpg.io/v1
kind: Cluster
metadata:
  name: {{ .Release.Name }}
spec:
  instances: {{ .Values.instances }}
  imageName: {{ .Values.image }}
  storage:
    size: 1Gi
  resources:
    requests:
      memory: {{ .Values.memory }}
