package dev.twinkafka.internal.worker;

import dev.twinkafka.internal.cluster.ClusterPair;
import dev.twinkafka.internal.path.PartitionPath;
import dev.twinkafka.internal.path.buffer.Lane;
import dev.twinkafka.internal.problem.Problem;
import dev.twinkafka.internal.status.RouteErrors;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One of a route's threads. It runs a poll loop, and begins a new one whenever the consumer fails. */
public final class Worker {

    private static final Logger LOG = LoggerFactory.getLogger(Worker.class);

    private static final long SINGLE_RECORDS_NANOS = TimeUnit.MINUTES.toNanos(10);

    private final Subscription subscription;
    private final Function<Boolean, PollLoop> loops;
    private final ClusterPair clusters;
    private final RouteErrors errors;
    private final Thread thread;

    private final CountDownLatch stopping = new CountDownLatch(1);

    /** Until when polls give one record, after one ran out of memory; null otherwise. */
    private @Nullable Long singleRecordsUntil;

    private volatile @Nullable PollLoop loop;

    private volatile @Nullable Problem problem;

    /** @param loops is told whether each poll is to give one record at most */
    public Worker(
            String name,
            Subscription subscription,
            Function<Boolean, PollLoop> loops,
            ClusterPair clusters,
            RouteErrors errors) {
        this.subscription = subscription;
        this.loops = loops;
        this.clusters = clusters;
        this.errors = errors;
        // Not a daemon: a bridge keeps an application with no web server alive.
        this.thread = new Thread(this::run, name);
        this.thread.setDaemon(false);
    }

    public void start() {
        thread.start();
    }

    private void run() {
        try {
            // Not before the source answers, so that the group protocol is chosen with knowledge of it.
            while (!stopping.await(subscription.mayRead() ? 0 : 10, TimeUnit.MILLISECONDS)) {
                if (!subscription.mayRead()) {
                    problem = null;
                } else if (!serve()) {
                    stopping.await(2, TimeUnit.SECONDS);
                }
            }
        } catch (InterruptedException e) {
            LOG.debug("{} was interrupted while stopping", thread.getName());
        }
    }

    /** Returns whether a new loop may follow at once. */
    private boolean serve() {
        boolean singleRecords = wantsSingleRecords();
        try (PollLoop current = loops.apply(singleRecords)) {
            loop = current;
            while (stopping.getCount() > 0
                    && subscription.mayRead()
                    && !current.outdated()
                    && singleRecords == wantsSingleRecords()) {
                current.pollOnce();
                if (problem != null && current.joined()) {
                    problem = null;
                }
            }
            return true;
        } catch (OutOfMemoryError e) {
            singleRecordsUntil = System.nanoTime() + SINGLE_RECORDS_NANOS;
            problem = errors.report(Problem.blocked("The application ran out of memory while " + thread.getName()
                    + " was reading. It goes on one record at a time."));
            return !singleRecords;
        } catch (KafkaException e) {
            problem = stopping.getCount() > 0 ? errors.outage(clusters.source(), e) : null;
            return false;
        } catch (RuntimeException | Error e) {
            if (stopping.getCount() > 0) {
                if (problem == null) {
                    LOG.error("{} failed, and starts again from its committed offsets", thread.getName(), e);
                }
                problem = errors.report(Problem.blocked(thread.getName() + " failed, and starts again: "
                        + clusters.source().describe(e, clusters.target())));
            }
            return false;
        } finally {
            loop = null;
        }
    }

    private boolean wantsSingleRecords() {
        return singleRecordsUntil != null && System.nanoTime() - singleRecordsUntil < 0;
    }

    public void requestStop() {
        stopping.countDown();
    }

    /** Waits for the drain and the last commit; a worker that takes longer is interrupted. */
    public void awaitStop() {
        try {
            thread.join(PartitionPath.DRAIN
                    .plus(Committer.REBALANCE)
                    .plus(Committer.TIMEOUT)
                    .toMillis());
            thread.interrupt();
            thread.join(Committer.TIMEOUT.toMillis());
        } catch (InterruptedException e) {
            thread.interrupt();
            Thread.currentThread().interrupt();
        }
    }

    public boolean joined() {
        PollLoop current = loop;
        return current != null && current.joined();
    }

    /** Its id in the group, if it has one. */
    public Optional<String> memberId() {
        return Optional.ofNullable(loop).map(PollLoop::memberId).filter(id -> !id.isEmpty());
    }

    public Stream<Lane> lanes() {
        PollLoop current = loop;
        return current == null ? Stream.empty() : current.lanes().stream();
    }

    /** Those of the worker as a whole; lanes have their own. */
    public Stream<Problem> problems() {
        PollLoop current = loop;
        return Stream.concat(Stream.ofNullable(problem), current == null ? Stream.empty() : current.problems());
    }
}
