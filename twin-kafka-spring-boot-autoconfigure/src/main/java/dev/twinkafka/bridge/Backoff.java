package dev.twinkafka.bridge;

import java.time.Duration;

/** Spaces out tries, doubling the wait each time. One thread owns it. */
final class Backoff {

    static final Duration FIRST = Duration.ofMillis(100);

    /** Short enough that a route moves again soon after the cause has gone. */
    private static final Duration LONGEST = Duration.ofSeconds(5);

    private int tries;

    private long until;

    private boolean waiting;

    boolean waiting(long now) {
        if (waiting && now - until >= 0) {
            waiting = false;
        }
        return waiting;
    }

    void waitFor(Duration delay) {
        until = System.nanoTime() + delay.toNanos();
        waiting = true;
    }

    void waitLonger() {
        waitLonger(FIRST);
    }

    void waitLonger(Duration first) {
        long doubled = Math.max(first.toMillis(), 1) << Math.min(tries++, 16);
        waitFor(Duration.ofMillis(Math.max(first.toMillis(), Math.min(doubled, LONGEST.toMillis()))));
    }

    void reset() {
        tries = 0;
        waiting = false;
    }
}
