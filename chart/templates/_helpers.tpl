{{- define "twin-kafka.labels" -}}
app.kubernetes.io/name: {{ .Chart.Name }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{/* A command's pod lacks the last label, so that it gets no requests and does not count in the budget. */}}
{{- define "twin-kafka.routes" -}}
{{ include "twin-kafka.labels" . }}
app.kubernetes.io/component: routes
{{- end }}

{{/* What the routes and a command share. It ends inside the container, so that each can add to that. */}}
{{- define "twin-kafka.pod" -}}
# A Service called twin-kafka would set variables that Spring takes for twin-kafka's keys.
enableServiceLinks: false
automountServiceAccountToken: false
terminationGracePeriodSeconds: {{ .Values.terminationGracePeriodSeconds | int }}
securityContext: {{ toJson .Values.podSecurityContext }}
{{- range $key := list "serviceAccountName" "nodeSelector" "tolerations" "affinity" }}
{{- with get $.Values $key }}
{{ $key }}: {{ toJson . }}
{{- end }}
{{- end }}
{{- with .Values.image.pullSecrets }}
imagePullSecrets:
  {{- range . }}
  - name: {{ quote . }}
  {{- end }}
{{- end }}
volumes:
  - name: config
    configMap: { name: {{ quote .Release.Name }} }
  # Tomcat and the compression libraries write here.
  - name: tmp
    emptyDir: {}
  {{- with .Values.secret.files }}
  - name: secret
    secret: { secretName: {{ quote . }} }
  {{- end }}
containers:
  - name: runner
    image: "{{ required "Set image.repository to where you pushed the runner's image." .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}"
    workingDir: /etc/twin-kafka
    resources: {{ toJson .Values.resources }}
    securityContext:
      allowPrivilegeEscalation: false
      readOnlyRootFilesystem: true
      capabilities: { drop: [ALL] }
    volumeMounts:
      - { name: config, mountPath: /etc/twin-kafka, readOnly: true }
      - { name: tmp, mountPath: /tmp }
      {{- if .Values.secret.files }}
      - { name: secret, mountPath: /etc/twin-kafka-secret, readOnly: true }
      {{- end }}
    {{- with .Values.secret.variables }}
    envFrom:
      - secretRef: { name: {{ quote . }} }
    {{- end }}
    env:
      # The probes depend on these two, so application.yaml may not change them.
      - { name: SERVER_PORT, value: "8080" }
      - { name: MANAGEMENT_ENDPOINT_HEALTH_PROBES_ADDADDITIONALPATHS, value: "true" }
      {{- range .Values.env }}
      - {{ toJson . }}
      {{- end }}
{{- end }}
