<configuration>
  <appender name="console" class="ch.qos.logback.core.ConsoleAppender">
    <encoder>
      <pattern>%d{HH:mm:ss.SSS} %-5level [%.30thread] %logger{25} %msg%n</pattern>
    </encoder>
  </appender>
  <!-- The brokers run in this JVM, and tests stop them on purpose. -->
  <logger name="kafka" level="OFF"/>
  <logger name="state.change.logger" level="OFF"/>
  <logger name="org.apache.kafka" level="ERROR"/>
  <logger name="dev.twinkafka" level="INFO"/>
  <!-- The functions fail on purpose. -->
  <logger name="org.springframework.integration.handler.LoggingHandler" level="OFF"/>
  <logger name="org.springframework.kafka.listener.KafkaMessageListenerContainer" level="OFF"/>
  <root level="WARN">
    <appender-ref ref="console"/>
  </root>
</configuration>
