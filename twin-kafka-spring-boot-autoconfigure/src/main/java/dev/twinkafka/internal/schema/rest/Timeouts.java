package dev.twinkafka.internal.schema.rest;

import java.time.Duration;

/** How long a call waits for a registry. A route shows an outage only once a call has ended, so that must be soon. */
final class Timeouts {

    private static final String CONNECT = "http.connect.timeout.ms";

    private static final String READ = "http.read.timeout.ms";

    private static final Duration WHOLE_CALL = Duration.ofSeconds(10);

    private static final int MOST_SHARES = 5;

    private final Duration connect;

    private final Duration request;

    Timeouts(RegistryKeys keys, int urls) {
        this.connect = timeout(keys, CONNECT, Duration.ofSeconds(5));
        this.request = keys.get(CONNECT).isPresent() || keys.get(READ).isPresent()
                ? connect.plus(timeout(keys, READ, WHOLE_CALL))
                : WHOLE_CALL.dividedBy(Math.min(urls, MOST_SHARES));
    }

    Duration connect() {
        return connect;
    }

    /** For one request, from connecting to the last byte of its answer. */
    Duration request() {
        return request;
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
