package dev.twinkafka.internal.switchover.protocol;

import dev.twinkafka.switchover.Switchover;

/** How far a move has been ordered, or has come on one instance. */
public enum Step {
    NONE(Switchover.Phase.IDLE),
    CHECK(Switchover.Phase.CHECKING),
    PAUSE(Switchover.Phase.STOPPING_LISTENERS),
    HOLD(Switchover.Phase.HOLDING_SENDS);

    private final Switchover.Phase phase;

    Step(Switchover.Phase phase) {
        this.phase = phase;
    }

    public Switchover.Phase phase() {
        return phase;
    }

    public boolean reaches(Step other) {
        return compareTo(other) >= 0;
    }

    Step previous() {
        return values()[Math.max(0, ordinal() - 1)];
    }

    Step next() {
        return values()[ordinal() + 1];
    }
}
