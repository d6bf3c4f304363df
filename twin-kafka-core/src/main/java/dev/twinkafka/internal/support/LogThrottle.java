package dev.twinkafka.internal.support;

import java.util.concurrent.TimeUnit;

/** Lets a recurring message through ever more rarely: at once, after a minute, after two, and so on up to hourly. */
public final class LogThrottle {

    private static final long FIRST_NANOS = TimeUnit.MINUTES.toNanos(1);

    private static final long LONGEST_NANOS = TimeUnit.HOURS.toNanos(1);

    private long gap;

    private long loggedAt;

    private long askedAt;

    public synchronized boolean due(long now) {
        if (now - askedAt > 5 * FIRST_NANOS) {
            gap = 0;
        }
        askedAt = now;
        if (gap > 0 && now - loggedAt < gap) {
            return false;
        }
        gap = Math.min(Math.max(gap * 2, FIRST_NANOS), LONGEST_NANOS);
        loggedAt = now;
        return true;
    }
}
