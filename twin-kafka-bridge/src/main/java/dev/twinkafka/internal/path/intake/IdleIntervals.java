package dev.twinkafka.internal.path.intake;

import java.time.Duration;

/**
 * How long a route with nothing to do waits between its requests. Each one wakes a thread, so an application with many
 * routes stretches the waits. A new record still ends a fetch at once.
 */
public record IdleIntervals(double stretch) {

    private static final double UNSTRETCHED_ROUTES = 10;

    /** A partition that was paused may have to wait out a whole fetch, so the fetch stays short. */
    private static final double MAX_STRETCH = 10;

    /** Half of the 30 s in which a new topic is found, since the consumer has to find it too. */
    private static final Duration MAX_LOOK = Duration.ofSeconds(15);

    /** A replay is never idle for long, and cannot close its consumer until the broker lets go of its last fetch. */
    public static final IdleIntervals REPLAY = new IdleIntervals(0.1);

    public static IdleIntervals forRoutes(int routes) {
        return new IdleIntervals(Math.max(1, Math.min(MAX_STRETCH, 1 + (routes - UNSTRETCHED_ROUTES) / 4)));
    }

    /** How long a broker holds a fetch that finds nothing. */
    public Duration fetchWait() {
        return stretched(500);
    }

    /** The consumer's pause before a retry, which is also how often its heartbeat thread wakes. */
    Duration consumerBackoff() {
        return stretched(100);
    }

    /** Under a third of the 10 s for which a group waits for a member. */
    Duration heartbeat() {
        return Duration.ofMillis(stretch > 2 ? 3_000 : 2_000);
    }

    /** Between two looks at topics, or at end offsets, that found all in order. */
    public Duration look() {
        Duration look = stretched(5_000);
        return look.compareTo(MAX_LOOK) < 0 ? look : MAX_LOOK;
    }

    /** Between two checks of whether a running route has something to log. */
    public Duration report() {
        return stretched(1_000);
    }

    private Duration stretched(long millis) {
        return Duration.ofMillis(Math.round(millis * stretch));
    }
}
