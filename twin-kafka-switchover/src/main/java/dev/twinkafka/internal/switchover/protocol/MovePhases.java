package dev.twinkafka.internal.switchover.protocol;

import dev.twinkafka.internal.control.ControlRecord;
import dev.twinkafka.internal.support.Printable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Drives one planned move: each step is ordered, every instance completes it, and then the coordinator does its own part.
 * One thread uses it. Times are monotonic nanoseconds.
 */
public final class MovePhases {

    /** What the coordinator is to do now. */
    public sealed interface Next {}

    /** Write this to the source. It is asked for again if it does not show. */
    public record Append(ControlRecord record) implements Next {}

    /** Do the coordinator's part of the step, and report with {@link #worked}. */
    public record Work(Step step, Uses uses, long deadline) implements Next {}

    /** Write a heartbeat, whose return shows that every earlier one of the instances has been read. */
    public record RollCall() implements Next {}

    /** Ask again soon. */
    public record Wait() implements Next {}

    /** The source's topic has an outcome. */
    public record Ended(Move move) implements Next {}

    private static final long REPEAT_NANOS = TimeUnit.SECONDS.toNanos(2);

    /** Time for an instance to answer whose clock made its last report look old. */
    private static final long ROLL_CALL_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    private static final String DRY_RUN = "It was a dry run.";

    private final String id;
    private final MoveLogs logs;

    private final Participant coordinator;
    private final MoveLogs.Active from;
    private final MoveLog source;
    private final ControlRecord beginning;
    private final Set<String> takingPart = new TreeSet<>();
    private final List<String> reasons = new ArrayList<>();
    private Step ordered = Step.NONE;

    private long orderedAt;
    private Step worked = Step.NONE;

    private Uses usedEarlier = Uses.NOTHING;
    private Map<String, Long> copies = Map.of();
    private String appended = "";
    private long appendedAt;

    public MovePhases(
            String id, Participant coordinator, MoveLogs logs, MoveLogs.Active from, Duration timeout, boolean dryRun) {
        this.id = id;
        this.logs = logs;
        this.coordinator = coordinator;
        this.from = from;
        this.source = logs.of(from.onStandby());
        this.beginning = Move.begin(source.name(), id, from.epoch() + 1, coordinator.id(), timeout, dryRun);
    }

    /** Whether a dry run got to its end, and was not called off before. */
    public static boolean isDryRunsEnd(Move move) {
        return DRY_RUN.equals(move.callOff());
    }

    /** What stands against the move, as far as the coordinator has found it. */
    public List<String> reasons() {
        return reasons;
    }

    /** @param lastCopies what the commit is to remember, after the last step */
    public void worked(Step step, List<String> obstacles, Map<String, Long> lastCopies) {
        worked = step;
        copies = lastCopies;
        reasons.addAll(obstacles);
    }

    /** @param wallClock milliseconds since 1970 */
    public Next next(long now, long wallClock) {
        Move move = source.move(id);
        if (move == null) {
            return append("begin", beginning, now);
        }
        if (move.ended()) {
            return new Ended(move);
        }
        Move open = source.open(from.epoch());
        if (open != null && !open.id().equals(id) && !source.isAlive(open.coordinator(), now)) {
            return append(
                    "clear " + open.id(),
                    Move.callOff(source.name(), open.id(), "The command that began it has stopped or gone silent."),
                    now);
        }
        if (reasons.isEmpty()
                && (!logs.active().equals(from) || open == null || !open.id().equals(id))) {
            reasons.add("Another move is under way, or has just been made. Wait for it, and ask again.");
        }
        Next next = reasons.isEmpty() ? advance(move, now, wallClock) : null;
        return next != null
                ? next
                : append(
                        "off",
                        Move.callOff(source.name(), id, reasons.isEmpty() ? DRY_RUN : Printable.list(reasons, " ", 5)),
                        now);
    }

    /** Null to call it off. */
    private @Nullable Next advance(Move move, long now, long wallClock) {
        Step step = move.step();
        if (ordered != step) {
            ordered = step;
            orderedAt = now;
            return new RollCall();
        }
        // An instance counts as gone only by heartbeats that are known to have been read.
        Long heardAll = coordinator.heardAllUntil();
        long asOf = heardAll != null ? heardAll : orderedAt - 1;
        List<Member> instances = logs.instances(from.onStandby(), asOf);
        instances.stream()
                .filter(Member::outdated)
                .forEach(member -> reasons.add(member.label()
                        + " runs an older release, which may lose or repeat records in a move. Upgrade it."));
        instances.stream().filter(member -> member.move().equals(id)).forEach(member -> takingPart.add(member.id()));
        List<Member> behind =
                instances.stream().filter(member -> !hasCompleted(member, step)).toList();
        takingPart.stream()
                .map(source::member)
                .filter(Objects::nonNull)
                .filter(member -> !source.isAlive(member.id(), asOf))
                .forEach(
                        member -> reasons.add(
                                member.label()
                                        + " has gone silent: it was killed, is frozen or is cut off. Ask again once it is back or gone."));
        long deadline = step == Step.CHECK
                ? move.seenAt() + move.timeout().plus(MoveLog.LEASE).toNanos()
                : move.pausedAt() + move.timeout().toNanos();
        boolean late = now - deadline >= 0;
        if (behind.isEmpty() || late || step != Step.CHECK) {
            instances.stream()
                    .filter(member -> member.move().equals(id))
                    .forEach(member ->
                            member.problems().forEach(problem -> reasons.add(member.label() + ": " + problem)));
        }
        if (late) {
            reasons.add(
                    behind.isEmpty()
                            ? "It did not finish within " + move.timeout().toMillis()
                                    + " ms (twin-kafka.switchover.timeout)."
                            : Printable.list(behind.stream().map(Member::label).toList(), ", ", 10)
                                    + " did not complete the phase " + step.phase() + " in time.");
        }
        if (reasons.isEmpty()
                && (!behind.isEmpty()
                        || asOf - orderedAt < 0
                        || (step == Step.CHECK && now - move.seenAt() < ROLL_CALL_NANOS))) {
            return new Wait();
        }
        if (instances.isEmpty() && reasons.isEmpty()) {
            reasons.add(
                    "No instance with twin-kafka.switchover.name=" + source.name() + " is running. Check the name.");
        }

        // The checks are made even so, since a refusal is to name all that stands in the way.
        if (!worked.reaches(step) && !instances.isEmpty() && (reasons.isEmpty() || (step == Step.CHECK && !late))) {
            // One that has stopped since the check may still have written, but is no member of a group.
            Uses uses =
                    instances.stream().map(member -> source.usesOf(member.id())).reduce(usedEarlier, Uses::and);
            usedEarlier = uses.withoutMembers();
            return new Work(step, uses, deadline);
        }
        if (!reasons.isEmpty() || move.dryRun()) {
            return null;
        }
        return step == Step.HOLD
                ? append("commit", Move.commit(source.name(), id, wallClock, copies), now)
                : append("after " + step, Move.order(source.name(), id, Step.values()[step.ordinal() + 1]), now);
    }

    /** Only what the source holds counts, since only there does a report come after the order. */
    private boolean hasCompleted(Member member, Step step) {
        Member onSource = source.member(member.id());
        return onSource != null && onSource.hasCompleted(id, step);
    }

    private Next append(String what, ControlRecord record, long now) {
        if (what.equals(appended) && now - appendedAt < REPEAT_NANOS) {
            return new Wait();
        }
        appended = what;
        appendedAt = now;
        return new Append(record);
    }
}
