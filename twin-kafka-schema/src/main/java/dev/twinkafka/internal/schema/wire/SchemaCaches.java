package dev.twinkafka.internal.schema.wire;

import dev.twinkafka.internal.support.BoundedCache;
import dev.twinkafka.schema.SchemaDefinition;
import java.time.Duration;
import java.util.function.ToLongBiFunction;

/** Caches that are bounded in bytes, since one schema may have ten characters and the next a million. */
public final class SchemaCaches {

    private static final int ENTRY_BYTES = 1_024;

    /** Metadata, rules and references are held as many small objects. */
    private static final int BYTES_PER_STRUCTURED_CHAR = 16;

    private SchemaCaches() {}

    public static <K, V> BoundedCache<K, V> bounded(long maxBytes, Duration ttl, ToLongBiFunction<K, V> bytes) {
        return new BoundedCache<>(maxBytes, ttl, (key, value) -> ENTRY_BYTES + bytes.applyAsLong(key, value));
    }

    public static long bytesOf(SchemaDefinition schema) {
        String structured = "" + schema.references() + schema.metadata() + schema.ruleSet();
        return (long) Character.BYTES * schema.text().length() + (long) BYTES_PER_STRUCTURED_CHAR * structured.length();
    }
}
