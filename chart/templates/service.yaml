apiVersion: v1
kind: Service
metadata:
  name: {{ quote .Release.Name }}
  labels: {{- include "twin-kafka.labels" . | nindent 4 }}
spec:
  selector: {{- include "twin-kafka.routes" . | nindent 4 }}
  # A login to the console holds on one instance.
  sessionAffinity: ClientIP
  ports:
    - { name: http, port: 8080, targetPort: http }
