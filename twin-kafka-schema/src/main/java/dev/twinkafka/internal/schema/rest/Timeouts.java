package dev.twinkafka.internal.schema.rest;

import java.time.Duration;

/**
 * How long a call waits for a registry. A route shows an outage only once a call has ended, so that must be soon.
 *
 * @param request for one request, from connecting to the last byte of its answer
 */
record Timeouts(Duration connect, Duration request) {

    private static final String CONNECT = "http.connect.timeout.ms";

    private static final String READ = "http.read.timeout.ms";

    private static final Duration WHOLE_CALL = Duration.ofSeconds(10);

    private static final int MOST_SHARES = 5;

    static Timeouts of(RegistryKeys keys, int urls) {
        Duration connect = timeout(keys, CONNECT, Duration.ofSeconds(5));
        Duration request = keys.get(CONNECT).isPresent() || keys.get(READ).isPresent()
                ? connect.plus(timeout(keys, READ, WHOLE_CALL))
                : WHOLE_CALL.dividedBy(Math.min(urls, MOST_SHARES));
        return new Timeouts(connect, request);
    }

    /** Whether there is time to go round the URLs again, if that takes as long as it just did. */
    static boolean allowsRetry(Duration spent, Duration lastRound) {
        return spent.plus(lastRound).compareTo(WHOLE_CALL) <= 0;
    }

    private static Duration timeout(RegistryKeys keys, String name, Duration fallback) {
        Duration timeout = keys.duration(name, fallback);
        if (timeout.isZero()) {
            throw keys.invalid(name, "a request needs a time limit", "Use 1 or more.");
        }
        return timeout;
    }
}
