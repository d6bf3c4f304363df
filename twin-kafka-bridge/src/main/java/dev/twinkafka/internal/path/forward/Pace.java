package dev.twinkafka.internal.path.forward;

import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Says when a worker gains from rewriting batches. A change of path costs a pause and connections of its own, so it is
 * for a worker that is both busy and behind. It does no I/O.
 */
final class Pace {

    private static final long LOOK_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final long CALM_NANOS = TimeUnit.SECONDS.toNanos(10);
    private static final long BUSY_PER_SECOND = 5_000;

    private long lookedAt;
    private long copiedBefore;
    private @Nullable Long busyAt;
    private boolean pressed;

    Pace(long now, long copied) {
        this.lookedAt = now;
        this.copiedBefore = copied;
    }

    boolean isDue(long now) {
        return now - lookedAt >= LOOK_NANOS;
    }

    /** @param copied the route's count of records */
    void look(long now, long copied, boolean behind) {
        boolean busy = (copied - copiedBefore) * 1e9 / (now - lookedAt) >= BUSY_PER_SECOND;
        pressed = busy && behind;
        if (pressed || (busy && busyAt != null)) {
            busyAt = now;
        } else if (busyAt != null && now - busyAt >= CALM_NANOS) {
            busyAt = null;
        }
        lookedAt = now;
        copiedBefore = copied;
    }

    /** Whether lanes are to take to batches. */
    boolean pressed() {
        return pressed;
    }

    /** Whether they are to leave them. */
    boolean calm() {
        return busyAt == null;
    }
}
