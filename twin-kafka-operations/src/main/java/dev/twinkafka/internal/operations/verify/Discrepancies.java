package dev.twinkafka.internal.operations.verify;

import dev.twinkafka.internal.provenance.Provenance;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;
import java.util.stream.Stream;

/** Counts what a comparison finds. Its memory is bounded, whatever the topic's size. */
final class Discrepancies {

    private static final int MAX_EXAMPLES = 5;

    /** How many missing or differing records are remembered, in case a later copy explains them. */
    private static final int MAX_REMEMBERED = 100_000;

    private record Position(int partition, long offset) {}

    /** @param differs whether some copy of it was found */
    private record Wanted(long content, boolean differs) {}

    private final String topic;

    private final Map<Position, Wanted> wanted = new LinkedHashMap<>();

    private final Map<Position, Long> replayed = new HashMap<>();

    private final List<String> missingExamples = new ArrayList<>();

    private final List<String> differingExamples = new ArrayList<>();

    private long records;

    private long missing;

    private long repeated;

    private long differing;

    Discrepancies(String topic) {
        this.topic = topic;
    }

    /** Counts a source record that should have been copied. */
    void expected() {
        records++;
    }

    /** A record whose copy was not in its place, or was not equal to it. */
    void notMatched(int partition, long offset, long content, boolean differs) {
        if (wanted.size() < MAX_REMEMBERED) {
            wanted.put(new Position(partition, offset), new Wanted(content, differs));
        } else if (differs) {
            differs(partition, offset, "differs");
        } else {
            missing(partition, offset);
        }
    }

    /** A copy that is out of order: from a replay, a repeat, or of an offset that a truncated source used again. */
    void late(Provenance copy, LongSupplier content) {
        Position position = new Position(copy.partition(), copy.offset());
        Wanted original = wanted.get(position);
        if (original != null && original.content() == content.getAsLong()) {
            wanted.remove(position);
        } else if (!copy.replayed()
                || replayed.size() >= MAX_REMEMBERED
                || replayed.put(position, content.getAsLong()) != null) {
            repeated++;
        }
    }

    void repeated() {
        repeated++;
    }

    void missing(int partition, long offset) {
        if (missing++ < MAX_EXAMPLES) {
            missingExamples.add(topic + "-" + partition + "@" + offset + " is missing");
        }
    }

    void differs(int partition, long offset, String how) {
        if (differing++ < MAX_EXAMPLES) {
            differingExamples.add(topic + "-" + partition + "@" + offset + " " + how);
        }
    }

    /** Nothing more can explain the records of the partition that was just read. */
    void endPartition() {
        wanted.forEach((position, original) -> {
            Long replay = replayed.get(position);
            if (replay == null && !original.differs()) {
                missing(position.partition(), position.offset());
            } else if (replay == null || replay != original.content()) {
                differs(position.partition(), position.offset(), "differs");
            }
        });
        wanted.clear();
        replayed.clear();
    }

    Comparison result(String targetTopic) {
        List<String> examples = Stream.concat(differingExamples.stream(), missingExamples.stream())
                .limit(MAX_EXAMPLES)
                .toList();
        return new Comparison(topic, targetTopic, records, missing, repeated, differing, examples);
    }
}
