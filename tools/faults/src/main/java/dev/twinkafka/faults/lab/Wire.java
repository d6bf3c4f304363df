package dev.twinkafka.faults.lab;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;

/** One direction of the network between clients and a cluster, which can lose or hold back what it carries. */
public final class Wire implements Proxy.Relay {

    private final AtomicInteger swallowers = new AtomicInteger();

    private volatile long heldUntil = System.nanoTime();

    @Override
    public void copy(InputStream from, OutputStream to) throws IOException {
        byte[] buffer = new byte[32 * 1024];
        boolean broken = false;
        for (int length = from.read(buffer); length >= 0; length = from.read(buffer)) {
            if (swallowers.get() > 0) {
                broken = true;
            } else if (broken) {
                // TCP never delivers a stream with a hole in it.
                return;
            } else {
                Time.pauseUntil(heldUntil);
                to.write(buffer, 0, length);
            }
        }
    }

    public void swallowDuring(Runnable action) {
        swallowers.incrementAndGet();
        try {
            action.run();
        } finally {
            swallowers.decrementAndGet();
        }
    }

    /** What is sent in this time arrives at its end, even if the sender has died by then. */
    public void holdFor(Duration duration) {
        heldUntil = System.nanoTime() + duration.toNanos();
    }
}
