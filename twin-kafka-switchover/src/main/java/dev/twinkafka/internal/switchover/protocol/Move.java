package dev.twinkafka.internal.switchover.protocol;

import dev.twinkafka.internal.cluster.ClusterIdentity;
import dev.twinkafka.internal.control.ControlRecord;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A planned move, as its records on the source have it so far. The first record that ends it is its outcome.
 *
 * @param names those that move as one, with commas between them
 * @param epoch the one that it would begin
 * @param coordinator the member that drives it
 * @param seenAt when its reader first saw it
 * @param pausedAt when its reader first saw listeners ordered to stop
 * @param callOff why it was called off
 */
public record Move(
        String names,
        String id,
        long epoch,
        String coordinator,
        Duration timeout,
        boolean dryRun,
        Step step,
        long seenAt,
        long pausedAt,
        boolean committed,
        @Nullable String callOff) {

    public static final String KIND = "move";
    static final String COMMIT = "COMMIT";
    static final String OFF = "OFF";
    static final String LOST = "The control topic was deleted during the move.";

    public boolean ended() {
        return committed || callOff != null;
    }

    /** @param epochs one for each name */
    static ControlRecord begin(
            String names, String id, List<Long> epochs, String coordinator, Duration timeout, boolean dryRun) {
        return ControlRecord.of(
                KIND,
                List.of(names, id, Step.CHECK),
                List.of(
                        epochs.stream().map(String::valueOf).collect(Collectors.joining(",")),
                        coordinator,
                        timeout.toMillis(),
                        dryRun));
    }

    /** The move that a first record begins for one of its names. */
    static Move begun(String name, List<String> key, List<String> value, long now) {
        return new Move(
                key.get(0),
                key.get(1),
                Long.parseLong(value.get(0).split(",")[namesIn(key).indexOf(name)]),
                value.get(1),
                Duration.ofMillis(Integer.parseInt(value.get(2))),
                Boolean.parseBoolean(value.get(3)),
                Step.CHECK,
                now,
                now,
                false,
                null);
    }

    /** Those that a record's key is about. */
    public static List<String> namesIn(List<String> key) {
        return List.of(key.get(0).split(","));
    }

    static ControlRecord order(String names, String id, Step step) {
        return ControlRecord.of(KIND, List.of(names, id, step), List.of(""));
    }

    static ControlRecord commit(String names, String id, long time, @Nullable ClusterIdentity target) {
        return ControlRecord.of(KIND, List.of(names, id, COMMIT), List.of(time, "", Activation.format(target)));
    }

    /**
     * Each has a key of its own, or compaction could remove one that came before a commit and keep one after it.
     *
     * @param certain whether its writer knows that no commit came first, so that it also counts once the move's records are lost
     */
    static ControlRecord callOff(String names, String id, String reason, boolean certain) {
        return ControlRecord.of(KIND, List.of(names, id, OFF, UUID.randomUUID()), List.of(reason, certain));
    }

    static boolean isCertainCallOff(ControlRecord record) {
        return record.read((key, value) -> key.get(2).equals(OFF) && Boolean.parseBoolean(value.get(1)))
                .orElse(false);
    }

    Move at(Step next, long now) {
        return ended() || step.reaches(next)
                ? this
                : new Move(
                        names,
                        id,
                        epoch,
                        coordinator,
                        timeout,
                        dryRun,
                        next,
                        seenAt,
                        step.reaches(Step.PAUSE) ? pausedAt : now,
                        false,
                        null);
    }

    /** @param reason null for a commit */
    Move endedBy(@Nullable String reason) {
        return ended()
                ? this
                : new Move(
                        names, id, epoch, coordinator, timeout, dryRun, step, seenAt, pausedAt, reason == null, reason);
    }
}
