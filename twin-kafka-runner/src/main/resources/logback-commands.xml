<?xml version="1.0" encoding="UTF-8"?>
<!-- A command's report owns standard output, so the log goes to standard error. -->
<configuration>
  <appender name="STDERR" class="ch.qos.logback.core.ConsoleAppender">
    <target>System.err</target>
    <encoder>
      <pattern>%msg%n%ex{short}</pattern>
    </encoder>
  </appender>
  <root level="ERROR">
    <appender-ref ref="STDERR"/>
  </root>
</configuration>
