package dev.twinkafka.internal.autoconfigure.route;

import dev.twinkafka.internal.route.RecordHandler;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A bridge as it was declared, before configuration is laid over it and it is checked.
 *
 * @param origin the method or the file entry that declares it; null for one that only configuration has
 * @param values by route key
 */
record Declaration(
        String id,
        @Nullable String origin,
        Map<String, Object> values,
        @Nullable RecordHandler handler) {

    /** Where to send a user who has to correct it. */
    String place() {
        return "Route '" + id + "'" + (origin == null ? "" : " (" + origin + ")");
    }
}
