server:
  address: 127.0.0.1
  port: 0
spring:
  application.name: ${run}
  kafka.consumer:
    auto-offset-reset: earliest
    isolation-level: read_committed
twin-kafka:
  switchover.name: ${run}
  routes:
    out:
      topics: ${run}-in, ${run}-in-retry, ${run}-in-dlt, ${run}-out
      sync-groups: ${run}-.*
      delivery: exactly-once
    back:
      from: secondary
      topics: ${run}-in, ${run}-in-retry, ${run}-in-dlt, ${run}-out
      sync-groups: ${run}-.*
management:
  endpoints.web.exposure.include: health, bridges, switchover, twinkafka
  endpoint:
    health.show-details: always
    switchover.access: unrestricted
logging.level:
  org.apache.kafka: warn
