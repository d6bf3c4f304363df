spring:
  application.name: payments
  kafka.bootstrap-servers: localhost:9092
secondary:
  kafka.bootstrap-servers: localhost:8092

twin-kafka:
  routes:
    orders:
      topics: orders
