# All that a move needs.
spring.kafka.bootstrap-servers: 127.0.0.1:9092
secondary.kafka.bootstrap-servers: 127.0.0.1:8092
twin-kafka.switchover.name: invoices

spring:
  application.name: invoices
  cloud.function.definition: invoice
  cloud.stream:
    bindings:
      invoice-in-0:
        destination: shop.payments
        group: invoices   # a move needs one
      invoice-out-0.destination: shop.invoices
    kafka.binder:
      min-partition-count: 3
      configuration:
        isolation.level: read_committed
        key.serializer: org.apache.kafka.common.serialization.ByteArraySerializer
        value.serializer: org.apache.kafka.common.serialization.ByteArraySerializer

server.address: 127.0.0.1
management:
  endpoints.web.exposure.include: health,switchover
  endpoint.health.show-details: always
logging.level.org.apache.kafka: warn
