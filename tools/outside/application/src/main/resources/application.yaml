spring:
  application.name: outside-${run}
  kafka:
    consumer.auto-offset-reset: earliest
secondary.kafka:
  consumer.auto-offset-reset: earliest
  template.observation-enabled: true
  listener.observation-enabled: true
twin-kafka:
  clusters.lake.kafka.consumer.auto-offset-reset: earliest
  routes.archive:
    from: secondary
    to: lake
    topics: ${run}-invoices
    delivery: exactly-once
logging.level:
  org.apache.kafka: warn
