package dev.twinkafka.internal.support;

import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.function.ToLongBiFunction;
import org.jspecify.annotations.Nullable;

/**
 * A cache with a limit on its weight, from which the oldest entries go first. It stands in for a caching library, since
 * Spring Boot would take any that it finds for the application's cache provider. Any thread may use it, and reading
 * takes no lock.
 */
public final class BoundedCache<K, V> {

    private record Entry<V>(V value, long weight, long writtenAt) {}

    private final long maxWeight;
    private final long ttlNanos;
    private final ToLongBiFunction<K, V> weigher;
    private final Map<K, Entry<V>> entries = new ConcurrentHashMap<>();
    private final Set<K> oldestFirst = new LinkedHashSet<>();
    private long weight;

    /** An entry that alone passes the limit is still kept, or it would be loaded again and again. */
    public BoundedCache(long maxWeight, Duration ttl, ToLongBiFunction<K, V> weigher) {
        this.maxWeight = maxWeight;
        this.ttlNanos = TimeUnit.NANOSECONDS.convert(ttl);
        this.weigher = weigher;
    }

    public BoundedCache(int maxEntries, Duration ttl) {
        this(maxEntries, ttl, (key, value) -> 1);
    }

    public BoundedCache(int maxEntries) {
        this(maxEntries, ChronoUnit.FOREVER.getDuration());
    }

    public @Nullable V getIfPresent(K key) {
        Entry<V> entry = entries.get(key);
        return entry == null || System.nanoTime() - entry.writtenAt() >= ttlNanos ? null : entry.value();
    }

    /** Loads outside the lock, so that in an outage callers time out together and not in turn. */
    public V get(K key, Supplier<V> loader) {
        V value = getIfPresent(key);
        if (value == null) {
            value = loader.get();
            put(key, value);
        }
        return value;
    }

    public synchronized void put(K key, V value) {
        remove(key);
        Entry<V> entry =
                new Entry<>(value, Math.min(weigher.applyAsLong(key, value), maxWeight / 2 + 1), System.nanoTime());
        while (weight + entry.weight() > maxWeight && !oldestFirst.isEmpty()) {
            remove(oldestFirst.iterator().next());
        }
        entries.put(key, entry);
        oldestFirst.add(key);
        weight += entry.weight();
    }

    public synchronized void clear() {
        List.copyOf(oldestFirst).forEach(this::remove);
    }

    private void remove(K key) {
        Entry<V> removed = entries.remove(key);
        oldestFirst.remove(key);
        weight -= removed == null ? 0 : removed.weight();
    }
}
