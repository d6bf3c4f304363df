package dev.twinkafka.internal.schema;

import dev.twinkafka.schema.SchemaNotFoundException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;

/** A record can arrive before the registry node that we ask has heard of its schema. */
public final class RegistryLag {

    private static final long ALLOWED_MS = 2_000;

    private RegistryLag() {}

    /**
     * Believes that an id is unknown only once its record is old enough. Going by the record's age, a
     * run of bad records waits once and not once each.
     */
    public static <T> T allowFor(long recordTimestamp, Supplier<T> step) {
        try {
            return step.get();
        } catch (SchemaNotFoundException miss) {
            long age = System.currentTimeMillis() - recordTimestamp;
            if (Math.abs(age) >= ALLOWED_MS) {
                throw miss;
            }
            long end = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(ALLOWED_MS - age);
            while (end - System.nanoTime() > 0 && !Thread.currentThread().isInterrupted()) {
                LockSupport.parkNanos(end - System.nanoTime());
            }
            return step.get();
        }
    }
}
