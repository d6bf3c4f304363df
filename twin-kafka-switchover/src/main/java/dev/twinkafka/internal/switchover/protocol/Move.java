package dev.twinkafka.internal.switchover.protocol;

import dev.twinkafka.internal.control.ControlRecord;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A planned move, as its records on the source have it so far. The first record that ends it is its outcome.
 *
 * @param epoch the one that it would begin
 * @param coordinator the member that drives it
 * @param seenAt when its reader first saw it
 * @param pausedAt when its reader first saw listeners ordered to stop
 * @param callOff why it was called off
 */
public record Move(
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

    static final String KIND = "move";
    static final String COMMIT = "COMMIT";
    static final String OFF = "OFF";
    static final String LOST = "The control topic was deleted during the move.";

    public boolean ended() {
        return committed || callOff != null;
    }

    static ControlRecord begin(
            String name, String id, long epoch, String coordinator, Duration timeout, boolean dryRun) {
        return ControlRecord.of(
                KIND, List.of(name, id, Step.CHECK), List.of(epoch, coordinator, timeout.toMillis(), dryRun));
    }

    static ControlRecord order(String name, String id, Step step) {
        return ControlRecord.of(KIND, List.of(name, id, step), List.of(""));
    }

    static ControlRecord commit(String name, String id, long time, Map<String, Long> copies) {
        return ControlRecord.of(KIND, List.of(name, id, COMMIT), List.of(time, Activation.formatCopies(copies)));
    }

    /**
     * Each has a key of its own, or compaction could remove one that came before a commit and keep one after it.
     *
     * @param certain whether its writer knows that no commit came first, so that it also counts once the move's records are lost
     */
    static ControlRecord callOff(String name, String id, String reason, boolean certain) {
        return ControlRecord.of(KIND, List.of(name, id, OFF, UUID.randomUUID()), List.of(reason, certain));
    }

    static boolean isCertainCallOff(ControlRecord record) {
        return record.read((key, value) -> key.get(2).equals(OFF) && Boolean.parseBoolean(value.get(1)))
                .orElse(false);
    }

    Move at(Step next, long now) {
        return ended() || step.reaches(next)
                ? this
                : new Move(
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
                : new Move(id, epoch, coordinator, timeout, dryRun, step, seenAt, pausedAt, reason == null, reason);
    }
}
