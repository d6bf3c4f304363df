<configuration>
  <appender name="console" class="ch.qos.logback.core.ConsoleAppender">
    <encoder>
      <pattern>%d{HH:mm:ss.SSS} %-5level [%thread] %logger{0}: %msg%n</pattern>
    </encoder>
  </appender>
  <logger name="dev.twinkafka" level="INFO"/>
  <!-- It reports an error for each look at a topic that is still being created. -->
  <logger name="org.apache.kafka.clients.admin.internals.PartitionLeaderStrategy" level="OFF"/>
  <root level="${LOG_LEVEL:-ERROR}">
    <appender-ref ref="console"/>
  </root>
</configuration>
