# Workers need none: their jobs wait in the queue.
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ include "cairn.name" . }}-api
  labels: {{- include "cairn.labels" (list . "api") | nindent 4 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- include "cairn.selector" (list . "api") | nindent 6 }}
