# All that a move needs.
spring.kafka.bootstrap-servers: 127.0.0.1:9092
secondary.kafka.bootstrap-servers: 127.0.0.1:8092
twin-kafka.switchover.name: reports

spring:
  application.name: reports   # also its application.id, so its internal topics are reports-*
  kafka.streams:
    state-dir: target/streams
    properties.commit.interval.ms: 1000

server.address: 127.0.0.1
management:
  endpoints.web.exposure.include: health,switchover
  endpoint.health.show-details: always
logging.level.org.apache.kafka: warn
