package dev.twinkafka.benchmark;

import dev.twinkafka.faults.lab.Proxy;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/** Delivers each byte a fixed time after it came, however many are on their way. */
record Delay(Duration oneWay) implements Proxy.Relay {

    @Override
    public void copy(InputStream from, OutputStream to) throws IOException {
        ScheduledExecutorService line = Executors.newSingleThreadScheduledExecutor();
        try {
            byte[] buffer = new byte[256 * 1024];
            for (int length = from.read(buffer); length >= 0; length = from.read(buffer)) {
                byte[] chunk = Arrays.copyOf(buffer, length);
                line.schedule(
                        () -> {
                            to.write(chunk);
                            return chunk.length;
                        },
                        oneWay.toNanos(),
                        TimeUnit.NANOSECONDS);
            }
        } finally {
            line.shutdownNow();
        }
    }
}
