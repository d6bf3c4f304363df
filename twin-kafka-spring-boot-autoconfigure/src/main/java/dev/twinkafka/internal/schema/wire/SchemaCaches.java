package dev.twinkafka.internal.schema.wire;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.twinkafka.schema.SchemaDefinition;
import java.util.function.Supplier;
import java.util.function.ToLongBiFunction;

/** Caches that are bounded in bytes, since one schema may have ten characters and the next a million. */
public final class SchemaCaches {

    private static final int ENTRY_BYTES = 1_024;

    /** Metadata, rules and references are held as many small objects. */
    private static final int BYTES_PER_STRUCTURED_CHAR = 16;

    private SchemaCaches() {}

    /** An entry that alone passes the limit is still kept, or every record would fetch it again. */
    public static <K, V> Caffeine<K, V> bounded(long maxBytes, ToLongBiFunction<K, V> bytes) {
        long heaviest = Math.min(maxBytes / 2 + 1, Integer.MAX_VALUE);
        return Caffeine.newBuilder()
                .executor(Runnable::run)
                .maximumWeight(maxBytes)
                .weigher((K key, V value) -> (int) Math.min(ENTRY_BYTES + bytes.applyAsLong(key, value), heaviest));
    }

    /** Loads outside the cache's lock, so that in an outage callers time out together and not in turn. */
    public static <K, V> V get(Cache<K, V> cache, K key, Supplier<V> loader) {
        V value = cache.getIfPresent(key);
        if (value == null) {
            value = loader.get();
            cache.put(key, value);
        }
        return value;
    }

    public static long bytesOf(SchemaDefinition schema) {
        String structured = "" + schema.references() + schema.metadata() + schema.ruleSet();
        return (long) Character.BYTES * schema.text().length() + (long) BYTES_PER_STRUCTURED_CHAR * structured.length();
    }
}
