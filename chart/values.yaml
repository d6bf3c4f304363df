image:
  # Required: where you pushed the runner's image.
  repository: ""
  # The chart's appVersion if empty.
  tag: ""
  pullSecrets: []

replicas: 2

# The text of application.yaml, as from --set-file config=application.yaml.
config: ""
# More files beside it, by name, such as a client file or MirrorMaker's. They go into a ConfigMap, so keep secrets out.
files: {}
# For the routes and for every command, such as --mm2.config=mirror.json.
args: []

secret:
  # A Secret whose keys become environment variables.
  variables: ""
  # A Secret whose keys become files in /etc/twin-kafka-secret.
  files: ""

# A command to render as a Job, such as [status].
command: []

# Routes drain for up to 10 s. Open requests and a producer whose cluster is away can each take 30 s more.
terminationGracePeriodSeconds: 90
maxUnavailable: 1

resources:
  requests: { cpu: 500m, memory: 1Gi }
  limits: { memory: 1Gi }
podSecurityContext:
  runAsNonRoot: true
  seccompProfile: { type: RuntimeDefault }
env: []
podAnnotations: {}
serviceAccountName: ""
nodeSelector: {}
tolerations: []
affinity: {}
