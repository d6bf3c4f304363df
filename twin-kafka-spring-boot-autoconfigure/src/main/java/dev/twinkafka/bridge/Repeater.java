package dev.twinkafka.bridge;

import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs a task again and again on a thread of its own. The task says how long to wait, and a nudge cuts that short. */
final class Repeater {

    private static final Logger LOG = LoggerFactory.getLogger(Repeater.class);

    private static final Duration AFTER_FAILURE = Duration.ofSeconds(5);

    private final Semaphore nudges = new Semaphore(0);

    private final Thread thread;

    private volatile boolean stopped;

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
            } catch (RuntimeException e) {
                if (!stopped) {
                    LOG.error("{} failed, and will run again", thread.getName(), e);
                }
            }
            try {
                nudges.tryAcquire(wait.toMillis(), TimeUnit.MILLISECONDS);
            } catch (InterruptedException e) {
                return;
            }
        }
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
