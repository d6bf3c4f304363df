<configuration>
  <appender name="console" class="ch.qos.logback.core.ConsoleAppender">
    <target>System.err</target>
    <encoder>
      <pattern>%d{HH:mm:ss} %-5level %logger{0}: %msg%n</pattern>
    </encoder>
  </appender>
  <logger name="kafka" level="${LOG_LEVEL:-ERROR}"/>
  <logger name="state.change.logger" level="${LOG_LEVEL:-ERROR}"/>
  <logger name="org.apache.kafka" level="${LOG_LEVEL:-ERROR}"/>
  <root level="${LOG_LEVEL:-ERROR}">
    <appender-ref ref="console"/>
  </root>
</configuration>
