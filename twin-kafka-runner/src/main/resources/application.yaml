# Defaults only: a file beside the jar, the environment and the command line all override these.
twin-kafka:
  group-prefix: twin-kafka
spring:
  main:
    banner-mode: "off"
server.tomcat.use-relative-redirects: true
management:
  # Health stays open for probes. Its details are for those who log in or, with no login, for this machine.
  endpoint.health.show-details: when-authorized
  endpoints:
    web:
      exposure:
        include: health,bridges,metrics,prometheus,twinkafka
  # Prometheus 2.42 rejects a whole scrape for an exemplar on a summary's count.
  tracing.exemplars.include: none
