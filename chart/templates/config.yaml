{{- if not (or .Values.config .Values.args) }}
{{- fail "The runner has no routes. Give its settings with --set-file config=application.yaml." }}
{{- end }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ quote .Release.Name }}
  labels: {{- include "twin-kafka.labels" . | nindent 4 }}
data: {{- merge (dict "application.yaml" .Values.config) .Values.files | toYaml | nindent 2 }}
