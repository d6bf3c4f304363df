package dev.twinkafka.internal.actuate;

import java.util.LinkedHashMap;
import java.util.Map;

/** What a {@link HealthCheck} found. */
public record HealthReport(Status status, Map<String, Object> details) {

    /** Worst first. The names are Boot's codes. */
    public enum Status {
        DOWN,
        /** Something is down that the application can do without. It leaves the HTTP status at 200. */
        DEGRADED,
        UNKNOWN,
        UP
    }

    HealthReport(Status status) {
        this(status, new LinkedHashMap<>());
    }

    HealthReport withDetail(String name, Object value) {
        details.put(name, value);
        return this;
    }
}
