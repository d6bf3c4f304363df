package dev.twinkafka.bridge;

import dev.twinkafka.mirror.Problem;
import dev.twinkafka.route.DeliveryMode;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One of a route's threads. It holds a membership of the group, and takes a new one whenever the consumer fails. */
final class Worker {

    private static final Logger LOG = LoggerFactory.getLogger(Worker.class);

    /**
     * A worker's place among its route's.
     *
     * @param memberId its name for static membership, or null
     */
    record Seat(String name, int index, int of, @Nullable String memberId, DeliveryMode delivery) {}

    private static final long SINGLE_RECORDS_NANOS = TimeUnit.MINUTES.toNanos(10);

    private final RouteContext context;

    private final Feed feed;

    private final Seat seat;

    private final Thread thread;

    private final CountDownLatch stopping = new CountDownLatch(1);

    private final Map<TopicPartition, Positioner.Leftover> leftovers = new HashMap<>();

    /** Until when polls give one record, after one ran out of memory; null otherwise. */
    private @Nullable Long singleRecordsUntil;

    private volatile @Nullable Membership membership;

    private volatile @Nullable Problem problem;

    Worker(RouteContext context, Feed feed, Seat seat) {
        this.context = context;
        this.feed = feed;
        this.seat = seat;
        // Not a daemon: a bridge keeps an application with no web server alive.
        this.thread = new Thread(this::run, seat.name());
        this.thread.setDaemon(false);
    }

    void start() {
        thread.start();
    }

    private void run() {
        try {
            // Not before the source answers, so that the group protocol is chosen with knowledge of it.
            while (!stopping.await(feed.mayRead() ? 0 : 10, TimeUnit.MILLISECONDS)) {
                if (!feed.mayRead()) {
                    problem = null;
                } else if (!serve()) {
                    stopping.await(2, TimeUnit.SECONDS);
                }
            }
        } catch (InterruptedException e) {
            LOG.debug("{} was interrupted while stopping", seat.name());
        }
    }

    /** Returns whether a new membership may follow at once. */
    private boolean serve() {
        boolean singleRecords = wantsSingleRecords();
        try (Membership current = new Membership(context, feed, seat, leftovers, singleRecords)) {
            membership = current;
            while (stopping.getCount() > 0
                    && feed.mayRead()
                    && !current.spent()
                    && singleRecords == wantsSingleRecords()) {
                current.turn();
                if (problem != null && current.joined()) {
                    problem = null;
                }
            }
            return true;
        } catch (OutOfMemoryError e) {
            singleRecordsUntil = System.nanoTime() + SINGLE_RECORDS_NANOS;
            problem = context.report(Problem.blocked("The application ran out of memory while " + seat.name()
                    + " was reading. It goes on one record at a time."));
            return !singleRecords;
        } catch (KafkaException e) {
            problem = stopping.getCount() > 0 ? context.outage(context.source(), e) : null;
            return false;
        } catch (RuntimeException | Error e) {
            if (stopping.getCount() > 0) {
                if (problem == null) {
                    LOG.error("{} failed, and starts again from its committed offsets", seat.name(), e);
                }
                problem = context.report(Problem.blocked(seat.name() + " failed, and starts again: "
                        + context.target()
                                .describe(new KafkaException(context.source().describe(e)))));
            }
            return false;
        } finally {
            membership = null;
        }
    }

    private boolean wantsSingleRecords() {
        return singleRecordsUntil != null && System.nanoTime() - singleRecordsUntil < 0;
    }

    void requestStop() {
        stopping.countDown();
    }

    /** Waits for the drain and the last commit; a worker that takes longer is interrupted. */
    void awaitStop() {
        try {
            thread.join(Membership.DRAIN
                    .plus(Membership.REBALANCE)
                    .plus(Committer.TIMEOUT)
                    .toMillis());
            thread.interrupt();
            thread.join(Committer.TIMEOUT.toMillis());
        } catch (InterruptedException e) {
            thread.interrupt();
            Thread.currentThread().interrupt();
        }
    }

    boolean joined() {
        Membership current = membership;
        return current != null && current.joined();
    }

    Stream<Lane> lanes() {
        Membership current = membership;
        return current == null ? Stream.empty() : current.lanes().stream();
    }

    /** Those of the worker as a whole; lanes have their own. */
    Stream<Problem> problems() {
        Membership current = membership;
        return Stream.concat(Stream.ofNullable(problem), current == null ? Stream.empty() : current.problems());
    }
}
