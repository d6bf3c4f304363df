package dev.twinkafka.internal.switchover.protocol;

import org.jspecify.annotations.Nullable;

/** Where one instance stands. It alone says which cluster the instance uses, and whether that may send or listen. */
public sealed interface InstanceState {

    /**
     * The active cluster, and for how long the instance may go by that.
     *
     * @param confirmed whether both clusters have answered lately
     * @param until monotonic nanoseconds
     */
    record Lease(MoveLogs.Active active, boolean confirmed, long until) {}

    /** It has yet to learn the active cluster. */
    record Starting() implements InstanceState {}

    /** Its lease has run out, or what it has read cannot be the last word. */
    record Unsure(Leased last) implements InstanceState {}

    /** It is cutting its clients off from the cluster that is not active. */
    record Switching(@Nullable Leased last, MoveLogs.Active next) implements InstanceState {}

    /** It knows the active cluster. */
    sealed interface Leased extends InstanceState {
        Lease lease();
    }

    /** No move is under way. */
    record Working(Lease lease) implements Leased {}

    /**
     * It takes part in a move.
     *
     * @param step the one that it is at
     * @param held how much it holds, which is ahead of the step if it came in or back during the move
     * @param callOff why it wants the move called off. It holds until it reads an outcome
     */
    record Moving(
            Lease lease,
            Move move,
            Step step,
            Step held,
            Stage stage,
            @Nullable String callOff) implements Leased {

        Moving in(Stage next) {
            return new Moving(lease, move, step, held, next, callOff);
        }

        boolean from() {
            return lease.active().onStandby();
        }

        /** The last step that it has completed. */
        Step completed() {
            return stage instanceof Stage.Completed ? step : step.previous();
        }
    }

    /** What it last knew; null if nothing. */
    default @Nullable Leased known() {
        return this instanceof Leased leased
                ? leased
                : this instanceof Unsure unsure
                        ? unsure.last()
                        : this instanceof Switching switching ? switching.last() : null;
    }

    /** Null until it is first learned. */
    default MoveLogs.@Nullable Active active() {
        Leased known = known();
        return this instanceof Switching switching
                ? switching.next()
                : known == null ? null : known.lease().active();
    }

    default boolean onStandby() {
        MoveLogs.Active active = active();
        return active != null && active.onStandby();
    }

    default boolean isSure(long now) {
        return this instanceof Leased leased && now - leased.lease().until() < 0;
    }

    default boolean holds(Step step) {
        return known() instanceof Moving moving && moving.held().reaches(step);
    }

    default boolean maySend(long now) {
        return isSure(now) && !holds(Step.HOLD);
    }

    default boolean mayListen(long now) {
        return isSure(now) && !holds(Step.PAUSE);
    }
}
