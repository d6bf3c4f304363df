package dev.twinkafka.internal.path.delivery;

import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.apache.kafka.common.TopicPartition;

/**
 * Chooses the codec of an exactly-once route's producer. All of a transaction goes through one producer, so trying
 * another codec for one record means replacing that. It does no I/O.
 */
final class CodecSearch {

    /** A stronger codec is slow, so it stays only while records need it. */
    private static final long KEEP_NANOS = TimeUnit.SECONDS.toNanos(10);

    /** A record that blocks is given every codec again this often, since its target's limit may have been raised. */
    private static final long RETRY_NANOS = TimeUnit.MINUTES.toNanos(1);

    private record Refused(long offset, long since, Set<Codec> codecs) {}

    private final Map<TopicPartition, Refused> refused = new HashMap<>();

    private Codec wanted = Codec.CONFIGURED;

    private long neededAt;

    private final List<Codec> allowed;

    CodecSearch(List<Codec> allowed) {
        this.allowed = allowed;
    }

    Codec wanted(long now) {
        if (now - neededAt > KEEP_NANOS) {
            wanted = Codec.CONFIGURED;
        }
        return wanted;
    }

    void sentAlone(long now) {
        neededAt = now;
    }

    /** Returns whether the record is to be offered again, once the producer has the codec that is now wanted. */
    boolean fellShort(TopicPartition partition, long offset, Codec used, long now) {
        Refused record = refused.get(partition);
        if (record == null || record.offset() != offset || now - record.since() > RETRY_NANOS) {
            record = new Refused(offset, now, EnumSet.noneOf(Codec.class));
            refused.put(partition, record);
        }
        record.codecs().add(used);
        neededAt = now;
        // It ends on the configured codec, which the target is known to take.
        wanted = allowed.stream()
                .filter(Predicate.not(record.codecs()::contains))
                .findFirst()
                .orElse(Codec.CONFIGURED);
        return wanted != used;
    }
}
