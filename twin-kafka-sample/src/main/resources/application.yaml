# The clusters are at their default addresses, 127.0.0.1:9092 and 127.0.0.1:8092.
# For others, set spring.kafka.bootstrap-servers and secondary.kafka.bootstrap-servers.

twin-kafka:
  routes:
    orders:
      topics: orders.onprem
      target-topic: orders.cloud
      schema.subject: orders.cloud-value   # JSON on this side, Avro on that one
      dlq-topic: orders.onprem.dlq

spring:
  application.name: orders
  mvc.problemdetails.enabled: true
  kafka:
    consumer.auto-offset-reset: earliest
    template.observation-enabled: true
    listener.observation-enabled: true

secondary:
  schema.registry.url: http://127.0.0.1:8081
  kafka:
    consumer:
      auto-offset-reset: earliest
      value-deserializer: org.apache.kafka.common.serialization.ByteArrayDeserializer
    template.observation-enabled: true
    listener.observation-enabled: true

server.address: 127.0.0.1

management:
  endpoints.web.exposure.include: health,bridges,metrics
  endpoint.health.show-details: always
  tracing.sampling.probability: 1.0

logging.level.org.apache.kafka: warn
