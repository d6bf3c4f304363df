package dev.twinkafka.internal.switchover.protocol;

import static java.util.Objects.requireNonNullElse;

import dev.twinkafka.internal.control.ControlRecord;
import dev.twinkafka.internal.support.Printable;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Drives one planned move, of one name or of several as one: each step is ordered, every instance completes it, and then the coordinator does its own part.
 * One thread uses it. Times are monotonic nanoseconds.
 */
final class MovePhases {

    private static final long REPEAT_NANOS = TimeUnit.SECONDS.toNanos(2);

    /** Time for an instance to answer whose clock made its last report look old. */
    private static final long ROLL_CALL_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    private static final String DRY_RUN = "It was a dry run.";

    /** One name's part in the move. */
    private record Part(Participant coordinator, MoveLogs.Active from) {

        MoveLogs logs() {
            return coordinator.logs();
        }

        MoveLog source() {
            return logs().of(from.onStandby());
        }
    }

    /** An instance, and its name's part. */
    private record Taking(Part part, Member member) {}

    private final String id;
    private final List<Part> parts;
    private final String names;
    /** Every name's log holds the move. This one is told of each record last. */
    private final Part last;

    private final ControlRecord beginning;
    private final Set<String> takingPart = new TreeSet<>();
    private final Set<String> reasons = new LinkedHashSet<>();
    private Step ordered = Step.NONE;

    private long orderedAt;
    private Step worked = Step.NONE;

    private final Map<String, Uses> usedEarlier = new HashMap<>();
    private String appended = "";
    private long appendedAt;
    /** Of the step that is ordered. */
    private long deadline;

    private @Nullable Long strangersSince;
    private boolean committing;
    private @Nullable Long heldAt;

    /** @param from where each name is, which is the same cluster for all */
    MovePhases(String id, Map<Participant, MoveLogs.Active> from, boolean dryRun) {
        this.id = id;
        this.parts = from.entrySet().stream()
                .map(each -> new Part(each.getKey(), each.getValue()))
                .toList();
        this.names = parts.stream().map(part -> part.source().name()).collect(Collectors.joining(","));
        this.last = parts.get(parts.size() - 1);
        this.beginning = Move.begin(
                names,
                id,
                parts.stream().map(part -> part.from().epoch() + 1).toList(),
                last.coordinator().id(),
                last.coordinator().timeout(),
                dryRun);
    }

    /** The move once the source's topic has an outcome; null before. */
    @Nullable
    Move outcome() {
        Move move = last.source().move(id);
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

    void worked(List<String> obstacles, long now) {
        // Nothing is held during the check, so one that has ended counts however long it took.
        long afterCheck = now + last.coordinator().timeout().toNanos();
        deadline = ordered == Step.CHECK && afterCheck - deadline > 0 ? afterCheck : deadline;
        worked = ordered;
        reasons.addAll(obstacles);
    }

    /** @param wallClock milliseconds since 1970 */
    Action next(long now, long wallClock) {
        Move move = last.source().move(id);
        if (move == null) {
            return append("begin", beginning, now);
        }
        for (Part part : parts) {
            Move open = part.source().open(part.from().epoch());
            Move own = part.source().move(id);
            if (own == null || own.ended()) {
                return new Action.Wait();
            }
            if (open != null && !open.id().equals(id) && !part.source().isAlive(open.coordinator(), now)) {
                return append(
                        "clear " + open.id(),
                        Move.callOff(
                                open.names(),
                                open.id(),
                                "The command that began it has stopped or gone silent.",
                                false),
                        now);
            }
            if (part.source().isOrphan(move)) {
                reasons.add(Move.LOST);
            }
            if (reasons.isEmpty()
                    && (!part.logs().active().equals(part.from())
                            || open == null
                            || !open.id().equals(id))) {
                reasons.add("Another move is under way, or has just been made. Wait for it, and ask again.");
            }
        }
        Action next = reasons.isEmpty() ? advance(move, now, wallClock) : null;
        return next != null
                ? next
                : append(
                        "off",
                        Move.callOff(
                                names, id, reasons.isEmpty() ? DRY_RUN : Printable.list(reasons, " ", 5), !committing),
                        now);
    }

    /** Null to call it off. */
    private @Nullable Action advance(Move move, long now, long wallClock) {
        Step step = move.step();
        if (ordered != step) {
            ordered = step;
            orderedAt = now;
            deadline = step == Step.CHECK
                    ? move.seenAt() + move.timeout().plus(MoveLog.LEASE).toNanos()
                    : move.pausedAt() + move.timeout().toNanos();
            return new Action.RollCall();
        }
        // An instance counts as gone only by heartbeats that are known to have been read.
        long asOf = parts.stream()
                .map(part -> requireNonNullElse(part.coordinator().heardAllUntil(), orderedAt - 1))
                .reduce((one, other) -> one - other < 0 ? one : other)
                .orElseThrow();
        List<Taking> instances = parts.stream()
                .flatMap(part -> part.logs().instances(part.from().onStandby(), asOf).stream()
                        .map(member -> new Taking(part, member)))
                .toList();
        boolean late = now - deadline >= 0;
        boolean answered = hear(move, instances, asOf, late);
        // A refusal is to name all that stands in the way, and a call-off is not to wait.
        if (awaitsStrangers(answered || step != Step.CHECK, asOf, now)
                && !late
                && (reasons.isEmpty() || step == Step.CHECK)) {
            return new Action.Wait();
        }
        if (reasons.isEmpty()
                && (!answered
                        || asOf - orderedAt < 0
                        || (step == Step.CHECK && now - move.seenAt() < ROLL_CALL_NANOS))) {
            return new Action.Wait();
        }
        if (reasons.isEmpty()) {
            parts.stream()
                    .filter(part -> instances.stream().noneMatch(each -> each.part() == part))
                    .forEach(part -> reasons.add("No instance with twin-kafka.switchover.name="
                            + part.source().name() + " is running. Check the name."));
        }
        // The checks are made even so, since a refusal is to name all that stands in the way.
        if (!worked.reaches(step) && !instances.isEmpty() && (reasons.isEmpty() || (step == Step.CHECK && !late))) {
            return new Action.Work(id, step, usesOf(instances), deadline);
        }
        if (!reasons.isEmpty() || move.dryRun()) {
            return null;
        }
        heldAt = heldAt == null && step == Step.PAUSE ? Long.valueOf(now) : heldAt;
        committing = step == Step.HOLD;
        return committing
                ? append(
                        "commit",
                        Move.commit(
                                names,
                                id,
                                wallClock,
                                last.logs().of(!last.from().onStandby()).identity()),
                        now)
                : append("after " + step, Move.order(names, id, step.next()), now);
    }

    /**
     * An instance that has just started may be heard on the source a moment before it is on the target. So it stands in
     * the way only after a heartbeat's time, and until then this returns true.
     */
    private boolean awaitsStrangers(boolean naming, long asOf, long now) {
        List<Member> strangers = parts.stream()
                .flatMap(part -> part.logs().strangersTo(!part.from().onStandby(), asOf).stream())
                .toList();
        strangersSince = strangers.isEmpty() ? null : requireNonNullElse(strangersSince, now);
        boolean waits = strangersSince != null && now - strangersSince < MoveLog.BEAT.toNanos();
        if (naming && !waits) {
            strangers.forEach(member -> reasons.add(member.doesNotKnowTarget()));
        }
        return waits;
    }

    /** Notes what the instances have against the move, and returns whether all have completed its step. */
    private boolean hear(Move move, List<Taking> instances, long asOf, boolean late) {
        Step step = move.step();
        List<Member> members = instances.stream().map(Taking::member).toList();
        members.stream()
                .filter(Member::outdated)
                .forEach(member -> reasons.add(member.label()
                        + " runs an older release, which may lose or repeat records in a move. Upgrade it."));
        members.stream().filter(member -> member.move().equals(id)).forEach(member -> takingPart.add(member.id()));
        List<Member> behind = instances.stream()
                .filter(each -> !hasCompleted(each, step))
                .map(Taking::member)
                .toList();
        parts.stream()
                .map(Part::source)
                .forEach(
                        source -> takingPart.stream()
                                .map(source::member)
                                .filter(Objects::nonNull)
                                .filter(member -> !source.isAlive(member.id(), asOf))
                                .forEach(
                                        member -> reasons.add(
                                                member.label()
                                                        + " has gone silent: it was killed, is frozen or is cut off. Ask again once it is back or gone.")));
        if (behind.isEmpty() || late || step != Step.CHECK) {
            members.stream()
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
        return behind.isEmpty();
    }

    /** One that has stopped since the check may still have written, but is no member of a group. */
    private Map<String, Uses> usesOf(List<Taking> instances) {
        Map<String, Uses> uses = new TreeMap<>(usedEarlier);
        for (Taking each : instances) {
            MoveLog source = each.part().source();
            uses.merge(source.name(), source.usesOf(each.member().id()), Uses::and);
        }
        uses.forEach((name, its) -> usedEarlier.put(name, its.withoutMembers()));
        return uses;
    }

    /** Only what the source holds counts, since only there does a report come after the order. */
    private boolean hasCompleted(Taking instance, Step step) {
        Member onSource = instance.part().source().member(instance.member().id());
        return onSource != null && onSource.hasCompleted(id, step);
    }

    private Action append(String what, ControlRecord record, long now) {
        if (what.equals(appended) && now - appendedAt < REPEAT_NANOS) {
            return new Action.Wait();
        }
        appended = what;
        appendedAt = now;
        return new Action.Write(last.from().onStandby(), List.of(record));
    }
}
