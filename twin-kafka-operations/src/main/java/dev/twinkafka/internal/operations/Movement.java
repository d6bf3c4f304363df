package dev.twinkafka.internal.operations;

import static java.util.Objects.requireNonNullElse;

import dev.twinkafka.internal.status.Lag;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * How a route's partitions have moved from one look to the next. Times are monotonic nanoseconds.
 *
 * @param stillSince for each partition that is behind, since when it has been at its position
 * @param offsets how many it has moved on since the look before
 * @param proven whether no partition is behind without having been seen to move
 */
record Movement(long at, Backlog backlog, Map<TopicPartition, Long> stillSince, long offsets, boolean proven) {

    static final Duration STALL = Duration.ofSeconds(20);

    static Movement after(@Nullable Movement before, Backlog backlog, long now) {
        Map<TopicPartition, Long> stillSince = new LinkedHashMap<>();
        long offsets = 0;
        boolean proven = true;
        for (Map.Entry<TopicPartition, Lag> each : backlog.partitions().entrySet()) {
            Lag lag = each.getValue();
            Lag earlier = before == null ? lag : before.backlog.partitions().getOrDefault(each.getKey(), lag);
            offsets += Math.max(0, lag.position() - earlier.position());
            if (lag.offsets() != 0) {
                Long since = before != null && lag.position() == earlier.position()
                        ? before.stillSince.get(each.getKey())
                        : null;
                stillSince.put(each.getKey(), requireNonNullElse(since, now));
                proven &= since == null && before != null && now - before.at <= STALL.toNanos();
            }
        }
        return new Movement(now, backlog, stillSince, offsets, proven);
    }

    List<TopicPartition> stalled() {
        return stillSince.entrySet().stream()
                .filter(since -> at - since.getValue() > STALL.toNanos())
                .map(Map.Entry::getKey)
                .toList();
    }
}
