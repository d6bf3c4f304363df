package dev.twinkafka.internal.switchover.protocol;

import dev.twinkafka.internal.control.ControlRecord;
import dev.twinkafka.internal.support.Printable;
import java.util.LinkedHashSet;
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
final class MovePhases {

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
    private final Set<String> reasons = new LinkedHashSet<>();
    private Step ordered = Step.NONE;

    private long orderedAt;
    private Step worked = Step.NONE;

    private Uses usedEarlier = Uses.NOTHING;
    private Map<String, Long> copies = Map.of();
    private String appended = "";
    private long appendedAt;
    private boolean committing;
    private @Nullable Long heldAt;

    MovePhases(String id, Participant coordinator, MoveLogs.Active from, boolean dryRun) {
        this.id = id;
        this.logs = coordinator.logs();
        this.coordinator = coordinator;
        this.from = from;
        this.source = logs.of(from.onStandby());
        this.beginning =
                Move.begin(source.name(), id, from.epoch() + 1, coordinator.id(), coordinator.timeout(), dryRun);
    }

    /** The move once the source's topic has an outcome; null before. */
    @Nullable
    Move outcome() {
        Move move = source.move(id);
        return move != null && move.ended() ? move : null;
    }

    /** For a move that was not committed. */
    Ending endingOf(Move move) {
        return reasons.isEmpty() && DRY_RUN.equals(move.callOff())
                ? new Ending.Possible()
                : new Ending.Stopped(
                        move.step(),
                        reasons.isEmpty()
                                ? List.of(Printable.of(String.valueOf(move.callOff()), 2_000))
                                : List.copyOf(reasons));
    }

    /** When sends were ordered to be held. */
    @Nullable
    Long heldAt() {
        return heldAt;
    }

    /** @param lastCopies what the commit is to remember, after the last step */
    void worked(List<String> obstacles, Map<String, Long> lastCopies) {
        worked = ordered;
        copies = lastCopies;
        reasons.addAll(obstacles);
    }

    /** @param wallClock milliseconds since 1970 */
    Action next(long now, long wallClock) {
        Move move = source.move(id);
        if (move == null) {
            return append("begin", beginning, now);
        }
        if (move.ended()) {
            return new Action.Wait();
        }
        Move open = source.open(from.epoch());
        if (open != null && !open.id().equals(id) && !source.isAlive(open.coordinator(), now)) {
            return append(
                    "clear " + open.id(),
                    Move.callOff(
                            source.name(), open.id(), "The command that began it has stopped or gone silent.", false),
                    now);
        }
        if (source.isOrphan(move)) {
            reasons.add(Move.LOST);
        }
        if (reasons.isEmpty()
                && (!logs.active().equals(from) || open == null || !open.id().equals(id))) {
            reasons.add("Another move is under way, or has just been made. Wait for it, and ask again.");
        }
        Action next = reasons.isEmpty() ? advance(move, now, wallClock) : null;
        return next != null
                ? next
                : append(
                        "off",
                        Move.callOff(
                                source.name(),
                                id,
                                reasons.isEmpty() ? DRY_RUN : Printable.list(reasons, " ", 5),
                                !committing),
                        now);
    }

    /** Null to call it off. */
    private @Nullable Action advance(Move move, long now, long wallClock) {
        Step step = move.step();
        if (ordered != step) {
            ordered = step;
            orderedAt = now;
            return new Action.RollCall();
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
            return new Action.Wait();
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
            return new Action.Work(id, step, uses, deadline);
        }
        if (!reasons.isEmpty() || move.dryRun()) {
            return null;
        }
        heldAt = heldAt == null && step == Step.PAUSE ? Long.valueOf(now) : heldAt;
        committing = step == Step.HOLD;
        return committing
                ? append("commit", Move.commit(source.name(), id, wallClock, copies), now)
                : append("after " + step, Move.order(source.name(), id, step.next()), now);
    }

    /** Only what the source holds counts, since only there does a report come after the order. */
    private boolean hasCompleted(Member member, Step step) {
        Member onSource = source.member(member.id());
        return onSource != null && onSource.hasCompleted(id, step);
    }

    private Action append(String what, ControlRecord record, long now) {
        if (what.equals(appended) && now - appendedAt < REPEAT_NANOS) {
            return new Action.Wait();
        }
        appended = what;
        appendedAt = now;
        return new Action.Write(from.onStandby(), List.of(record));
    }
}
