# Defaults only: a file beside the jar, the environment and the command line all override these.
twin-kafka:
  group-prefix: twin-kafka
spring:
  main:
    banner-mode: "off"
server.tomcat.use-relative-redirects: true
management:
  endpoints:
    web:
      exposure:
        include: health,bridges,metrics,prometheus,twinkafka
  # Prometheus 2.42 rejects a whole scrape for an exemplar on a summary's count.
  tracing.exemplars.include: none
