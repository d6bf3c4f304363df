package dev.twinkafka.internal.switchover.clients;

import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;

/** The records that a listener which acknowledges by hand has been given, and still owes an answer for. It does no I/O. */
final class Unacknowledged {

    /** A listener may never acknowledge. A commit covers all before it, so the last few are enough. */
    private static final int MOST_OF_A_PARTITION = 10_000;

    private final Map<TopicPartition, NavigableMap<Long, Long>> givenAt = new HashMap<>();

    private long usualNanos;

    synchronized void given(ConsumerRecord<?, ?> record, long now) {
        NavigableMap<Long, Long> offsets = in(new TopicPartition(record.topic(), record.partition()));
        offsets.put(record.offset(), now);
        if (offsets.size() > MOST_OF_A_PARTITION) {
            offsets.remove(offsets.higherKey(offsets.firstKey()));
        }
    }

    /** The record was filtered out or has failed, so no acknowledgement is to come. */
    synchronized void excused(ConsumerRecord<?, ?> record) {
        in(new TopicPartition(record.topic(), record.partition())).remove(record.offset());
    }

    synchronized void committed(TopicPartition partition, long offset, long now) {
        Map<Long, Long> answered = in(partition).headMap(offset);
        answered.values().stream().findFirst().ifPresent(at -> usualNanos = Math.max(usualNanos / 2, now - at));
        answered.clear();
    }

    /** About the longest that an answer has taken of late. */
    synchronized long usualNanos() {
        return usualNanos;
    }

    synchronized void toBeGivenAgain(TopicPartition partition, long from) {
        in(partition).tailMap(from).clear();
    }

    synchronized void retain(Set<TopicPartition> assigned) {
        givenAt.keySet().retainAll(assigned);
    }

    /**
     * A record that was given before some time, as {@code orders-0@42}.
     *
     * @param keptBack the offsets from which the container has taken records and not passed them on
     */
    synchronized Optional<String> anyFromBefore(long time, Map<TopicPartition, Long> keptBack) {
        return givenAt.entrySet().stream()
                .flatMap(each -> Stream.ofNullable(each.getValue().firstEntry())
                        .filter(first -> first.getValue() - time <= 0
                                && first.getKey() < keptBack.getOrDefault(each.getKey(), Long.MAX_VALUE))
                        .map(first -> each.getKey() + "@" + first.getKey()))
                .findFirst();
    }

    private NavigableMap<Long, Long> in(TopicPartition partition) {
        return givenAt.computeIfAbsent(partition, key -> new TreeMap<>());
    }
}
