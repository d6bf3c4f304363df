package dev.twinkafka.internal.switchover.protocol;

import dev.twinkafka.switchover.Switchover;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One request to move some names, as a state machine. One thread uses it. Times are monotonic nanoseconds. */
public final class CoordinatorProtocol {

    /** What was asked for. */
    public record Request(boolean toStandby, boolean dryRun, boolean force) {}

    /** What the one who asked should know, whatever the ending. */
    public enum Remark {
        NO_INSTANCE_RUNS,
        FORCE_IS_NOT_NEEDED
    }

    /** How long after its timeout the outcome of a move may still be read. */
    private static final Duration LAST_WORD = MoveLog.LEASE.multipliedBy(2);

    private sealed interface State {}

    private record Learning(long until) implements State {}

    private record Planned(MovePhases phases, long until) implements State {}

    private record PreparingForce(
            Map<MoveLogs, Activation> activations, @Nullable List<String> obstacles) implements State {}

    private record Forced(Map<MoveLogs, Activation> activations, long until) implements State {}

    private record AwaitingSends(
            Switchover.Outcome outcome, @Nullable Long heldAt, long until) implements State {}

    /** @param fewest that have been waited for at one time */
    private record AwaitingListeners(Ending.Arrived arrived, int fewest, long until) implements State {}

    private record Finished(Ending ending) implements State {}

    private final List<Participant> participants;
    private final List<MoveLogs> logs;
    private final Request request;
    private final String moveId;
    private final Deque<Action> pending = new ArrayDeque<>();
    private final Set<Remark> remarks = EnumSet.noneOf(Remark.class);
    private State state;

    /**
     * @param participants the command in each name, in the order in which they are told of a record
     * @param moveId the name for a planned move, which no other may have
     */
    public CoordinatorProtocol(List<Participant> participants, Request request, String moveId, long now) {
        this.participants = participants;
        this.logs = participants.stream().map(Participant::logs).toList();
        this.request = request;
        this.moveId = moveId;
        this.state = new Learning(now
                + participants
                        .get(0)
                        .patience()
                        .plus(MoveLog.LEASE)
                        .plus(MoveLog.BEAT)
                        .toNanos());
    }

    public Set<Remark> remarks() {
        return remarks;
    }

    public void worked(List<String> obstacles, long now) {
        if (state instanceof Planned planned) {
            planned.phases().worked(obstacles, now);
            // A long check must not use up the time for the steps that follow, and for reading their outcome.
            long until = now + participants.get(0).timeout().plus(LAST_WORD).toNanos();
            state = until - planned.until() > 0 ? new Planned(planned.phases(), until) : planned;
        } else if (state instanceof PreparingForce force) {
            state = new PreparingForce(force.activations(), obstacles);
        }
    }

    /** @param wallClock milliseconds since 1970 */
    public Action next(long now, long wallClock) {
        for (State before = null; pending.isEmpty() && before != state; ) {
            before = state;
            state = advance(now, wallClock);
        }
        return !pending.isEmpty()
                ? pending.remove()
                : state instanceof Finished finished ? new Action.Finish(finished.ending()) : new Action.Wait();
    }

    private State advance(long now, long wallClock) {
        if (state instanceof Learning learning) {
            boolean waits = participants.stream()
                                    .filter(each -> each.decide(now).learning())
                                    .count()
                            > 0
                    && (now - learning.until() < 0 || logs.get(0).isCatchingUp());
            return waits ? state : request.force() ? prepareForce(now, wallClock) : plan(now);
        } else if (state instanceof Planned planned) {
            return drive(planned, now, wallClock);
        } else if (state instanceof PreparingForce force) {
            return force(force, now);
        } else if (state instanceof Forced forced) {
            return forced.activations().entrySet().stream()
                            .noneMatch(each ->
                                    each.getKey().of(request.toStandby()).lacks(each.getValue()))
                    ? awaitSends(Switchover.Outcome.MOVED, null, now)
                    : now - forced.until() < 0 ? state : new Finished(new Ending.Unread(true));
        } else if (state instanceof AwaitingSends sends) {
            List<Member> behind = instances(now, (active, member) -> member.epoch() < active.epoch());
            return behind.isEmpty()
                    ? new AwaitingListeners(
                            new Ending.Arrived(
                                    sends.outcome(),
                                    sends.heldAt() == null ? null : Duration.ofNanos(now - sends.heldAt())),
                            Integer.MAX_VALUE,
                            now + LAST_WORD.toNanos())
                    : now - sends.until() < 0 ? state : finish(new Ending.Straggling(behind, false));
        } else if (state instanceof AwaitingListeners listeners) {
            return awaitListeners(listeners, now);
        }
        return state;
    }

    private State plan(long now) {
        if (participants.stream().anyMatch(each -> !each.isConfirmed(now) || each.doubt(now) != null)) {
            return new Finished(new Ending.Uncertain(false));
        }
        Map<Participant, MoveLogs.Active> from = new LinkedHashMap<>();
        participants.forEach(each -> from.put(each, each.logs().active()));
        from.values().removeIf(active -> active.onStandby() == request.toStandby());
        if (from.isEmpty()) {
            remarkIfNoneRuns(now);
            return awaitSends(Switchover.Outcome.ALREADY_ACTIVE, null, now);
        }
        for (boolean side : List.of(false, true)) {
            Set<String> recorded = logs.stream()
                    .map(each -> each.of(side))
                    .filter(MoveLog::hasRecordedOutcome)
                    .map(MoveLog::name)
                    .collect(Collectors.toSet());
            pending.add(new Action.Write(
                    side,
                    logs.stream()
                            .flatMap(each -> each.leftovers(side, recorded, now).stream())
                            .distinct()
                            .toList()));
        }
        return new Planned(
                new MovePhases(moveId, from, request.dryRun()),
                now
                        + participants
                                .get(0)
                                .timeout()
                                .multipliedBy(2)
                                .plus(LAST_WORD)
                                .toNanos());
    }

    private State drive(Planned planned, long now, long wallClock) {
        MovePhases phases = planned.phases();
        Move ended = phases.outcome();
        if (ended != null) {
            return ended.committed()
                    ? awaitSends(Switchover.Outcome.MOVED, phases.heldAt(), now)
                    : new Finished(phases.endingOf(ended));
        }
        if (now - planned.until() >= 0) {
            return new Finished(new Ending.Unread(false));
        }
        pending.add(phases.next(now, wallClock));
        return state;
    }

    private State prepareForce(long now, long wallClock) {
        boolean to = request.toStandby();
        if (participants.stream().anyMatch(each -> !each.hasAnswered(to, now))) {
            return new Finished(new Ending.Uncertain(true));
        }
        Map<MoveLogs, Activation> activations = new LinkedHashMap<>();
        Uses uses = Uses.NOTHING;
        List<String> strangers = new ArrayList<>();
        for (Participant participant : participants) {
            MoveLogs ofName = participant.logs();
            MoveLogs.Active from = ofName.active();
            boolean known = participant.doubt(now) == null;
            boolean staying = known && from.onStandby() == to;
            if (staying && participant.isConfirmed(now)) {
                continue;
            }
            if (participant.hasAnswered(!to, now)) {
                ofName.strangersTo(to, now).stream()
                        .filter(member -> !staying)
                        .forEach(member -> strangers.add(member.doesNotKnowTarget()));
                remarks.addAll(known ? Set.of(Remark.FORCE_IS_NOT_NEEDED) : Set.of());
            }
            uses = staying ? uses : uses.and(ofName.uses(to, now));
            activations.put(
                    ofName,
                    new Activation(
                            Math.max(from.epoch(), ofName.highestReported()) + 1,
                            true,
                            true,
                            wallClock,
                            staying ? from.move() : "",
                            ofName.of(to).identity()));
        }
        if (activations.isEmpty()) {
            return awaitSends(Switchover.Outcome.ALREADY_ACTIVE, null, now);
        }
        if (!strangers.isEmpty()) {
            return new Finished(new Ending.Stopped(Step.CHECK, strangers));
        }
        remarkIfNoneRuns(now);
        pending.add(new Action.PrepareForce(uses));
        return new PreparingForce(activations, null);
    }

    private State force(PreparingForce force, long now) {
        List<String> obstacles = force.obstacles();
        if (obstacles == null) {
            return state;
        }
        if (!obstacles.isEmpty() || request.dryRun()) {
            return new Finished(obstacles.isEmpty() ? new Ending.Possible() : new Ending.Unprepared(obstacles));
        }
        // A move may have been made meanwhile.
        Map<MoveLogs, Activation> forced = new LinkedHashMap<>(force.activations());
        forced.replaceAll((ofName, each) -> new Activation(
                Math.max(each.epoch(), ofName.highestReported() + 1),
                true,
                true,
                each.time(),
                each.move(),
                each.cluster()));
        pending.add(new Action.Write(
                request.toStandby(),
                forced.entrySet().stream()
                        .map(each ->
                                each.getValue().toRecord(each.getKey().primary().name()))
                        .toList()));
        return new Forced(forced, now + LAST_WORD.toNanos());
    }

    /** A move is whole once every instance sends to the new cluster, and has started its listeners there. */
    private State awaitSends(Switchover.Outcome outcome, @Nullable Long heldAt, long now) {
        pending.add(new Action.RollCall());
        return new AwaitingSends(outcome, heldAt, now + LAST_WORD.toNanos());
    }

    /** An instance starts its listeners in turn, so they get more time for as long as they get fewer. */
    private State awaitListeners(AwaitingListeners listeners, long now) {
        List<Member> restarting = instances(
                now,
                (active, member) ->
                        member.move().isEmpty() && !member.problems().isEmpty());
        int left =
                restarting.stream().mapToInt(member -> member.problems().size()).sum();
        if (left == 0) {
            return finish(listeners.arrived());
        }
        return left < listeners.fewest()
                ? new AwaitingListeners(listeners.arrived(), left, now + LAST_WORD.toNanos())
                : now - listeners.until() < 0 ? state : finish(new Ending.Straggling(restarting, true));
    }

    /** Either cluster alone is then to know the result. */
    private State finish(Ending ending) {
        Stream.of(false, true)
                .filter(side -> !request.force()
                        && !request.dryRun()
                        && !logs.get(0).of(side).isGone())
                .forEach(side -> pending.add(new Action.Write(
                        side,
                        logs.stream()
                                .flatMap(each -> each.missingOn(side, false).stream())
                                .toList())));
        return new Finished(ending);
    }

    private List<Member> instances(long now, BiPredicate<MoveLogs.Active, Member> which) {
        return logs.stream()
                .flatMap(each -> each.instances(request.toStandby(), now).stream()
                        .filter(member -> which.test(each.active(), member)))
                .toList();
    }

    private void remarkIfNoneRuns(long now) {
        if (logs.stream()
                .anyMatch(each -> each.instances(request.toStandby(), now).isEmpty())) {
            remarks.add(Remark.NO_INSTANCE_RUNS);
        }
    }
}
