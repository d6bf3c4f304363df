package dev.twinkafka.internal.status;

import io.micrometer.core.instrument.Clock;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Spaces out tries, doubling the wait each time. It never blocks. One thread owns it. */
public final class Backoff {

    public static final Duration FIRST = Duration.ofMillis(100);
    /** Short enough that a route moves again soon after the cause has gone. */
    private static final Duration LONGEST = Duration.ofSeconds(5);

    private final Clock clock;
    private int tries;
    private @Nullable Long until;

    public Backoff(Clock clock) {
        this.clock = clock;
    }

    public boolean waiting() {
        if (until != null && clock.monotonicTime() - until >= 0) {
            until = null;
        }
        return until != null;
    }

    public void waitFor(Duration delay) {
        until = clock.monotonicTime() + delay.toNanos();
    }

    public void waitLonger() {
        waitLonger(FIRST);
    }

    public void waitLonger(Duration first) {
        long doubled = Math.max(first.toMillis(), 1) << Math.min(tries++, 16);
        waitFor(Duration.ofMillis(Math.max(first.toMillis(), Math.min(doubled, LONGEST.toMillis()))));
    }

    public void reset() {
        tries = 0;
        until = null;
    }
}
