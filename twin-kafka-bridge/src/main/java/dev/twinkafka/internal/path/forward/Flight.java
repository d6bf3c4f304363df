package dev.twinkafka.internal.path.forward;

import java.time.Duration;

/** How much may be on its way over one connection. It grows while answers come quickly, so a narrow link does not time out. */
final class Flight {
    private static final int MAX_REQUESTS = 128;
    private static final long MIN_BYTES = 128 * 1024;
    private static final long MAX_BYTES = 16 << 20;

    private final long timeoutNanos;
    private long allowed = 4 * MIN_BYTES;
    private long bytes;
    private int requests;

    Flight(Duration requestTimeout) {
        this.timeoutNanos = requestTimeout.toNanos();
    }

    /** One batch may always exceed it. */
    long room() {
        return requests < MAX_REQUESTS ? allowed - bytes : 0;
    }

    void sent(long size) {
        bytes += size;
        requests++;
    }

    void answered(long size, long afterNanos) {
        bytes -= size;
        requests--;
        if (afterNanos < timeoutNanos / 16) {
            allowed = Math.min(MAX_BYTES, allowed + size);
        } else if (afterNanos > timeoutNanos / 4) {
            allowed = Math.max(MIN_BYTES, allowed / 2);
        }
    }
}
