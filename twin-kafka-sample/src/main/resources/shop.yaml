secondary.kafka.bootstrap-servers: 127.0.0.1:8092
twin-kafka.switchover.name: shop

spring.application.name: shop
spring.kafka.consumer.auto-offset-reset: earliest
server.address: 127.0.0.1
management.endpoints.web.exposure.include: health,switchover
logging.level.org.apache.kafka: warn
