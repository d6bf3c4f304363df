package dev.twinkafka.internal.actuate;

/** A health component. Each line of Spring Boot wraps it in its own health indicator. */
public interface HealthCheck {

    HealthReport health();
}
