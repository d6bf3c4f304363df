package dev.twinkafka.internal.route;

import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;

/** Where a new group begins: at the first record stamped at or after an instant. */
public record Start(Instant instant) {

    public static final Start EARLIEST = new Start(Instant.MIN);

    public static final Start LATEST = new Start(Instant.MAX);

    /** @throws IllegalArgumentException if the text is none of the three forms */
    public static Start parse(String text) {
        if (text.equalsIgnoreCase("earliest")) {
            return EARLIEST;
        }
        if (text.equalsIgnoreCase("latest")) {
            return LATEST;
        }
        try {
            Instant instant = OffsetDateTime.parse(text).toInstant();
            return instant.isBefore(Instant.EPOCH) ? EARLIEST : new Start(instant);
        } catch (DateTimeParseException e) {
            throw new IllegalArgumentException("it is not earliest, latest or an instant with its time zone", e);
        }
    }
}
