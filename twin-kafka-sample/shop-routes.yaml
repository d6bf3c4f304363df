# The runner's side of the shop's move: its topics and groups, both ways.
secondary.kafka.bootstrap-servers: 127.0.0.1:8092
server.address: 127.0.0.1
twin-kafka.routes:
  out:
    topic-pattern: '.*'
    exclude-pattern: '(orders|confirmations)\..*'   # those of the demo's first part stay behind
    sync-groups: '.*'
  back:
    from: secondary
    topic-pattern: 'shop\..*|reports-.*'   # with the internal topics of Kafka Streams
    sync-groups: '.*'
