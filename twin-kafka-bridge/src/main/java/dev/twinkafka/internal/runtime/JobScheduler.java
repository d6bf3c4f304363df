package dev.twinkafka.internal.runtime;

import dev.twinkafka.internal.problem.Problem;
import dev.twinkafka.internal.support.Threads;
import dev.twinkafka.internal.sync.Job;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs the periodic jobs of all routes. One thread keeps the time, and each run gets a thread from a pool that grows as
 * needed, so a slow job holds up no other. No thread exists until a job does.
 */
public final class JobScheduler implements AutoCloseable {

    private static final Logger LOG = LoggerFactory.getLogger(JobScheduler.class);
    private static final Duration AFTER_FAILURE = Duration.ofSeconds(5);
    private static final Problem OUT_OF_MEMORY =
            Problem.blocked("A background job ran out of memory, and will run again.");

    private final ScheduledExecutorService timer =
            Executors.newSingleThreadScheduledExecutor(Threads.daemons("twin-kafka-timer-"));
    private final ExecutorService threads = Executors.newCachedThreadPool(Threads.daemons("twin-kafka-job-"));

    /** Runs the job now, and then as often as it asks. */
    public Scheduled schedule(String name, Job job) {
        Scheduled scheduled = new Scheduled(name, job);
        scheduled.runSoon();
        return scheduled;
    }

    @Override
    public void close() {
        timer.shutdownNow();
        threads.shutdownNow();
    }

    /** One job. Any thread may use it. */
    public final class Scheduled {

        private final String name;
        private final Job job;
        private @Nullable Future<?> due;
        private @Nullable Future<?> running;
        private boolean again;
        private volatile boolean stopped;
        private volatile @Nullable Problem failure;

        private Scheduled(String name, Job job) {
            this.name = name;
            this.job = job;
        }

        /** Cuts the wait short; during a run, the wait that follows it. */
        synchronized void runSoon() {
            again = true;
            if (running == null) {
                runAfter(Duration.ZERO);
            }
        }

        /** Interrupts a run that is under way. */
        synchronized void stop() {
            stopped = true;
            Stream.of(due, running).filter(Objects::nonNull).forEach(future -> future.cancel(future == running));
        }

        /** The job's own, and its failure from a run that threw until one that does not. */
        Stream<Problem> problems() {
            return Stream.concat(job.problems(), Stream.ofNullable(failure));
        }

        /** The timer repeats until it is replaced, so the job outlives running out of memory even here. */
        private void runAfter(Duration wait) {
            Future<?> before = due;
            due = stopped || job.finished()
                    ? null
                    : timer.scheduleWithFixedDelay(
                            this::begin, wait.toMillis(), AFTER_FAILURE.toMillis(), TimeUnit.MILLISECONDS);
            if (before != null) {
                before.cancel(false);
            }
        }

        private synchronized void begin() {
            try {
                if (running == null && !stopped) {
                    again = false;
                    running = threads.submit(this::run);
                }
            } catch (RuntimeException | Error e) {
                report(e);
            }
        }

        private void run() {
            Duration wait = AFTER_FAILURE;
            try {
                wait = job.run();
                failure = null;
            } catch (RuntimeException | Error e) {
                report(e);
            }
            synchronized (this) {
                running = null;
                runAfter(again ? Duration.ZERO : wait);
            }
        }

        private void report(Throwable error) {
            try {
                if (!stopped && !timer.isShutdown() && failure == null) {
                    failure = Problem.blocked("The job " + name + " failed with "
                            + error.getClass().getSimpleName() + ", and will run again. See the log.");
                    LOG.error("{} failed, and will run again", name, error);
                }
            } catch (OutOfMemoryError whileReporting) {
                failure = OUT_OF_MEMORY;
            }
        }
    }
}
