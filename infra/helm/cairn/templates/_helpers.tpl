{{/* Short enough to take a suffix within Kubernetes' 63 characters. */}}
{{- define "cairn.name" -}}
{{- $name := contains "cairn" .Release.Name | ternary .Release.Name (printf "%s-cairn" .Release.Name) -}}
{{- $name | trunc 55 | trimSuffix "-" -}}
{{- end }}

{{/* These two take a list of the root context and a component. */}}
{{- define "cairn.selector" -}}
app.kubernetes.io/name: cairn
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{- define "cairn.labels" -}}
{{ include "cairn.selector" . }}
app.kubernetes.io/version: {{ (first .).Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ (first .).Release.Service }}
{{- end }}

{{/* Takes a list of the root context and a key of the Secret. */}}
{{- define "cairn.secretVariable" -}}
{{- $values := (first .).Values -}}
- name: {{ last . }}
  valueFrom:
    secretKeyRef:
      name: {{ $values.existingSecret | quote }}
      key: {{ last . }}
      optional: {{ has (last .) $values.optionalSecretKeys }}
{{- end }}

{{- define "cairn.settings" -}}
{{- $reserved := list "CAIRN_ROLE" "CAIRN_LISTEN" "CAIRN_PUBLIC_URL" "CAIRN_DATABASE_URL" "CAIRN_MIGRATION_DATABASE_URL" "CAIRN_MASTER_KEY" -}}
{{- range $name, $value := .Values.settings }}
{{- if has $name (concat $reserved $.Values.optionalSecretKeys) }}
{{- fail (printf "settings.%s is not allowed: the chart sets it, or takes it from existingSecret" $name) }}
{{- end }}
- name: {{ $name }}
  {{- /* Helm would print 2000000 as 2e+06. */}}
  value: {{ kindIs "string" $value | ternary $value (toJson $value) | quote }}
{{- end }}
{{- end }}

{{- define "cairn.pod" -}}
automountServiceAccountToken: false
# They would add variables that start with CAIRN_.
enableServiceLinks: false
securityContext: {{ toJson .Values.podSecurityContext }}
nodeSelector: {{ toJson .Values.nodeSelector }}
tolerations: {{ toJson .Values.tolerations }}
affinity: {{ toJson .Values.affinity }}
{{- with .Values.image.pullSecrets }}
imagePullSecrets:
  {{- range . }}
  - name: {{ quote . }}
  {{- end }}
{{- end }}
volumes:
  - { name: data, emptyDir: {} }
  - { name: tmp, emptyDir: {} }
  {{- range .Values.extraVolumes }}
  - {{ toJson . }}
  {{- end }}
{{- end }}

{{- define "cairn.container" -}}
name: cairn
image: "{{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}"
imagePullPolicy: {{ .Values.image.pullPolicy }}
securityContext: {{ toJson .Values.securityContext }}
volumeMounts:
  - { name: data, mountPath: /var/lib/cairn }
  - { name: tmp, mountPath: /tmp }
  {{- range .Values.extraVolumeMounts }}
  - {{ toJson . }}
  {{- end }}
{{- end }}
