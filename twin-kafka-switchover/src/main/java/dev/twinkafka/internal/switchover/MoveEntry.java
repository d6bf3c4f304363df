package dev.twinkafka.internal.switchover;

import dev.twinkafka.internal.control.ControlRecord;
import dev.twinkafka.internal.support.Printable;
import dev.twinkafka.internal.switchover.protocol.Move;
import dev.twinkafka.internal.switchover.protocol.Step;
import dev.twinkafka.switchover.Switchover;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A request to move some names, as the control topic keeps it for people. The protocol never reads it.
 *
 * @param to the cluster's alias
 * @param overdue when its command must have ended
 * @param reached the last step that was ordered, of which a forced move has none
 * @param made whether the active cluster was changed
 * @param outcome null while it is under way
 * @param heldMillis for how long sends were held; null if none were, or its command did not say
 * @param instances how many were running at its end
 */
public record MoveEntry(
        List<String> names,
        String id,
        String to,
        Instant time,
        Instant overdue,
        String by,
        boolean forced,
        Step reached,
        boolean made,
        Switchover.@Nullable Outcome outcome,
        @Nullable Long heldMillis,
        int instances,
        List<String> reasons,
        List<String> warnings) {

    static final String KIND = "asked";

    private static final int MOST_LINES = 20;

    static Optional<MoveEntry> of(ControlRecord record) {
        return record.read((key, value) -> new MoveEntry(
                Move.namesIn(key),
                key.get(1),
                value.get(0),
                Instant.ofEpochMilli(Long.parseLong(value.get(1))),
                Instant.ofEpochMilli(Long.parseLong(value.get(2))),
                value.get(3),
                Boolean.parseBoolean(value.get(4)),
                Step.valueOf(value.get(5)),
                Boolean.parseBoolean(value.get(6)),
                value.get(7).isEmpty() ? null : Switchover.Outcome.valueOf(value.get(7)),
                value.get(8).isEmpty() ? null : Long.valueOf(value.get(8)),
                Integer.parseInt(value.get(9)),
                value.get(10).lines().toList(),
                value.get(11).lines().toList()));
    }

    ControlRecord toRecord() {
        return ControlRecord.of(
                KIND,
                key(),
                List.of(
                        to,
                        time.toEpochMilli(),
                        overdue.toEpochMilli(),
                        Printable.of(by, 100),
                        forced,
                        reached,
                        made,
                        Objects.toString(outcome, ""),
                        Objects.toString(heldMillis, ""),
                        instances,
                        lines(reasons),
                        lines(warnings)));
    }

    List<String> key() {
        return List.of(String.join(",", names), id);
    }

    private static String lines(List<String> all) {
        return Printable.list(
                all.stream().map(line -> Printable.of(line, 1_000)).toList(), "\n", MOST_LINES);
    }

    /** One that is under way, with as much as is known of it. */
    MoveEntry at(Step step, boolean changed) {
        return new MoveEntry(
                names, id, to, time, overdue, by, forced, step, changed, null, null, 0, List.of(), List.of());
    }

    MoveEntry endedBy(Switchover.Result result) {
        return new MoveEntry(
                names,
                id,
                to,
                time,
                overdue,
                by,
                forced,
                reached,
                made,
                result.outcome(),
                result.sendsHeld() == null ? null : result.sendsHeld().toMillis(),
                result.instances().size(),
                result.reasons(),
                result.warnings());
    }

    MoveEntry ended(Switchover.Outcome how, int running, List<String> why) {
        return new MoveEntry(
                names, id, to, time, overdue, by, forced, reached, made, how, null, running, why, List.of());
    }

    /**
     * With the outcome that the instances show, if its command has not told one.
     *
     * @param census taken after this was read
     * @param allAnswer whether every cluster was read
     */
    public MoveEntry settled(Census census, Instant now, boolean allAnswer) {
        if (outcome != null) {
            return this;
        }
        List<Census.Name> own =
                names.stream().flatMap(name -> census.find(name).stream()).toList();
        int running = own.stream().mapToInt(name -> name.instances().size()).sum();
        if (made
                && own.size() == names.size()
                && own.stream()
                        .allMatch(name -> name.instances().stream()
                                .allMatch(member -> member.epoch() >= name.epoch()
                                        && member.problems().isEmpty()))) {
            return ended(Switchover.Outcome.MOVED, running, List.of());
        }
        // Only the cluster that a move leaves has its steps.
        boolean hidden = !allAnswer && !made && reached == Step.NONE;
        return now.isBefore(overdue) && !hidden
                ? this
                : at(reached == Step.NONE ? Step.CHECK : reached, made)
                        .ended(
                                Switchover.Outcome.INCOMPLETE,
                                running,
                                List.of(
                                        hidden
                                                ? "The cluster that has its outcome does not answer."
                                                : "Its command has stopped, and told no outcome."));
    }
}
