package dev.twinkafka.bridge;

import dev.twinkafka.mirror.Problem;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs a task again and again on a thread of its own. The task says how long to wait, and a nudge cuts that short. */
final class Repeater {

    private static final Logger LOG = LoggerFactory.getLogger(Repeater.class);

    private static final Duration AFTER_FAILURE = Duration.ofSeconds(5);

    private static final Problem OUT_OF_MEMORY =
            Problem.blocked("A background job ran out of memory, and will run again.");

    private final Semaphore nudges = new Semaphore(0);

    private final Thread thread;

    private volatile boolean stopped;

    private volatile @Nullable Problem failure;

    Repeater(String name, Supplier<Duration> task) {
        this.thread = new Thread(() -> repeat(task), name);
        this.thread.setDaemon(true);
    }

    private void repeat(Supplier<Duration> task) {
        while (!stopped) {
            Duration wait = AFTER_FAILURE;
            try {
                nudges.drainPermits();
                wait = task.get();
                failure = null;
            } catch (RuntimeException | Error e) {
                report(e);
            }
            try {
                nudges.tryAcquire(wait.toMillis(), TimeUnit.MILLISECONDS);
            } catch (InterruptedException e) {
                return;
            }
        }
    }

    private void report(Throwable error) {
        try {
            if (!stopped && failure == null) {
                failure = Problem.blocked("The job " + thread.getName() + " failed with "
                        + error.getClass().getSimpleName() + ", and will run again. See the log.");
                LOG.error("{} failed, and will run again", thread.getName(), error);
            }
        } catch (OutOfMemoryError again) {
            // The job must outlive even its own report.
            failure = OUT_OF_MEMORY;
        }
    }

    /** Set from a run that threw until one that does not. */
    Stream<Problem> failure() {
        return Stream.ofNullable(failure);
    }

    void start() {
        thread.start();
    }

    void nudge() {
        nudges.release();
    }

    void stop() {
        stopped = true;
        thread.interrupt();
    }
}
