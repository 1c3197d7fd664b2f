apiVersion: v1
kind: Service
metadata:
  name: {{ include "cairn.name" . }}
  labels: {{- include "cairn.labels" (list . "api") | nindent 4 }}
  annotations: {{ toJson .Values.service.annotations }}
spec:
  type: {{ .Values.service.type }}
  selector: {{- include "cairn.selector" (list . "api") | nindent 4 }}
  ports:
    - { name: http, port: {{ .Values.service.port }}, targetPort: http }
