# All that a move needs. The old cluster is at its default address, 127.0.0.1:9092.
secondary.kafka.bootstrap-servers: 127.0.0.1:8092
twin-kafka.switchover.name: orders

spring:
  application.name: orders

server.address: 127.0.0.1
management:
  endpoints.web.exposure.include: health,switchover
  endpoint.health.show-details: always
logging.level.org.apache.kafka: warn
