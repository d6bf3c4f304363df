package dev.twinkafka.internal.switchover.protocol;

import dev.twinkafka.internal.control.ControlRecord;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Which cluster became active, as one cluster's control topic says it. It names no cluster, so that applications may
 * call them differently.
 *
 * @param here whether it is the cluster that holds this record
 * @param time its writer's, which only settles between two forced moves that did not know of each other
 * @param copies for each topic, the sum of the target offsets after the routes' last copies when the move was made
 * @param move the planned move whose places of groups stand; empty for none
 */
public record Activation(long epoch, boolean here, boolean forced, long time, Map<String, Long> copies, String move) {

    static final String KIND = "active";

    static Optional<Activation> of(ControlRecord record) {
        return record.read((key, value) -> new Activation(
                Long.parseLong(key.get(1)),
                value.get(0).equals("here"),
                value.get(1).equals("forced"),
                Long.parseLong(value.get(2)),
                parseCopies(value.get(3)),
                value.size() > 4 ? value.get(4) : ""));
    }

    public ControlRecord toRecord(String name) {
        return ControlRecord.of(
                KIND,
                List.of(name, epoch, time),
                List.of(here ? "here" : "other", forced ? "forced" : "planned", time, formatCopies(copies), move));
    }

    static Map<String, Long> parseCopies(String text) {
        return Stream.of(text.split(","))
                .filter(each -> !each.isEmpty())
                .map(each -> each.split("="))
                .collect(Collectors.toMap(parts -> parts[0], parts -> Long.valueOf(parts[1]), Math::max));
    }

    static String formatCopies(Map<String, Long> copies) {
        return copies.entrySet().stream().map(Object::toString).collect(Collectors.joining(","));
    }

    /** The same, for the other cluster's control topic. */
    public Activation seenFromOther() {
        return new Activation(epoch, !here, forced, time, copies, move);
    }

    public boolean isAfter(@Nullable Activation other) {
        return other == null || epoch > other.epoch || (epoch == other.epoch && time > other.time);
    }
}
