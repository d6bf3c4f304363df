package dev.twinkafka.internal.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.apache.kafka.common.errors.InterruptException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class JobSchedulerTests {

    @AutoClose
    private final JobScheduler scheduler = new JobScheduler();

    private final AtomicInteger runs = new AtomicInteger();

    @Test
    void jobThatDiesIsReportedAndRunsAgain() {
        JobScheduler.Scheduled job = scheduler.schedule("doomed", () -> {
            if (runs.getAndIncrement() == 0) {
                throw new OutOfMemoryError();
            }
            return Duration.ofHours(1);
        });

        await().until(() ->
                job.problems().anyMatch(problem -> problem.message().contains("doomed failed with OutOfMemoryError")));
        job.runSoon();
        await().until(() -> job.problems().findAny().isEmpty());
    }

    @Test
    void slowJobsHoldUpNoOther() {
        Semaphore never = new Semaphore(0);
        IntStream.range(0, 20)
                .forEach(number -> scheduler.schedule("slow", () -> {
                    never.acquireUninterruptibly();
                    return Duration.ofHours(1);
                }));
        await().until(() -> never.getQueueLength() == 20);

        scheduler.schedule("quick", () -> Duration.ofMillis(runs.incrementAndGet()));

        await().until(() -> runs.get() > 5);
        never.release(20);
    }

    @Test
    void requestsDuringARunGiveOneMoreRunAfterIt() {
        Semaphore mayEnd = new Semaphore(0);
        JobScheduler.Scheduled job = scheduler.schedule("busy", () -> {
            runs.incrementAndGet();
            mayEnd.acquireUninterruptibly();
            return Duration.ofHours(1);
        });
        await().until(mayEnd::hasQueuedThreads);

        job.runSoon();
        job.runSoon();
        assertThat(runs).hasValue(1);
        mayEnd.release(5);

        await().during(Duration.ofMillis(100)).until(() -> runs.get() == 2);
    }

    @Test
    void jobThatTheShutdownInterruptsHasNotFailed() {
        CompletableFuture<Thread> thread = new CompletableFuture<>();
        JobScheduler.Scheduled job = scheduler.schedule("waiting", () -> {
            thread.complete(Thread.currentThread());
            while (!Thread.currentThread().isInterrupted()) {
                LockSupport.park();
            }
            throw new InterruptException("Interrupted");
        });
        Thread running = thread.join();

        scheduler.close();

        await().until(() -> !running.isAlive());
        assertThat(job.problems()).isEmpty();
    }
}
