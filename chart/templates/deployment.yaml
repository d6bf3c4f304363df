apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ quote .Release.Name }}
  labels: {{- include "twin-kafka.labels" . | nindent 4 }}
spec:
  replicas: {{ .Values.replicas | int }}
  selector:
    matchLabels: {{- include "twin-kafka.routes" . | nindent 6 }}
  template:
    metadata:
      labels: {{- include "twin-kafka.routes" . | nindent 8 }}
      annotations:
        # Replaces the pods when their settings change.
        checksum/config: {{ list .Values.config .Values.files | toJson | sha256sum | quote }}
        {{- range $key, $value := .Values.podAnnotations }}
        {{ quote $key }}: {{ quote $value }}
        {{- end }}
    spec:
      {{- include "twin-kafka.pod" . | nindent 6 }}
          args: {{ toJson .Values.args }}
          ports:
            - { name: http, containerPort: 8080 }
          # None looks at a cluster or a route. A restart cures neither, and the console is needed most when they are down.
          startupProbe:
            httpGet: { path: /livez, port: http }
            periodSeconds: 5
            timeoutSeconds: 5
            failureThreshold: 60
          livenessProbe:
            httpGet: { path: /livez, port: http }
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            timeoutSeconds: 5
