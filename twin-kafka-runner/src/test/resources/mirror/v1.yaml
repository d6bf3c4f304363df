apiVersion: kafka.strimzi.io/v1
kind: KafkaMirrorMaker2
metadata:
  name: estate
spec:
  target:
    alias: new
    bootstrapServers: new:9093
    groupId: workers
    configStorageTopic: settings
    offsetStorageTopic: places
    statusStorageTopic: states
    tls: {}
    authentication:
      type: tls
      certificateAndKey: {secretName: new-login, certificate: user.crt, key: user.key}
    config:
      exactly.once.source.support: enabled
  mirrors:
    - source:
        alias: old
        bootstrapServers: old:9093
        tls:
          trustedCertificates:
            - {secretName: old-ca, certificate: ca.crt}
        authentication:
          type: scram-sha-512
          username: mirror
          passwordSecret: {secretName: old-login, password: password}
      topicsPattern: orders|pay.*
      topicsExcludePattern: pay-test
      groupsPattern: billing
      sourceConnector:
        tasksMax: 2
        config:
          replication.policy.class: org.apache.kafka.connect.mirror.IdentityReplicationPolicy
      checkpointConnector:
        config:
          sync.group.offsets.enabled: "true"
