package dev.twinkafka.internal.path.intake;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/** Holds a route's threads, together, to a number of bytes a second. A record may overdraw it; the next ones wait. */
public final class Throttle {

    /** How much unused allowance is kept, so that coarse wake-ups do not lower the rate. */
    private static final long BURST_NANOS = TimeUnit.MILLISECONDS.toNanos(200);

    private final long configured;
    private volatile double nanosPerByte;
    private volatile boolean pausedByOrder;

    private final AtomicLong freeAt = new AtomicLong(System.nanoTime());

    private volatile boolean paused;

    /** @param bytesPerSecond zero for no limit */
    public Throttle(long bytesPerSecond) {
        this.configured = bytesPerSecond;
        order(false, 0);
    }

    /** Applies the orders that stand for all instances. A rate of zero leaves the configured one. */
    public void order(boolean pause, long bytesPerSecond) {
        long rate = bytesPerSecond == 0 ? configured : bytesPerSecond;
        double wanted = rate == 0 ? 0 : 1e9 / rate;
        if (wanted != nanosPerByte) {
            // What was overdrawn at a low rate must not hold up a higher one.
            freeAt.set(System.nanoTime());
        }
        nanosPerByte = wanted;
        pausedByOrder = pause;
    }

    /** Whether an operator has stopped the reading. What has been begun is still delivered. */
    public boolean paused() {
        return paused || pausedByOrder;
    }

    public void pause(boolean value) {
        paused = value;
    }

    public boolean limitsRate() {
        return nanosPerByte > 0;
    }

    public boolean exhausted(long now) {
        return nanosPerByte > 0 && freeAt.get() - now > 0;
    }

    public void spend(int bytes, long now) {
        if (nanosPerByte > 0) {
            freeAt.updateAndGet(
                    at -> (now - at > BURST_NANOS ? now - BURST_NANOS : at) + (long) (bytes * nanosPerByte));
        }
    }
}
