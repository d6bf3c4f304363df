package dev.twinkafka.internal.switchover.protocol;

import static java.util.Objects.requireNonNullElse;

import dev.twinkafka.internal.support.Printable;
import dev.twinkafka.internal.switchover.protocol.InstanceState.Lease;
import dev.twinkafka.internal.switchover.protocol.InstanceState.Leased;
import dev.twinkafka.internal.switchover.protocol.InstanceState.Moving;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One instance's side of the switchover, as a state machine. It never blocks, so a call-off or a forced move always lets
 * sends go. One thread advances it, and any may read its state. Times are monotonic nanoseconds.
 */
public final class InstanceProtocol {

    /** So that a call-off has this instance's reason, and not just a timeout. */
    private static final Duration MARGIN = Duration.ofMillis(700);

    private static final int MAX_PROBLEMS = 20;

    private final Participant participant;
    private final InstanceClients clients;
    private volatile InstanceState state = new InstanceState.Starting();

    public InstanceProtocol(Participant participant, InstanceClients clients) {
        this.participant = participant;
        this.clients = clients;
    }

    public InstanceState state() {
        return state;
    }

    /** How soon to advance it again, if nothing is read and no task ends before. */
    public Duration nextLookWithin() {
        return Duration.ofMillis(
                state instanceof InstanceState.Working
                        ? 500
                        : state instanceof Moving moving && moving.stage() instanceof Stage.Draining ? 5 : 50);
    }

    /** Acts on all that has been read, and on all that the application has done. */
    public void advance(long now) {
        Participant.Orders orders = participant.decide(now);
        if (!orders.learning()) {
            obey(orders, now);
        } else if (state instanceof Leased last) {
            enter(new InstanceState.Unsure(last));
        }
        while (state instanceof Moving moving) {
            Moving next = proceed(moving, now);
            if (next == moving) {
                return;
            }
            enter(next);
        }
    }

    private void obey(Participant.Orders orders, long now) {
        Leased last = state.known();
        Moving before = last instanceof Moving moving ? moving : null;
        Move move = orders.move();
        Lease lease = orders.lease();
        if (before != null && move != null && before.move().id().equals(move.id())) {
            // One that comes back during a move may not have been waited for.
            enter(new Moving(
                    lease,
                    move,
                    before.step(),
                    state.isSure(now) ? before.held() : move.step(),
                    before.stage(),
                    orders.callOff()));
            return;
        }
        if (last == null || before != null || !last.lease().active().equals(lease.active())) {
            settle(last, before, lease.active());
        }
        enter(
                move == null
                        ? new InstanceState.Working(lease)
                        : new Moving(
                                lease, move, Step.NONE, move.step(), new Stage.Completed(List.of()), orders.callOff()));
    }

    /** Closes the books on a move that is over, or that this instance missed. */
    private void settle(@Nullable Leased last, @Nullable Moving ended, MoveLogs.Active active) {
        boolean side = active.onStandby();
        boolean moved = last != null && last.lease().active().onStandby() != side;
        // Frozen through a move there and back, its consumers stand where the group no longer does.
        boolean missedTwo =
                last != null && active.epoch() - last.lease().active().epoch() > 1;
        if (moved || missedTwo || last == null) {
            enter(new InstanceState.Switching(last, active));
            clients.leave(!side, ended != null && ended.move().id().equals(active.move()));
        }
        if (missedTwo) {
            clients.leave(side, true);
        }
        clients.closeProducers(!side);
        if (ended != null && ended.stage() instanceof Stage.Busy busy) {
            busy.task().cancel();
        }
        if (moved) {
            clients.announceMoved(side);
        } else if (ended != null && !ended.move().dryRun()) {
            Move outcome = participant.logs().of(side).move(ended.move().id());
            clients.announceCalledOff(
                    side, requireNonNullElse(outcome == null ? null : outcome.callOff(), "A forced move came first."));
        }
    }

    private Moving proceed(Moving moving, long now) {
        Move move = moving.move();
        Stage stage = moving.stage();
        if (stage instanceof Stage.Completed completed) {
            if (!completed.problems().isEmpty() || moving.step().reaches(move.step())) {
                return moving;
            }
            Step step = moving.step().next();
            Stage first = move.dryRun()
                    ? Stage.firstOf(step, now)
                    : new Stage.Announcing(clients.announce(step, moving.from()));
            return new Moving(moving.lease(), move, step, moving.held(), first, moving.callOff());
        }
        Stage next = stage.next(
                new Stage.Context(moving, clients, participant.timeoutOf(move).minus(MARGIN), now));
        boolean announced = next != stage
                && !(next instanceof Stage.Completed)
                && !moving.held().reaches(moving.step());
        return announced
                ? new Moving(moving.lease(), move, moving.step(), moving.step(), next, moving.callOff())
                : next == stage ? moving : moving.in(next);
    }

    private void enter(InstanceState next) {
        state = next;
        clients.stateChanged();
    }

    /** @param notRestarted why listeners do not run yet after a move. It is asked after the state, which cuts them off */
    public Report report(Supplier<Uses> uses, Supplier<List<String>> notRestarted) {
        Leased known = state.known();
        if (known instanceof Moving moving) {
            List<String> problems =
                    moving.stage() instanceof Stage.Completed completed ? completed.problems() : List.of();
            return new Report(
                    known.lease().active().epoch(),
                    moving.move().id(),
                    moving.completed(),
                    problems.stream()
                            .map(problem -> Printable.of(problem, 1_000))
                            .limit(MAX_PROBLEMS)
                            .toList(),
                    uses.get(),
                    moving.callOff());
        }
        return new Report(
                known == null ? 0 : known.lease().active().epoch(),
                "",
                Step.NONE,
                notRestarted.get(),
                uses.get(),
                null);
    }
}
