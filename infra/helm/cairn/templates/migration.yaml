apiVersion: batch/v1
kind: Job
metadata:
  name: {{ include "cairn.name" . }}-migrate
  labels: {{- include "cairn.labels" (list . "migrate") | nindent 4 }}
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  backoffLimit: 2
  template:
    metadata:
      labels: {{- include "cairn.labels" (list . "migrate") | nindent 8 }}
      annotations: {{ toJson .Values.podAnnotations }}
    spec:
      {{- include "cairn.pod" . | nindent 6 }}
      restartPolicy: Never
      containers:
        - {{- include "cairn.container" . | nindent 10 }}
          args: [migrate]
          resources: {{ toJson .Values.migration.resources }}
          env:
            {{- include "cairn.secretVariable" (list . "CAIRN_DATABASE_URL") | nindent 12 }}
            {{- include "cairn.secretVariable" (list . "CAIRN_MIGRATION_DATABASE_URL") | nindent 12 }}
            {{- include "cairn.settings" . | indent 12 }}
