package dev.twinkafka.internal.path.delivery;

import static java.util.Objects.requireNonNullElse;

import dev.twinkafka.internal.path.buffer.Lane;
import java.util.Collection;
import java.util.concurrent.TimeUnit;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/** Tells a delivery to close its producers after a target topic has gone. One thread owns it. */
final class TargetDeletions {

    /** What is in flight for other topics gets this long to arrive, so that it need not be sent again. */
    private static final long GRACE_NANOS = TimeUnit.SECONDS.toNanos(2);

    private final IntSupplier count;

    private int handled;

    private @Nullable Long noticedAt;

    TargetDeletions(IntSupplier count) {
        this.count = count;
        this.handled = count.getAsInt();
    }

    /** Whether nothing may be sent until the producers are closed. */
    boolean pending() {
        return count.getAsInt() != handled;
    }

    /** True once for each time that the producers are to be closed. */
    boolean due(Collection<Lane> lanes, long now) {
        if (!pending()) {
            return false;
        }
        noticedAt = requireNonNullElse(noticedAt, now);
        if (now - noticedAt < GRACE_NANOS
                && lanes.stream().anyMatch(lane -> lane.records().hasRecordsInFlight())) {
            return false;
        }
        noticedAt = null;
        handled = count.getAsInt();
        return true;
    }
}
