package dev.twinkafka.faults;

import dev.twinkafka.faults.lab.Time;
import dev.twinkafka.test.LocalRegistry;
import java.time.Duration;
import java.util.List;
import java.util.Random;

/** A schema registry for each cluster. They give the one schema different ids. */
final class Registries implements AutoCloseable {
    static final int SOURCE_ID = 1;
    static final int TARGET_ID = 100_001;

    private final LocalRegistry source =
            LocalRegistry.builder().firstId(SOURCE_ID).start();
    private final LocalRegistry target =
            LocalRegistry.builder().firstId(TARGET_ID).start();

    void register(String topic) {
        source.register(topic + "-value", "\"bytes\"");
    }

    List<String> settings() {
        return List.of("--schema.registry.url=" + source.url(), "--secondary.schema.registry.url=" + target.url());
    }

    /** For that long, one of them fails each request, or leaves it waiting. */
    void disturb(Random random, Duration length) {
        LocalRegistry registry = random.nextBoolean() ? source : target;
        boolean hangs = random.nextBoolean();
        long until = System.nanoTime() + length.toNanos();
        registry.failWith(request -> {
            Time.pauseUntil(hangs ? until : System.nanoTime());
            return 503;
        });
        Time.pauseUntil(until);
        registry.recover();
    }

    @Override
    public void close() {
        source.close();
        target.close();
    }
}
