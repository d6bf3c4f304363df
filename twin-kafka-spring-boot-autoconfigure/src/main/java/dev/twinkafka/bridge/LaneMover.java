package dev.twinkafka.bridge;

import static java.util.Objects.requireNonNullElse;

import dev.twinkafka.mirror.Problem;
import dev.twinkafka.route.RecordFault;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;

/** Moves a lane's records towards the target, in order, as far as they will go without waiting. */
final class LaneMover implements AutoCloseable {

    /** Bounds the partitions whose handlers run at once, and the calls that ignore their interrupt. */
    private static final int MAX_HANDLER_THREADS = 64;

    private static final long STALL_NANOS = TimeUnit.SECONDS.toNanos(5);

    private final RouteContext context;

    private final Delivery delivery;

    private final FailureHandling failures;

    private final @Nullable ExecutorService handlerThreads;

    private final Feed feed;

    LaneMover(RouteContext context, Feed feed, Delivery delivery, String name) {
        this.feed = feed;
        this.context = context;
        this.delivery = delivery;
        this.failures = new FailureHandling(context);
        CustomizableThreadFactory threads = new CustomizableThreadFactory(name + "-handler-");
        threads.setDaemon(true);
        this.handlerThreads = context.route().mayBlock()
                ? new ThreadPoolExecutor(0, MAX_HANDLER_THREADS, 1, TimeUnit.MINUTES, new SynchronousQueue<>(), threads)
                : null;
    }

    void admit(Lane lane, Transfer transfer) {
        lane.add(transfer);
        if (handlerThreads != null && transfer.result() == null) {
            if (lane.handlers == null) {
                lane.handlers = new HandlerQueue(
                        context.path(), context.route().failures().ttl());
            }
            lane.handlers.add(transfer);
        }
    }

    /** Returns whether any record moved. */
    boolean advance(Lane lane, long now) {
        Transfer first = lane.head();
        if (first == null || lane.backoff.waiting(now) || !context.watch().clustersIdentified()) {
            return false;
        }
        if (lane.handlers != null
                && handlerThreads != null
                && !lane.handlers.tend(first, handlerThreads, now)
                && lane.problem == null
                && lane.stillFor(now) > 2 * context.route().failures().ttl().toNanos()) {
            lane.problem = Problem.blocked(
                    lane.partition
                            + " waits for a handler thread. Calls that are past their ttl and ignore their interrupt keep theirs.");
        }
        long nowMs = System.currentTimeMillis();
        boolean moved = false;
        for (Transfer head = lane.head(); head != null && step(lane, head, now, nowMs); head = lane.head()) {
            lane.headSent(now);
            moved = true;
        }
        return moved;
    }

    /** A target that neither takes nor refuses records raises no error, so the silence is the sign. */
    @Nullable
    Problem stall(Lane lane, long now) {
        Transfer oldest = lane.oldestSent();
        Long refusedSince = lane.refusedSince;
        boolean stalled = (oldest != null && !oldest.acknowledged() && now - oldest.sentAt > STALL_NANOS)
                || (refusedSince != null && now - refusedSince > STALL_NANOS);
        return stalled ? Problem.outage(context.target(), "it has not acknowledged records for over 5 s") : null;
    }

    private boolean step(Lane lane, Transfer transfer, long now, long nowMs) {
        if (lane.handlers == null && transfer.result() == null && transfer.error() == null) {
            context.path().process(transfer.begin());
        }
        RuntimeException error = transfer.error();
        if (error != null) {
            return failures.handle(lane, transfer, error);
        }
        try {
            return transfer.result() != null && send(lane, transfer, now, nowMs);
        } catch (RecordFault fault) {
            lane.refusedSince = null;
            transfer.rejected(fault);
            return failures.handle(lane, transfer, fault);
        } catch (OutOfMemoryError e) {
            lane.problem = context.report(Problem.blocked("The application ran out of memory at the record at "
                    + transfer.name() + ", of " + transfer.weight + " bytes. Give it more heap."));
            lane.backoff.waitLonger();
            return false;
        } catch (Delivery.Refusal refusal) {
            lane.refusedSince = null;
            lane.problem = context.outage(context.target(), refusal.reason());
            lane.backoff.waitLonger();
            return false;
        }
    }

    private boolean send(Lane lane, Transfer transfer, long now, long nowMs) {
        List<Outgoing> outputs = transfer.outputs();
        if (outputs.isEmpty()) {
            return true;
        }
        int bytes = 0;
        for (int i = 0; i < outputs.size(); i++) {
            Outgoing outgoing = outputs.get(i);
            if (!outgoing.address(context.tuning(), nowMs)) {
                lane.problem = outgoing.link.problem();
                return false;
            }
            bytes += outgoing.payloadBytes();
        }
        if ((transfer.alone && lane.oldestSent() != null)
                || (!lane.closing && context.throttle().exhausted(now))) {
            return false;
        }
        if (transfer.replayed && !cleared(lane, transfer)) {
            return false;
        }
        if (!transfer.outputs().isEmpty() && !delivery.send(lane, transfer)) {
            lane.refusedSince = requireNonNullElse(lane.refusedSince, now);
            return false;
        }
        context.throttle().spend(bytes, now);
        return true;
    }

    private boolean cleared(Lane lane, Transfer transfer) {
        try {
            return feed.clears(lane, transfer);
        } catch (KafkaException e) {
            throw new Delivery.Refusal(e);
        }
    }

    @Override
    public void close() {
        if (handlerThreads != null) {
            handlerThreads.shutdownNow();
        }
    }
}
