package dev.twinkafka.mirror;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** Counts what a comparison finds. Its memory is bounded, whatever the topic's size. */
final class Discrepancies {

    private static final int MAX_EXAMPLES = 5;

    /** How many missing records are remembered, in case a replay or compaction explains them. */
    private static final int MAX_REMEMBERED = 100_000;

    private record Position(int partition, long offset) {}

    private record Absent(long content, long key) {}

    private final String topic;

    private final Map<Position, Absent> absent = new LinkedHashMap<>();

    private final Map<Long, List<Position>> absentByKey = new HashMap<>();

    private final Map<Position, Long> replayed = new HashMap<>();

    private final List<String> differences = new ArrayList<>();

    private long records;

    private long forgotten;

    private long repeated;

    private long differing;

    Discrepancies(String topic) {
        this.topic = topic;
    }

    /** @param supersedes whether the target is compacted, so that this copy may have removed earlier ones of its key */
    void found(ConsumerRecord<byte[], byte[]> record, boolean equal, boolean supersedes) {
        records++;
        if (!equal) {
            differs(new Position(record.partition(), record.offset()));
        }
        if (supersedes && !absentByKey.isEmpty()) {
            requireNonNullElse(absentByKey.remove(keyOf(record)), List.<Position>of())
                    .forEach(absent::remove);
        }
    }

    void notFound(ConsumerRecord<byte[], byte[]> record, long content) {
        records++;
        if (absent.size() >= MAX_REMEMBERED) {
            forgotten++;
            return;
        }
        Position position = new Position(record.partition(), record.offset());
        absent.put(position, new Absent(content, keyOf(record)));
        absentByKey.computeIfAbsent(keyOf(record), key -> new ArrayList<>()).add(position);
    }

    /** A copy that is out of order: one from a replay, or a repeat. */
    void late(Provenance copy, long content) {
        if (!copy.replayed()
                || replayed.size() >= MAX_REMEMBERED
                || replayed.put(new Position(copy.partition(), copy.offset()), content) != null) {
            repeated++;
        }
    }

    Comparison result(String targetTopic) {
        replayed.forEach((position, content) -> {
            Absent original = absent.remove(position);
            if (original != null && original.content() != content) {
                differs(position);
            }
        });
        List<String> examples = Stream.concat(
                        differences.stream(), absent.keySet().stream().map(position -> name(position) + " is missing"))
                .limit(MAX_EXAMPLES)
                .toList();
        return new Comparison(topic, targetTopic, records, absent.size() + forgotten, repeated, differing, examples);
    }

    private void differs(Position position) {
        if (differing++ < MAX_EXAMPLES) {
            differences.add(name(position) + " differs");
        }
    }

    private String name(Position position) {
        return topic + "-" + position.partition() + "@" + position.offset();
    }

    private static long keyOf(ConsumerRecord<byte[], byte[]> record) {
        return Place.hash(record.partition() + Arrays.toString(record.key()));
    }
}
