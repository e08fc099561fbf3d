{{- define "web.labels" -}}
app: {{ .Values.nameOverride | default .Release.Name }}
{{- end }}
