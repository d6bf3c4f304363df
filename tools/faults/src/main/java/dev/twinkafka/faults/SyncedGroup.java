package dev.twinkafka.faults;

import dev.twinkafka.faults.lab.Brokers;
import dev.twinkafka.faults.lab.Time;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A consumer group that moves along the source, and a watch on the positions that the routes give it on the target. At any
 * moment it could be moved there, so no position may ever lie past the last copy of a record that it has yet to read.
 */
final class SyncedGroup implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(SyncedGroup.class);

    /** @param next the number of its next record, when or after it had that position */
    private record Sighting(Kind kind, int partition, long position, int next) {}

    private final Trial trial;
    private final String group;
    private final int[] next = new int[Samples.PARTITIONS];
    private final Set<Sighting> sightings = ConcurrentHashMap.newKeySet();
    private final CompletableFuture<Void> moving;
    private volatile boolean stopping;

    SyncedGroup(Trial trial, String group) {
        this.trial = trial;
        this.group = group;
        this.moving = Time.background("group", () -> {
            while (!Time.within(Duration.ofSeconds(2), () -> stopping)) {
                try {
                    look();
                    readOn();
                } catch (IllegalStateException e) {
                    LOG.debug("A cluster is down", e);
                }
            }
        });
    }

    private void readOn() {
        Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
        for (TopicPartition partition : trial.sourcePartitions()) {
            List<Traffic.Mark> marks = trial.traffic().marks(partition.partition());
            // Always a little behind, so that there are copies which it must not pass.
            if (marks.size() > 2) {
                Traffic.Mark mark = marks.get(marks.size() - 3);
                next[partition.partition()] = mark.number();
                offsets.put(partition, new OffsetAndMetadata(mark.offset()));
            }
        }
        if (!offsets.isEmpty()) {
            Time.result(trial.source()
                    .brokers()
                    .admin()
                    .alterConsumerGroupOffsets(group, offsets)
                    .all());
        }
    }

    private List<Sighting> look() {
        Map<TopicPartition, OffsetAndMetadata> positions = Time.result(
                trial.target().brokers().admin().listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata());
        List<Sighting> seen = new ArrayList<>();
        for (Kind kind : Kind.MIRRORS) {
            for (TopicPartition partition : Brokers.partitions(kind.nameIn(trial.name()), Samples.PARTITIONS)) {
                OffsetAndMetadata position = positions.get(partition);
                seen.add(new Sighting(
                        kind,
                        partition.partition(),
                        position == null ? 0 : position.offset(),
                        next[partition.partition()]));
            }
        }
        sightings.addAll(seen);
        return seen;
    }

    /** Stops the group, and returns whether each position then comes to stand at a copy of its next record or just before. */
    boolean comesToRest(Duration limit) {
        stopping = true;
        Time.result(moving);
        readOn();
        return Time.within(limit, () -> {
            Time.pause(Duration.ofMillis(500));
            return look().stream().allMatch(seen -> {
                Ledger.Place earlier = trial.ledger(seen.kind()).placeOf(seen.partition(), seen.next() - Samples.MARK);
                return seen.next() == 0 || (earlier != null && seen.position() >= earlier.first() + Samples.MARK);
            });
        });
    }

    int sightings() {
        return sightings.size();
    }

    /** The positions from which the group would have skipped a record. Final once the targets are read to their ends. */
    List<String> skips() {
        return sightings.stream()
                .filter(seen -> {
                    Ledger.Place place = trial.ledger(seen.kind()).placeOf(seen.partition(), seen.next());
                    return place != null && seen.position() > place.last();
                })
                .map(seen -> "The group would have skipped a record: " + seen + ".")
                .toList();
    }

    @Override
    public void close() {
        stopping = true;
    }
}
