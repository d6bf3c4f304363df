package dev.twinkafka.internal.switchover.protocol;

import dev.twinkafka.switchover.Switchover;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One request to move, as a state machine. One thread uses it. Times are monotonic nanoseconds. */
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
            long epoch, String standingMove, @Nullable List<String> obstacles) implements State {}

    private record Forced(Activation activation, long until) implements State {}

    private record AwaitingSends(
            Switchover.Outcome outcome, @Nullable Long heldAt, long until) implements State {}

    private record AwaitingListeners(Ending.Arrived arrived, long until) implements State {}

    private record Finished(Ending ending) implements State {}

    private final Participant participant;
    private final MoveLogs logs;
    private final Request request;
    private final String moveId;
    private final Deque<Action> pending = new ArrayDeque<>();
    private final Set<Remark> remarks = EnumSet.noneOf(Remark.class);
    private State state;

    /** @param moveId the name for a planned move, which no other may have */
    public CoordinatorProtocol(Participant participant, Request request, String moveId, long now) {
        this.participant = participant;
        this.logs = participant.logs();
        this.request = request;
        this.moveId = moveId;
        this.state = new Learning(now
                + participant.patience().plus(MoveLog.LEASE).plus(MoveLog.BEAT).toNanos());
    }

    public Set<Remark> remarks() {
        return remarks;
    }

    /** @param lastCopies what a commit is to remember of the routes */
    public void worked(List<String> obstacles, Map<String, Long> lastCopies) {
        if (state instanceof Planned planned) {
            planned.phases().worked(obstacles, lastCopies);
        } else if (state instanceof PreparingForce force) {
            state = new PreparingForce(force.epoch(), force.standingMove(), obstacles);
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
            boolean waits = participant.decide(now).learning() && (now - learning.until() < 0 || logs.isCatchingUp());
            return waits ? state : request.force() ? prepareForce(now) : plan(now);
        } else if (state instanceof Planned planned) {
            return drive(planned, now, wallClock);
        } else if (state instanceof PreparingForce force) {
            return force(force, now, wallClock);
        } else if (state instanceof Forced forced) {
            return !logs.of(request.toStandby()).lacks(forced.activation())
                    ? awaitSends(Switchover.Outcome.MOVED, null, now)
                    : now - forced.until() < 0 ? state : new Finished(new Ending.Unread(true));
        } else if (state instanceof AwaitingSends sends) {
            long epoch = logs.active().epoch();
            List<Member> behind = instances(now, member -> member.epoch() < epoch);
            return behind.isEmpty()
                    ? new AwaitingListeners(
                            new Ending.Arrived(
                                    sends.outcome(),
                                    sends.heldAt() == null ? null : Duration.ofNanos(now - sends.heldAt())),
                            now + LAST_WORD.toNanos())
                    : now - sends.until() < 0 ? state : finish(new Ending.Straggling(behind, false));
        } else if (state instanceof AwaitingListeners listeners) {
            List<Member> restarting = instances(
                    now, member -> member.move().isEmpty() && !member.problems().isEmpty());
            return restarting.isEmpty()
                    ? finish(listeners.arrived())
                    : now - listeners.until() < 0 ? state : finish(new Ending.Straggling(restarting, true));
        }
        return state;
    }

    private State plan(long now) {
        if (!participant.hasAnswered(false, now)
                || !participant.hasAnswered(true, now)
                || participant.doubt(now) != null) {
            return new Finished(new Ending.Uncertain(false));
        }
        MoveLogs.Active from = logs.active();
        if (from.onStandby() == request.toStandby()) {
            remarkIfNoneRuns(now);
            return awaitSends(Switchover.Outcome.ALREADY_ACTIVE, null, now);
        }
        Stream.of(false, true).forEach(side -> pending.add(new Action.Write(side, logs.leftovers(side, now))));
        return new Planned(
                new MovePhases(moveId, participant, from, request.dryRun()),
                now + participant.timeout().multipliedBy(2).plus(LAST_WORD).toNanos());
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

    private State prepareForce(long now) {
        boolean to = request.toStandby();
        if (!participant.hasAnswered(to, now)) {
            return new Finished(new Ending.Uncertain(true));
        }
        MoveLogs.Active from = logs.active();
        boolean known = participant.doubt(now) == null;
        boolean staying = known && from.onStandby() == to;
        if (known && participant.hasAnswered(!to, now)) {
            if (staying) {
                return awaitSends(Switchover.Outcome.ALREADY_ACTIVE, null, now);
            }
            remarks.add(Remark.FORCE_IS_NOT_NEEDED);
        }
        remarkIfNoneRuns(now);
        pending.add(new Action.PrepareForce(logs.uses(to, now), staying));
        return new PreparingForce(from.epoch(), staying ? from.move() : "", null);
    }

    private State force(PreparingForce force, long now, long wallClock) {
        List<String> obstacles = force.obstacles();
        if (obstacles == null) {
            return state;
        }
        if (!obstacles.isEmpty() || request.dryRun()) {
            return new Finished(obstacles.isEmpty() ? new Ending.Possible() : new Ending.Unprepared(obstacles));
        }
        Activation forced = new Activation(
                Math.max(force.epoch(), logs.highestReported()) + 1,
                true,
                true,
                wallClock,
                Map.of(),
                force.standingMove());
        pending.add(new Action.Write(
                request.toStandby(), List.of(forced.toRecord(logs.primary().name()))));
        return new Forced(forced, now + LAST_WORD.toNanos());
    }

    /** A move is whole once every instance sends to the new cluster, and has started its listeners there. */
    private State awaitSends(Switchover.Outcome outcome, @Nullable Long heldAt, long now) {
        pending.add(new Action.RollCall());
        return new AwaitingSends(outcome, heldAt, now + LAST_WORD.toNanos());
    }

    /** Either cluster alone is then to know the result. */
    private State finish(Ending ending) {
        Stream.of(false, true)
                .filter(side -> !request.force() && !request.dryRun())
                .forEach(side -> pending.add(new Action.Write(side, logs.missingOn(side))));
        return new Finished(ending);
    }

    private List<Member> instances(long now, Predicate<Member> which) {
        return logs.instances(request.toStandby(), now).stream().filter(which).toList();
    }

    private void remarkIfNoneRuns(long now) {
        if (logs.instances(request.toStandby(), now).isEmpty()) {
            remarks.add(Remark.NO_INSTANCE_RUNS);
        }
    }
}
