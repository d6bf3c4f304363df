package dev.twinkafka.internal.path;

import dev.twinkafka.internal.checkpoint.CopyState;
import dev.twinkafka.internal.path.buffer.BufferedRecord;
import dev.twinkafka.internal.path.buffer.HandlerQueue;
import dev.twinkafka.internal.path.buffer.Lane;
import dev.twinkafka.internal.path.buffer.RecordBuffer;
import dev.twinkafka.internal.path.buffer.TargetRecord;
import dev.twinkafka.internal.path.delivery.Delivery;
import dev.twinkafka.internal.path.delivery.RouteProducers;
import dev.twinkafka.internal.path.failure.FailureHandling;
import dev.twinkafka.internal.path.intake.RecordFeed;
import dev.twinkafka.internal.path.intake.Throttle;
import dev.twinkafka.internal.path.transform.RecordTransformer;
import dev.twinkafka.internal.problem.Problem;
import dev.twinkafka.internal.route.RecordFault;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.status.Outcome;
import dev.twinkafka.internal.support.Threads;
import io.micrometer.core.instrument.Clock;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;

/** Takes a lane's records through the transform step and to the delivery, in order, as far as they go without waiting. */
public final class RecordSender implements AutoCloseable {

    /** Bounds the partitions whose handlers run at once, and the calls that ignore their interrupt. */
    private static final int MAX_HANDLER_THREADS = 64;

    private final Duration ttl;
    private final RecordFeed feed;
    private final RecordTransformer transformer;
    private final Throttle throttle;
    private final RouteProducers producers;
    private final Delivery delivery;
    private final FailureHandling failures;
    private final TailSearch tails;
    private final Clock clock;
    private final @Nullable ExecutorService handlerThreads;

    public RecordSender(
            Route route,
            RecordFeed feed,
            RecordTransformer transformer,
            Throttle throttle,
            RouteProducers producers,
            Delivery delivery,
            FailureHandling failures,
            TailSearch tails,
            String name,
            Clock clock) {
        this.ttl = route.failures().ttl();
        this.feed = feed;
        this.transformer = transformer;
        this.throttle = throttle;
        this.producers = producers;
        this.delivery = delivery;
        this.failures = failures;
        this.tails = tails;
        this.clock = clock;
        this.handlerThreads = route.mayBlock()
                ? new ThreadPoolExecutor(
                        0,
                        MAX_HANDLER_THREADS,
                        1,
                        TimeUnit.MINUTES,
                        new SynchronousQueue<>(),
                        Threads.daemons(name + "-handler-"))
                : null;
    }

    public void admit(Lane lane, BufferedRecord buffered) {
        lane.records().add(buffered);
        if (handlerThreads != null && buffered.result() == null) {
            lane.records()
                    .handlers(() -> new HandlerQueue(transformer::process, ttl))
                    .add(buffered);
        }
    }

    /** Returns whether any record moved. */
    boolean advance(Lane lane, long now) {
        RecordBuffer records = lane.records();
        BufferedRecord first = records.head();
        if (first == null || records.backoff().waiting() || lane.doubtsTarget()) {
            return false;
        }
        HandlerQueue handlers = records.handlers();
        if (handlers != null
                && handlerThreads != null
                && !handlers.supervise(first, handlerThreads, now)
                && records.problem() == null
                && records.stillFor(now) > 2 * ttl.toNanos()) {
            records.problem(
                    Problem.blocked(
                            lane.partition()
                                    + " waits for a handler thread. Calls that are past their ttl and ignore their interrupt keep theirs."));
        }
        long nowMs = clock.wallTime();
        boolean moved = false;
        for (BufferedRecord head = first; head != null && step(lane, head, now, nowMs); head = records.head()) {
            records.headSent(now);
            moved = true;
        }
        return moved;
    }

    private boolean step(Lane lane, BufferedRecord buffered, long now, long nowMs) {
        RecordBuffer records = lane.records();
        if (records.handlers() == null && buffered.result() == null && buffered.error() == null) {
            transformer.process(buffered.begin());
        }
        RuntimeException error = buffered.error();
        if (error != null) {
            return failures.handle(lane, buffered, error);
        }
        try {
            return buffered.result() != null && send(lane, buffered, now, nowMs);
        } catch (RecordFault fault) {
            records.headAnswered();
            buffered.rejected(fault);
            return failures.handle(lane, buffered, fault);
        } catch (OutOfMemoryError e) {
            return failures.waitOut(
                    records,
                    Problem.blocked("The application ran out of memory at the record at " + buffered.name() + ", of "
                            + buffered.weight + " bytes. Give it more heap."));
        } catch (Delivery.TargetUnavailableException refusal) {
            records.headAnswered();
            return failures.waitOut(records, Problem.outage(producers.cluster(), refusal.reason()));
        }
    }

    private boolean send(Lane lane, BufferedRecord buffered, long now, long nowMs) {
        List<TargetRecord> outputs = buffered.outputs();
        CopyState.Refill refill = lane.note().state().refill();
        // A route that refills has no handler, and so one output at most.
        if (refill != null
                && outputs.size() == 1
                && refill.leavesOut(buffered.offset, outputs.get(0).link.target())) {
            buffered.leaveOut(Outcome.FILTERED);
            return true;
        }
        if (outputs.isEmpty()) {
            return true;
        }
        int bytes = 0;
        for (int i = 0; i < outputs.size(); i++) {
            TargetRecord output = outputs.get(i);
            if (!producers.address(output, nowMs)) {
                lane.records().problem(output.link.problem());
                return false;
            }
            if (!buffered.replayed && !output.mayFollow(lane)) {
                return false;
            }
            bytes += output.payloadBytes();
        }
        if (!buffered.replayed && !isChecked(lane, outputs.get(0))) {
            return false;
        }
        if (outputs.get(0).found()) {
            return true;
        }
        if ((buffered.alone && lane.records().oldestSent() != null)
                || (!lane.revoked() && throttle.exhausted(now))
                || !mayDeliver(lane, buffered)) {
            return false;
        }
        if (!buffered.outputs().isEmpty() && !delivery.send(lane, buffered)) {
            lane.records().headRefused(now);
            return false;
        }
        throttle.spend(bytes, now);
        return true;
    }

    /** A route that looks for its copies has no handler, and so one output at most. */
    private boolean isChecked(Lane lane, TargetRecord output) {
        try {
            return lane.unsettled().check(output, tails);
        } catch (KafkaException e) {
            throw new Delivery.TargetUnavailableException(e);
        }
    }

    private boolean mayDeliver(Lane lane, BufferedRecord buffered) {
        try {
            return feed.mayDeliver(lane, buffered);
        } catch (KafkaException e) {
            throw new Delivery.TargetUnavailableException(e);
        }
    }

    @Override
    public void close() {
        feed.release();
        tails.close();
        if (handlerThreads != null) {
            handlerThreads.shutdownNow();
        }
    }
}
