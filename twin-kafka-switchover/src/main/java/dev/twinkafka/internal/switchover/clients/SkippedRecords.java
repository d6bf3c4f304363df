package dev.twinkafka.internal.switchover.clients;

import static java.util.Objects.requireNonNull;

import dev.twinkafka.internal.place.Place;
import dev.twinkafka.internal.place.SyncMark;
import dev.twinkafka.internal.support.KafkaLine;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Has one consumer go on at the place that the last move gave its group, and keeps from it what the group has had. */
final class SkippedRecords {

    private final Supplier<Map<TopicPartition, Place>> standing;
    private final Map<TopicPartition, Place> places;

    private final java.util.function.Consumer<TopicPartition> onPassed;

    private final Map<TopicPartition, Predicate<ConsumerRecord<?, ?>>> filters = new HashMap<>();
    private final Set<TopicPartition> begun = new HashSet<>();

    private final Map<TopicPartition, Long> trailing = new HashMap<>();
    /** The offset after the last record that was looked at. */
    private final Map<TopicPartition, Long> reached = new HashMap<>();
    /** The offset after the last record that was let through. */
    private final Map<TopicPartition, Long> given = new HashMap<>();

    /** @param onPassed is told of a partition in which the group wants all records again */
    SkippedRecords(
            Supplier<Map<TopicPartition, Place>> standing, java.util.function.Consumer<TopicPartition> onPassed) {
        this.standing = standing;
        this.places = standing.get();
        this.onPassed = onPassed;
    }

    /** @param consumer null where it cannot be asked
     * @throws org.apache.kafka.common.KafkaException if the group's offsets are needed and cannot be read. The records are then still to be given back */
    ConsumerRecords<Object, Object> filter(
            ConsumerRecords<Object, Object> records, @Nullable Consumer<Object, Object> consumer) {
        if (places.isEmpty()
                || records.partitions().stream().allMatch(partition -> isPastItsPlace(partition, records))) {
            trailing.keySet().removeAll(trailing.isEmpty() ? Set.of() : records.partitions());
            return records;
        }
        Set<TopicPartition> sought = begun.containsAll(records.partitions()) ? Set.of() : begin(records, consumer);
        Map<TopicPartition, List<ConsumerRecord<Object, Object>>> shortened = new HashMap<>();
        for (TopicPartition partition : records.partitions()) {
            List<ConsumerRecord<Object, Object>> all = records.records(partition);
            List<ConsumerRecord<Object, Object>> kept = sought.contains(partition) ? List.of() : filter(partition, all);
            if (kept.size() < all.size()) {
                shortened.put(partition, kept);
            }
        }
        if (shortened.isEmpty()) {
            return records;
        }
        Map<TopicPartition, List<ConsumerRecord<Object, Object>>> kept = PolledRecords.byPartition(records);
        kept.putAll(shortened);
        kept.values().removeIf(List::isEmpty);
        Map<TopicPartition, OffsetAndMetadata> next = new HashMap<>(KafkaLine.nextOffsets(records));
        next.keySet().removeAll(sought);
        return KafkaLine.records(kept, next);
    }

    /** Looks at the first records of partitions, and returns those in which the consumer had to be sent to its place. */
    private Set<TopicPartition> begin(
            ConsumerRecords<Object, Object> records, @Nullable Consumer<Object, Object> consumer) {
        Set<TopicPartition> elsewhere = records.partitions().stream()
                .filter(partition -> places.containsKey(partition)
                        && !begun.contains(partition)
                        && records.records(partition).get(0).offset()
                                != placeOf(partition).position())
                .collect(Collectors.toSet());
        Map<TopicPartition, OffsetAndMetadata> committed =
                consumer == null || elsewhere.isEmpty() ? Map.of() : consumer.committed(elsewhere, Positions.TIMEOUT);
        begun.addAll(records.partitions());
        Set<TopicPartition> sought = new HashSet<>();
        committed.forEach((partition, commit) -> {
            // Only group sync marks a commit, and one of its writes may land after the move's.
            if (SyncMark.of(commit) != null
                    && commit.offset() != placeOf(partition).position()) {
                requireNonNull(consumer).seek(partition, placeOf(partition).position());
                sought.add(partition);
            }
        });
        return sought;
    }

    private boolean isPastItsPlace(TopicPartition partition, ConsumerRecords<Object, Object> records) {
        Place place = places.get(partition);
        return place == null
                || (begun.contains(partition)
                        && records.records(partition).get(0).offset() >= place.end());
    }

    private Place placeOf(TopicPartition partition) {
        return requireNonNull(places.get(partition));
    }

    private List<ConsumerRecord<Object, Object>> filter(
            TopicPartition partition, List<ConsumerRecord<Object, Object>> records) {
        trailing.remove(partition);
        Long before = reached.put(partition, records.get(records.size() - 1).offset() + 1);
        if (before != null && records.get(0).offset() < before) {
            // A retry is to skip as before, and a seek after the group has committed past the skips is not.
            places.computeIfPresent(partition, (key, stale) -> standing.get().get(key));
            filters.remove(partition);
        }
        Place place = places.get(partition);
        if (place == null || records.get(0).offset() < place.position() || !place.skipsAny()) {
            // A listener that has sought back, or an operator who has reset the group, wants every record again.
            if (places.remove(partition) != null && place != null && place.skipsAny()) {
                onPassed.accept(partition);
            }
            return records;
        }
        List<ConsumerRecord<Object, Object>> kept =
                without(filters.computeIfAbsent(partition, key -> place.filter()), records);
        if (!kept.isEmpty()) {
            given.put(partition, kept.get(kept.size() - 1).offset() + 1);
        }
        long after = given.getOrDefault(partition, 0L);
        if (after <= records.get(records.size() - 1).offset()) {
            trailing.put(partition, after);
        }
        return kept;
    }

    /**
     * The partitions whose last records were skipped, which no commit of the container will cover until more come. Each
     * has the offset that the container's own commits will reach.
     */
    Map<TopicPartition, Long> trailing() {
        return trailing;
    }

    /** Most polls lose no record, and are not copied. */
    private static List<ConsumerRecord<Object, Object>> without(
            Predicate<ConsumerRecord<?, ?>> skipped, List<ConsumerRecord<Object, Object>> records) {
        for (ConsumerRecord<Object, Object> record : records) {
            if (skipped.test(record)) {
                return records.stream().filter(skipped.negate()).toList();
            }
        }
        return records;
    }
}
