apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ quote .Release.Name }}
  labels: {{- include "twin-kafka.labels" . | nindent 4 }}
spec:
  maxUnavailable: {{ toJson .Values.maxUnavailable }}
  selector:
    matchLabels: {{- include "twin-kafka.routes" . | nindent 6 }}
