apiVersion: kafka.strimzi.io/v1beta2
kind: KafkaMirrorMaker2
metadata:
  name: estate
spec:
  connectCluster: new
  clusters:
    - alias: old
      bootstrapServers: old:9093
      tls:
        trustedCertificates:
          - secretName: old-ca
            certificate: ca.crt
      authentication:
        type: scram-sha-512
        username: mirror
        passwordSecret:
          secretName: old-login
          password: password
    - alias: new
      bootstrapServers: new:9093
      tls: {}
      authentication:
        type: tls
        certificateAndKey:
          secretName: new-login
          certificate: user.crt
          key: user.key
      config:
        group.id: workers
        offset.storage.topic: places
        status.storage.topic: states
        exactly.once.source.support: enabled
  mirrors:
    - sourceCluster: old
      targetCluster: new
      topicsPattern: orders|pay.*
      topicsBlacklistPattern: pay-test
      groupsPattern: billing
      sourceConnector:
        tasksMax: 2
        config:
          replication.policy.class: io.strimzi.kafka.connect.mirror.IdentityReplicationPolicy
      heartbeatConnector: {}
      checkpointConnector:
        config:
          sync.group.offsets.enabled: true
