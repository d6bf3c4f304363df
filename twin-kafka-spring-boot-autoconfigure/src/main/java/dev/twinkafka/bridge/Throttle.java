package dev.twinkafka.bridge;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/** Holds a route's threads, together, to a number of bytes a second. A record may overdraw it; the next ones wait. */
final class Throttle {

    /** How much unused allowance is kept, so that coarse wake-ups do not lower the rate. */
    private static final long BURST_NANOS = TimeUnit.MILLISECONDS.toNanos(200);

    private final double nanosPerByte;

    private final AtomicLong freeAt = new AtomicLong(System.nanoTime());

    /** @param bytesPerSecond zero for no limit */
    Throttle(long bytesPerSecond) {
        this.nanosPerByte = bytesPerSecond == 0 ? 0 : 1e9 / bytesPerSecond;
    }

    boolean exhausted(long now) {
        return nanosPerByte > 0 && freeAt.get() - now > 0;
    }

    void spend(int bytes, long now) {
        if (nanosPerByte > 0) {
            freeAt.updateAndGet(
                    at -> (now - at > BURST_NANOS ? now - BURST_NANOS : at) + (long) (bytes * nanosPerByte));
        }
    }
}
