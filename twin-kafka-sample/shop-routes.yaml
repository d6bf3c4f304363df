# The runner's side of the demo's switchover: the shop's topics and groups, both ways.
secondary.kafka.bootstrap-servers: 127.0.0.1:8092
server.address: 127.0.0.1
twin-kafka:
  switchover.name: shop
  routes:
    out:
      topic-pattern: 'shop\..*'
      sync-groups: 'shop.*'
    back:
      from: secondary
      topic-pattern: 'shop\..*'
      sync-groups: 'shop.*'
