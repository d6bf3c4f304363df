package dev.twinkafka.internal.route;

import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import org.jspecify.annotations.Nullable;

/**
 * Where a new group begins: at the first record stamped at or after an instant, or where MirrorMaker 2 stopped.
 *
 * @param offsetsTopic MirrorMaker's, on the target; empty for its default name, and null for any other start
 */
public record Start(Instant instant, @Nullable String offsetsTopic) {

    public static final Start EARLIEST = new Start(Instant.MIN, null);
    public static final Start LATEST = new Start(Instant.MAX, null);

    private static final String MIRROR_MAKER = "mirror-maker";

    /** @throws IllegalArgumentException if the text is none of the forms */
    public static Start parse(String text) {
        String[] parts = text.split(":", 2);
        if (parts[0].equalsIgnoreCase(MIRROR_MAKER)) {
            if (parts.length > 1 && !TopicNames.isLegal(parts[1])) {
                throw new IllegalArgumentException("what follows the colon is not the name of an offsets topic");
            }
            return new Start(Instant.MIN, parts.length > 1 ? parts[1] : "");
        }
        if (text.equalsIgnoreCase("earliest")) {
            return EARLIEST;
        }
        if (text.equalsIgnoreCase("latest")) {
            return LATEST;
        }
        try {
            Instant instant = OffsetDateTime.parse(text).toInstant();
            return instant.isBefore(Instant.EPOCH) ? EARLIEST : new Start(instant, null);
        } catch (DateTimeParseException e) {
            throw new IllegalArgumentException(
                    "it is not earliest, latest, mirror-maker or an instant with its time zone", e);
        }
    }

    /** Whether a partition of which nothing else is known is read from its beginning. */
    public boolean fromBeginning() {
        return instant.equals(Instant.MIN);
    }

    public boolean afterMirrorMaker() {
        return offsetsTopic != null;
    }
}
