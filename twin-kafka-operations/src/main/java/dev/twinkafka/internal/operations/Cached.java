package dev.twinkafka.internal.operations;

import dev.twinkafka.internal.support.Threads;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * An answer that is asked of the brokers only while someone wants it, one question at a time and at most once in each
 * interval, however many ask. Nobody waits for it. Any thread may use it.
 */
final class Cached<T> {

    /** An answer that nobody has wanted for this long after it was due is old through no fault of the clusters. */
    private static final Duration QUIET = Duration.ofSeconds(10);

    private final Duration interval;
    private final Supplier<T> question;
    private final Function<RuntimeException, String> describe;
    private @Nullable T value;
    private @Nullable String error;
    private long askedAt;
    private long wantedAt;
    private @Nullable Long dueAt;
    private boolean asking;

    Cached(Duration interval, Supplier<T> question, Function<RuntimeException, String> describe) {
        this.interval = interval;
        this.question = question;
        this.describe = describe;
    }

    Aged<T> get() {
        return get(System.nanoTime());
    }

    synchronized Aged<T> get(long now) {
        if (!asking && now - wantedAt > interval.plus(QUIET).toNanos()) {
            value = null;
            error = null;
        }
        wantedAt = now;
        if (!asking && (dueAt == null || now - dueAt >= 0)) {
            asking = true;
            dueAt = now + interval.toNanos();
            Threads.daemons("twin-kafka-console-").newThread(() -> ask(now)).start();
        }
        return new Aged<>(value, value == null ? -1 : TimeUnit.NANOSECONDS.toMillis(now - askedAt), error);
    }

    /** After an action, whose effect is to show soon. */
    synchronized void expire() {
        dueAt = null;
    }

    private void ask(long began) {
        T answer = null;
        String failure = "It ran out of memory.";
        try {
            answer = question.get();
        } catch (RuntimeException e) {
            failure = describe.apply(e);
        } finally {
            answered(answer, answer == null ? failure : null, began);
        }
    }

    private synchronized void answered(@Nullable T answer, @Nullable String failure, long began) {
        asking = false;
        error = failure;
        if (answer != null) {
            value = answer;
            askedAt = began;
        }
    }
}
