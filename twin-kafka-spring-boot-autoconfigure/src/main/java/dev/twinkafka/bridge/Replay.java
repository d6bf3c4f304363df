package dev.twinkafka.bridge;

import static java.util.Objects.requireNonNull;

import dev.twinkafka.mirror.AdminCalls;
import dev.twinkafka.mirror.OffsetNote;
import dev.twinkafka.mirror.Problem;
import dev.twinkafka.mirror.SourceTopic;
import dev.twinkafka.mirror.SourceView;
import dev.twinkafka.route.DeliveryMode;
import dev.twinkafka.route.OnGap;
import dev.twinkafka.route.Start;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.jspecify.annotations.Nullable;

/**
 * Sends a route's dead letters through it again, with the same engine. It reads as a group of its own,
 * so it remembers how far it got, and stops at the end that it saw first, so that records which fail
 * again are left for the next time.
 */
final class Replay implements Feed {

    private final RouteContext context;

    private final String topic;

    private final Worker worker;

    private final Repeater progress;

    private final CompletableFuture<Long> result = new CompletableFuture<>();

    private final AtomicLong read = new AtomicLong();

    /** The worker's own: a record that is read twice counts once. */
    private final Map<Integer, Long> readUpTo = new HashMap<>();

    private volatile Map<TopicPartition, Long> ends = Map.of();

    private final SupersededLetters superseded;

    private final long heldBackBefore;

    private volatile ReplayGroup group = new ReplayGroup("", Map.of());

    private volatile @Nullable SourceView view;

    private volatile @Nullable String failure;

    Replay(RouteContext context, String topic) {
        String name = "twin-kafka-" + context.route().id() + "-replay";
        this.context = context;
        this.topic = topic;
        this.superseded = new SupersededLetters(context, name);
        this.heldBackBefore = context.metrics().counts().heldBack();
        this.worker = new Worker(context, this, new Worker.Seat(name, 0, 1, null, DeliveryMode.AT_LEAST_ONCE));
        this.progress = new Repeater(name + "-progress", this::check);
    }

    void start() {
        worker.start();
        progress.start();
    }

    void stop() {
        finish("The route was stopped");
    }

    CompletableFuture<Long> result() {
        return result.copy();
    }

    RouteStatus.ReplayStatus status() {
        String problem = Stream.concat(
                        worker.problems(),
                        worker.lanes().map(lane -> lane.problem).filter(Objects::nonNull))
                .map(Problem::message)
                .findFirst()
                .orElse(failure);
        return new RouteStatus.ReplayStatus(
                !result.isDone(),
                read.get(),
                problem,
                context.metrics().counts().heldBack() - heldBackBefore);
    }

    private Duration check() {
        try {
            Admin admin = context.source().readingAdmin();
            if (!context.watch().mayRead()) {
                failure = context.watch()
                        .problems()
                        .map(Problem::message)
                        .findFirst()
                        .orElse(null);
                return Duration.ofMillis(200);
            }
            if (view == null) {
                AdminCalls.Described described = AdminCalls.describe(admin, List.of(topic));
                if (!described.denied().isEmpty()) {
                    throw new TopicAuthorizationException(described.denied());
                }
                SourceView found = new SourceView(described.found(), Set.of(), Set.of(), Set.of());
                Map<TopicPartition, Long> limits = AdminCalls.stableEnds(admin, found.partitions(List.of()))
                        .all();
                AdminCalls.beginnings(admin, found.partitions(List.of())).all().forEach(limits::remove);
                if (limits.isEmpty()) {
                    finish(null);
                    return Duration.ZERO;
                }
                group = ReplayGroup.claim(
                        admin, context.route(), requireNonNull(described.found().get(topic)));
                ends = limits;
                view = found;
            }
            Map<TopicPartition, OffsetAndMetadata> committed = AdminCalls.committed(admin, group());
            if (ends.entrySet().stream()
                    .allMatch(end -> committed
                                    .getOrDefault(end.getKey(), new OffsetAndMetadata(0))
                                    .offset()
                            >= end.getValue())) {
                superseded.repair();
                finish(null);
            }
            failure = null;
        } catch (AuthorizationException e) {
            finish(context.source().describe(e));
        } catch (KafkaException e) {
            failure = result.isDone() ? failure : context.source().describe(e);
        }
        return Duration.ofMillis(200);
    }

    private synchronized void finish(@Nullable String problem) {
        if (result.isDone()) {
            return;
        }
        worker.requestStop();
        worker.awaitStop();
        superseded.close();
        failure = problem;
        if (problem == null) {
            result.complete(read.get());
        } else {
            result.completeExceptionally(
                    new IllegalStateException("The replay of " + topic + " ended early: " + problem));
        }
        progress.stop();
    }

    @Override
    public String group() {
        return group.name();
    }

    @Override
    public boolean mayRead() {
        return view != null && context.watch().mayRead();
    }

    /** It names no target: the route's own group decides whether the route may run. */
    @Override
    public OffsetNote noteFor(TopicPartition partition, OffsetNote usual) {
        return new OffsetNote(usual.topicId(), null, Map.of())
                .withReplay(new OffsetNote.ReplayOwner(
                        context.route().id(), group.since().getOrDefault(partition, 0L)));
    }

    @Override
    public boolean clears(Lane lane, Transfer transfer) {
        return superseded.clears(lane, transfer);
    }

    @Override
    public @Nullable SourceView view() {
        return view;
    }

    @Override
    public List<TopicPartition> firstPartitions() {
        return List.of();
    }

    @Override
    public List<Integer> pinned() {
        return List.of();
    }

    @Override
    public Start startOfNewGroup() {
        return Start.EARLIEST;
    }

    @Override
    public OnGap onGap() {
        return OnGap.CONTINUE;
    }

    @Override
    public long limit(TopicPartition partition) {
        return ends.getOrDefault(partition, 0L);
    }

    @Override
    public @Nullable Transfer transferOf(ConsumerRecord<byte[], byte[]> letter, SourceTopic deadLetterTopic, long now) {
        ConsumerRecord<byte[], byte[]> original =
                DeadLetterFormat.unwrap(letter, context.route().id());
        if (original == null) {
            return null;
        }
        if (letter.offset() > readUpTo.getOrDefault(letter.partition(), -1L)) {
            readUpTo.put(letter.partition(), letter.offset());
            read.incrementAndGet();
        }
        SourceView sources = context.watch().view();
        SourceTopic origin = sources == null ? null : sources.topics().get(original.topic());
        return new Transfer(
                letter.offset(),
                original,
                origin != null ? origin : new SourceTopic(original.topic(), Uuid.ZERO_UUID, 1),
                true,
                now);
    }
}
