# The settings of docs/add-a-cluster.md. Start HelloApplication with --spring.config.name=hello.
spring.kafka:
  bootstrap-servers: localhost:9092
  consumer.auto-offset-reset: earliest
secondary.kafka:
  bootstrap-servers: localhost:8092
  consumer.auto-offset-reset: earliest

# For a real cluster, in place of its address:
# secondary.kafka.producer.properties: file:/etc/kafka/cloud.properties
