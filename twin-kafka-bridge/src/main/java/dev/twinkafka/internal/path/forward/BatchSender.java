package dev.twinkafka.internal.path.forward;

import static java.util.Objects.requireNonNull;

import dev.twinkafka.internal.batches.Batch;
import dev.twinkafka.internal.batches.BatchWriter;
import dev.twinkafka.internal.path.delivery.RouteProducers;
import dev.twinkafka.internal.path.intake.Throttle;
import dev.twinkafka.internal.status.RouteErrors;
import dev.twinkafka.internal.status.RouteMetrics;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicIdPartition;
import org.apache.kafka.common.errors.RetriableException;
import org.jspecify.annotations.Nullable;

/** Sends lanes' batches to the target, and settles them by its answers. The poll thread calls it. */
final class BatchSender implements AutoCloseable {
    private record Part(BatchLane lane, BatchWindow window, BatchWindow.Entry entry) {}

    private record Request(Map<TopicIdPartition, Part> parts, Flight flight, long bytes, long sentAt) {}

    private record Answered(Request request, Map<TopicIdPartition, BatchWriter.Answer> answers) {}

    private final RouteProducers producers;
    private final int maxInFlight;
    private final String clientId;
    private final BatchTargets targets;
    private final Leaders leaders;
    private final Throttle throttle;
    private final RouteMetrics metrics;
    private final RouteErrors errors;
    private final Runnable wake;
    private final Map<Connection, Flight> flights = new HashMap<>();
    private final Map<Node, Connection> lastAssigned = new HashMap<>();
    private final Queue<Answered> answered = new ConcurrentLinkedQueue<>();

    /** By the connection's number. */
    private final Map<Integer, BatchWriter> writers = new HashMap<>();

    private long forwardedBytes;

    /** @param maxInFlight of one lane's batches */
    BatchSender(
            RouteProducers producers,
            int maxInFlight,
            String clientId,
            BatchTargets targets,
            Leaders leaders,
            Throttle throttle,
            RouteMetrics metrics,
            RouteErrors errors,
            Runnable wake) {
        this.producers = producers;
        this.maxInFlight = maxInFlight;
        this.clientId = clientId;
        this.targets = targets;
        this.leaders = leaders;
        this.throttle = throttle;
        this.metrics = metrics;
        this.errors = errors;
        this.wake = wake;
    }

    /** Returns whether any batch was settled. */
    boolean collect(long now, Consumer<Batch> onSettled) {
        long before = forwardedBytes;
        for (Answered next = answered.poll(); next != null; next = answered.poll()) {
            Request request = next.request();
            request.flight().answered(request.bytes(), now - request.sentAt());
            next.answers()
                    .forEach((partition, answer) ->
                            take(requireNonNull(request.parts().get(partition)), partition, answer, now, onSettled));
        }
        return forwardedBytes > before;
    }

    private void take(
            Part part, TopicIdPartition partition, BatchWriter.Answer answer, long now, Consumer<Batch> onSettled) {
        BatchLane lane = part.lane();
        if (lane.window() != part.window()) {
            return;
        }
        lane.window().answered(part.entry(), answer, (entry, offset) -> {
            lane.settle(entry.batch, offset);
            forwardedBytes += entry.batch.size();
            if (entry.batch.isRewritten()) {
                metrics.rewritten(entry.batch.count());
            } else {
                metrics.forwarded(entry.batch.count());
            }
            metrics.delivered(entry.batch.payloadBytes(), now - entry.firstSentAt(), entry.batch.firstTimestamp());
            onSettled.accept(entry.batch);
        });
        BatchWindow.Recovery recovery = lane.window().recover(now, System.currentTimeMillis());
        if (recovery == BatchWindow.Recovery.RESEND) {
            Optional.ofNullable(answer.error())
                    .filter(RetriableException.class::isInstance)
                    .ifPresent(error -> errors.outage(producers.cluster(), error));
            leaders.forget(partition);
            lane.backoff.waitLonger();
        } else if (recovery == BatchWindow.Recovery.GIVE_UP) {
            lane.giveUp();
        }
    }

    /** Sends as much as each connection may have on its way, the oldest batches first. */
    void send(List<BatchLane> lanes, long now, long nowMs) {
        leaders.update(now);
        Map<Connection, List<BatchLane>> byConnection = new HashMap<>();
        for (BatchLane lane : lanes) {
            if ((lane.window().hasUnsent() || targets.beginsEarly(lane))
                    && lane.mode() != BatchLane.Mode.GIVING_UP
                    && targets.prepare(lane, now)
                    && lane.window().hasUnsent()
                    && !lane.backoff.waiting()) {
                Connection connection = connectionOf(lane, now);
                if (connection != null) {
                    byConnection
                            .computeIfAbsent(connection, key -> new ArrayList<>())
                            .add(lane);
                }
            }
        }
        leaders.update(now);
        targets.startRuns(() -> writer(0));
        byConnection.forEach((connection, sharing) -> {
            BatchWriter writer = writer(connection.number());
            Flight flight = flights.computeIfAbsent(connection, key -> new Flight(writer.requestTimeout()));
            sharing.sort(Comparator.comparingLong(
                    lane -> requireNonNull(lane.window().oldest()).fetchedAt - now));
            for (Request request = fill(sharing, flight, now, nowMs);
                    request != null;
                    request = fill(sharing, flight, now, nowMs)) {
                write(writer, connection.broker(), request);
            }
        });
    }

    /** Batches that are on their way together stay on one connection, so that their answers come in order. */
    private @Nullable Connection connectionOf(BatchLane lane, long now) {
        if (!lane.window().awaitsAnswer()) {
            Node leader = leaders.of(requireNonNull(lane.run).partition());
            if (leader == null) {
                lane.sentTo = null;
            } else if (lane.sentTo == null || !lane.sentTo.broker().equals(leader)) {
                lane.sentTo = lastAssigned.merge(leader, new Connection(leader, 0), (last, first) -> last.next());
            }
        }
        if (lane.sentTo != null) {
            lane.lackingSince = null;
        } else if (lane.window().unansweredFor(now) == 0) {
            BatchTargets.lacks(lane, now, false);
        }
        return lane.sentTo;
    }

    /** A broker drops a second batch for one partition in a request, and reports success. */
    private @Nullable Request fill(List<BatchLane> lanes, Flight flight, long now, long nowMs) {
        long room = Math.min(flight.room(), producers.maxRequestBytes());
        Map<TopicIdPartition, Part> parts = new HashMap<>();
        long bytes = 0;
        for (int i = 0; i < lanes.size() && bytes < room && !throttle.exhausted(now); i++) {
            BatchLane lane = lanes.get(i);
            BatchLane.Run run = requireNonNull(lane.run);
            boolean waits =
                    lane.mode() == BatchLane.Mode.GIVING_UP || lane.window().awaited() >= maxInFlight;
            BatchWindow.Entry entry = waits ? null : lane.window().next(now, nowMs);
            if (entry == null
                    || parts.containsKey(run.partition())
                    || (bytes > 0 && bytes + entry.batch.size() > producers.maxRequestBytes())) {
                continue;
            }
            if (!fits(lane, entry.batch, nowMs)) {
                lane.giveUp();
                continue;
            }
            if (lane.window().send(now, nowMs)) {
                entry.batch.stamp(run.writer(), (int) (entry.batch.baseOffset() - run.firstOffset()));
            }
            throttle.spend(entry.batch.payloadBytes(), now);
            parts.put(run.partition(), new Part(lane, lane.window(), entry));
            bytes += entry.batch.size();
        }
        return parts.isEmpty() ? null : new Request(parts, flight, bytes, now);
    }

    private boolean fits(BatchLane lane, Batch batch, long nowMs) {
        BatchLane.Target target = requireNonNull(lane.target);
        return batch.nextOffset() - requireNonNull(lane.run).firstOffset() <= Integer.MAX_VALUE
                && batch.size() <= producers.maxRequestBytes()
                && !target.limits().mayRefuse(batch.size(), true, batch.maxTimestamp(), nowMs);
    }

    private void write(BatchWriter writer, Node broker, Request request) {
        Map<TopicIdPartition, Batch> batches = new HashMap<>();
        request.parts().forEach((partition, part) -> batches.put(partition, part.entry().batch));
        request.flight().sent(request.bytes());
        writer.write(broker, batches).thenAccept(answers -> {
            answered.add(new Answered(request, answers));
            wake.run();
        });
    }

    long forwardedBytes() {
        return forwardedBytes;
    }

    private BatchWriter writer(int number) {
        BatchWriter writer = writers.get(number);
        if (writer == null || writer.closed()) {
            writer = new BatchWriter(producers.cluster().producerSettings(), clientId);
            writers.put(number, writer);
        }
        return writer;
    }

    /** Drops the connections. What was on its way fails, and lanes that go on send it again. */
    @Override
    public void close() {
        writers.values().forEach(BatchWriter::close);
    }
}
