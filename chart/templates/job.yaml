{{- if .Values.command }}
# For kubectl create. It is no part of a release, since each upgrade would run the command again.
apiVersion: batch/v1
kind: Job
metadata:
  generateName: "{{ .Release.Name | trunc 45 | trimSuffix "-" }}-command-"
  labels: {{- include "twin-kafka.labels" . | nindent 4 }}
spec:
  # Its exit code is its answer.
  backoffLimit: 0
  ttlSecondsAfterFinished: 86400
  template:
    metadata:
      labels: {{- include "twin-kafka.labels" . | nindent 8 }}
    spec:
      restartPolicy: Never
      {{- include "twin-kafka.pod" . | nindent 6 }}
          args: {{ concat .Values.command .Values.args | toStrings | toJson }}
{{- end }}
