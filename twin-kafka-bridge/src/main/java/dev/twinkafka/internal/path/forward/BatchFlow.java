package dev.twinkafka.internal.path.forward;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.path.delivery.RouteProducers;
import dev.twinkafka.internal.path.intake.RecordFeed;
import dev.twinkafka.internal.route.CopyMode;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.support.Threads;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Moves the lanes that are on batches: it fetches, rewrites and sends. It connects when it is first used. */
final class BatchFlow implements AutoCloseable {

    private static final Logger LOG = LoggerFactory.getLogger(BatchFlow.class);

    /** After rewriting this much it looks for answers, since a lane of old records sends only after one. */
    private static final long STEP_BYTES = 512 * 1024;

    /** Each turn of the worker looks at every lane, which must stay a small part of it. */
    private static final long STEP_BYTES_PER_LANE = 4 * 1024;

    private final ForwardingPath.Parts parts;
    private final ExecutorService background;
    private final @Nullable Rewriting rewriting;
    private final BatchIntake intake;
    private final BatchSender sender;

    /** The poll thread builds it, and is woken by each answer. */
    BatchFlow(ForwardingPath.Parts parts, String name, RecordFeed feed) {
        this.parts = parts;
        this.background = Executors.newCachedThreadPool(Threads.daemons(name + "-lookup-"));
        Thread pollThread = Thread.currentThread();
        Runnable wake = () -> LockSupport.unpark(pollThread);
        Executor waking = task -> background.execute(() -> {
            task.run();
            wake.run();
        });
        Route route = parts.route();
        Cluster source = parts.clusters().source();
        Cluster target = parts.clusters().target();
        RouteProducers producers =
                new RouteProducers(target, name, route.limits().maxRecordBytes());
        this.rewriting = route.copy() == CopyMode.RECORDS ? new Rewriting(parts, producers, feed) : null;
        this.intake = new BatchIntake(
                source,
                name,
                route.limits().maxBufferBytes(),
                rewriting != null
                        ? rewriting
                        : new ForwardingRules(
                                route,
                                parts.clusters(),
                                parts.targets(),
                                parts.transformer().schemaIds(),
                                name),
                new Leaders(source::readingAdmin, waking),
                parts.metrics(),
                wake);
        // A broker knows a producer's last five batches again. Forwarding goes beyond that, and may repeat more.
        int maxInFlight = rewriting != null || producers.inFlight() == 1 ? producers.inFlight() : Integer.MAX_VALUE;
        // Under the id of the route's producer, rewritten batches keep to that producer's quota.
        this.sender = new BatchSender(
                producers,
                maxInFlight,
                rewriting != null ? name : name + "-runs",
                new BatchTargets(
                        route,
                        source.alias(),
                        parts.targets(),
                        new RunStarter(route, parts.clusters(), parts.notices(), name),
                        waking,
                        parts.notices()),
                new Leaders(target::writingAdmin, waking),
                parts.throttle(),
                parts.metrics(),
                parts.errors(),
                wake);
    }

    /**
     * Takes in the answers of both clusters, and returns whether any batch came or was settled.
     *
     * @param toRecords told of a lane whose next few records are for the record path
     */
    boolean collect(long now, Consumer<BatchLane> toRecords) {
        return intake.collect(now, toRecords)
                | sender.collect(now, rewriting != null ? rewriting::recycle : batch -> {});
    }

    void fetch(List<BatchLane> lanes, long now) {
        connecting(lanes, () -> intake.fetch(lanes, now));
    }

    /** Sends what may go, and rewrites the next batch of some lanes that have none waiting. Returns whether it rewrote any. */
    boolean send(List<BatchLane> lanes, long now) {
        connecting(lanes, () -> sender.send(lanes, now, parts.clock().wallTime()));
        if (rewriting == null) {
            return false;
        }
        long room = Math.min(Math.max(STEP_BYTES, lanes.size() * STEP_BYTES_PER_LANE), roomToRewrite(lanes));
        boolean rewrote = false;
        for (BatchLane lane : oldestFirst(lanes)) {
            if (room > 0) {
                long before = lane.window().rewrittenBytes();
                rewriting.rewriteNext(lane);
                room -= lane.window().rewrittenBytes() - before;
                rewrote = true;
            }
        }
        return rewrote;
    }

    /** A link may fail to be built, as when a key store has gone. Nobody asked for rewriting, so that stops no route. */
    private void connecting(List<BatchLane> lanes, Runnable step) {
        try {
            step.run();
        } catch (KafkaException e) {
            if (rewriting == null) {
                throw e;
            }
            LOG.warn(
                    "Route {} copies record by record for now: {}",
                    parts.route().id(),
                    parts.clusters().source().describe(e, parts.clusters().target()));
            lanes.forEach(BatchLane::giveUp);
        }
    }

    private static List<BatchLane> oldestFirst(List<BatchLane> lanes) {
        return lanes.stream()
                .filter(BatchLane::mayRewrite)
                .sorted(Comparator.comparingLong(lane -> lane.window().originalsFetchedAt()))
                .toList();
    }

    /** A batch may grow manyfold with another codec, so the limit on what is fetched does not bound this. */
    private long roomToRewrite(List<BatchLane> lanes) {
        return parts.route().limits().maxBufferBytes() / 2
                - lanes.stream()
                        .mapToLong(lane -> lane.window().rewrittenBytes())
                        .sum();
    }

    /** Whether these lanes' batches leave no room for more. */
    boolean isFull(List<BatchLane> lanes) {
        return intake.isFull(lanes) || roomToRewrite(lanes) <= 0;
    }

    long sentBytes() {
        return sender.forwardedBytes();
    }

    /** What was on its way to the target fails, and lanes that go on send it again. */
    void dropRequests() {
        sender.close();
    }

    @Override
    public void close() {
        try (intake;
                sender) {
            background.shutdownNow();
        }
    }
}
