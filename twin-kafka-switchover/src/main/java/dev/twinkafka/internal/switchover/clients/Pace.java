package dev.twinkafka.internal.switchover.clients;

import java.time.Duration;
import java.util.Optional;

/** How long a listener's thread stays away from its consumer, which is how long a move would wait. Any thread may ask. */
final class Pace {

    private volatile boolean away;

    private volatile long since = System.nanoTime();

    private volatile long lastNanos;

    void left(long now) {
        since = now;
        away = true;
    }

    /** Between two records that may be the last. */
    void couldReturn(long now) {
        lastNanos = now - since;
        since = now;
    }

    void returned(long now) {
        couldReturn(now);
        away = false;
    }

    /** For how long it has been away, if that began before some time. */
    Optional<Duration> awaySince(long time) {
        long began = since;
        return away && began - time <= 0 ? Optional.of(Duration.ofNanos(System.nanoTime() - began)) : Optional.empty();
    }

    Duration last() {
        return Duration.ofNanos(lastNanos);
    }
}
