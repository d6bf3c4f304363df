package dev.twinkafka.internal.support;

import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.apache.kafka.common.errors.InterruptException;

/** Waits for what cannot signal. */
public final class Waits {

    private Waits() {}

    /** Asks at once, and again after each pause. Returns false at the timeout. */
    public static boolean until(Duration timeout, Duration pause, BooleanSupplier condition) {
        long deadline = System.nanoTime() + timeout.toNanos();
        while (!condition.getAsBoolean()) {
            if (Thread.interrupted()) {
                throw new InterruptException("Interrupted while waiting");
            }
            if (System.nanoTime() - deadline > 0) {
                return false;
            }
            LockSupport.parkNanos(pause.toNanos());
        }
        return true;
    }
}
