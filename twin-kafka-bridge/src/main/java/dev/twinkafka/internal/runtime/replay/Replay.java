package dev.twinkafka.internal.runtime.replay;

import static java.util.Objects.requireNonNull;

import dev.twinkafka.bridge.Bridges;
import dev.twinkafka.bridge.RouteStatus;
import dev.twinkafka.internal.checkpoint.OffsetNote;
import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.admin.AdminCalls;
import dev.twinkafka.internal.cluster.admin.TopicInfo;
import dev.twinkafka.internal.control.ControlTopic;
import dev.twinkafka.internal.order.RouteOrders;
import dev.twinkafka.internal.path.buffer.BufferedRecord;
import dev.twinkafka.internal.path.buffer.Lane;
import dev.twinkafka.internal.path.failure.DeadLetterFormat;
import dev.twinkafka.internal.path.intake.RecordFeed;
import dev.twinkafka.internal.problem.Problem;
import dev.twinkafka.internal.route.OnGap;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.route.Start;
import dev.twinkafka.internal.status.RouteMetrics;
import dev.twinkafka.internal.sync.Job;
import dev.twinkafka.internal.sync.SourceWatch;
import dev.twinkafka.internal.topic.SourceView;
import dev.twinkafka.internal.worker.Subscription;
import dev.twinkafka.internal.worker.Worker;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.AuthorizationException;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Sends a route's dead letters through it again, with the same engine. It reads as a group of its own,
 * so it remembers how far it got, and stops at the end that it saw first, so that records which fail
 * again are left for the next time.
 */
public final class Replay implements Job, Subscription, RecordFeed {

    private static final Duration INTERVAL = Duration.ofMillis(100);

    private final Route route;
    private final Cluster cluster;
    private final String topic;
    private final ControlTopic control;
    private final Set<String> only;
    private volatile Set<String> replayedAlone = Set.of();
    private final SourceWatch routeSource;
    private final RouteMetrics metrics;
    private final Worker worker;

    private final CompletableFuture<Long> result = new CompletableFuture<>();

    private final AtomicLong read = new AtomicLong();

    /** The worker's own: a record that is read twice counts once. */
    private final Map<Integer, Long> readUpTo = new HashMap<>();

    private final RepeatedLetters repeated = new RepeatedLetters();

    private volatile Map<TopicPartition, Long> ends = Map.of();

    private final SupersededLetters superseded;

    private final LetterKeeper keeper;

    private final long heldBackBefore;

    private volatile ReplayGroup group = new ReplayGroup("", Map.of());

    private volatile @Nullable SourceView view;

    private volatile @Nullable String failure;

    /** @param only the places of the letters to replay, ahead of the others; empty for all that wait */
    public Replay(
            Route route,
            ControlTopic control,
            Set<String> only,
            SourceWatch routeSource,
            SupersededLetters superseded,
            LetterKeeper keeper,
            RouteMetrics metrics,
            Function<Replay, Worker> workers) {
        this.route = route;
        this.cluster = control.cluster();
        this.control = control;
        this.only = only;
        this.topic = requireNonNull(route.failures().deadLetterTopic());
        this.routeSource = routeSource;
        this.superseded = superseded;
        this.keeper = keeper;
        this.metrics = metrics;
        this.heldBackBefore = metrics.counts().heldBack();
        this.worker = workers.apply(this);
    }

    public Set<String> only() {
        return only;
    }

    public void start() {
        worker.start();
    }

    @Override
    public boolean finished() {
        return result.isDone();
    }

    public void stop() {
        finish("The route was stopped");
    }

    public CompletableFuture<Long> result() {
        return result.copy();
    }

    public RouteStatus.ReplayStatus status() {
        String problem = Stream.concat(worker.problems(), worker.lanes().flatMap(Lane::problems))
                .map(Problem::message)
                .findFirst()
                .orElse(failure);
        return new RouteStatus.ReplayStatus(
                !result.isDone(), read.get(), problem, metrics.counts().heldBack() - heldBackBefore);
    }

    @Override
    public Duration run() {
        try {
            AdminCalls admin = cluster.readingAdmin();
            if (!routeSource.mayRead()) {
                failure =
                        routeSource.problems().map(Problem::message).findFirst().orElse(null);
                return INTERVAL;
            }
            if (view == null && !begin(admin)) {
                finish(null);
                return Duration.ZERO;
            }
            Map<TopicPartition, OffsetAndMetadata> committed = admin.groups().committed(group.name());
            if (ends.entrySet().stream()
                    .allMatch(end -> committed
                                    .getOrDefault(end.getKey(), new OffsetAndMetadata(0))
                                    .offset()
                            >= end.getValue())) {
                superseded.repair();
                TopicInfo letters = requireNonNull(requireNonNull(view).topics().get(topic));
                control.write(only.stream()
                        .map(place -> RouteOrders.replayed(route, RouteOrders.letter(letters, place), true))
                        .toList());
                if (only.isEmpty()) {
                    keeper.keepPosition(letters);
                }
                forgetPassedLetters();
                finish(null);
            }
            failure = null;
        } catch (AuthorizationException e) {
            finish(cluster.describe(e));
        } catch (KafkaException e) {
            failure = result.isDone() ? failure : cluster.describe(e);
        }
        return INTERVAL;
    }

    /** After a replay of all, the group's offsets say what the entries of single letters did. */
    private void forgetPassedLetters() {
        if (only.isEmpty() && !replayedAlone.isEmpty()) {
            control.write(replayedAlone.stream()
                    .map(letter -> RouteOrders.replayed(route, letter, false))
                    .toList());
        }
    }

    /** Returns whether there is anything to read. */
    private boolean begin(AdminCalls admin) {
        SourceView found = new SourceView(admin.describe(List.of(topic)).all(), Set.of(), Set.of(), Set.of());
        Map<TopicPartition, Long> limits =
                admin.stableEnds(found.partitions(List.of())).all();
        admin.beginnings(found.partitions(List.of())).all().forEach(limits::remove);
        if (limits.isEmpty()) {
            return false;
        }
        TopicInfo letters = requireNonNull(found.topics().get(topic));
        replayedAlone = RouteOrders.read(control, route).replayedAlone();
        if (only.isEmpty()) {
            keeper.requireKnownPosition(letters, limits);
            group = ReplayGroup.claim(control, route, letters);
        } else {
            group = ReplayGroup.forOnly(admin, route, letters, only, limits);
        }
        ends = limits;
        view = found;
        return true;
    }

    private synchronized void finish(@Nullable String problem) {
        if (result.isDone()) {
            return;
        }
        worker.requestStop();
        worker.awaitStop();
        if (problem != null) {
            repairWhatWasWritten();
        }
        superseded.close();
        failure = problem;
        if (problem == null) {
            result.complete(read.get());
        } else {
            result.completeExceptionally(
                    new IllegalStateException("The replay of " + topic + " ended early: " + problem));
        }
    }

    /** The next replay begins after these letters, and would not see what they came after. */
    private void repairWhatWasWritten() {
        try {
            superseded.repair();
        } catch (KafkaException e) {
            LoggerFactory.getLogger(Bridges.class)
                    .error(
                            "Route {} could not check that its replayed letters replaced no later records. Run verify: {}",
                            route.id(),
                            cluster.describe(e));
        }
    }

    @Override
    public Route.Source source() {
        return new Route.Source(route.source().topics(), List.of(), group.name(), Start.EARLIEST, OnGap.CONTINUE);
    }

    @Override
    public boolean mayRead() {
        return view != null && routeSource.mayRead();
    }

    /** It names no target: the route's own group decides whether the route may run. */
    @Override
    public OffsetNote noteFor(TopicPartition partition, OffsetNote usual) {
        return OffsetNote.ofReplay(
                usual.topicId(),
                new OffsetNote.ReplayOwner(route.id(), group.since().getOrDefault(partition, 0L)));
    }

    @Override
    public boolean mayDeliver(Lane lane, BufferedRecord buffered) {
        return superseded.mayDeliver(lane, buffered, ends);
    }

    @Override
    public @Nullable SourceView view() {
        return view;
    }

    @Override
    public long limit(TopicPartition partition) {
        return ends.getOrDefault(partition, 0L);
    }

    @Override
    public @Nullable BufferedRecord bufferedOf(
            ConsumerRecord<byte[], byte[]> letter, TopicInfo deadLetterTopic, long now) {
        ConsumerRecord<byte[], byte[]> original = DeadLetterFormat.unwrap(letter, route.id());
        String place = letter.topic() + "-" + letter.partition() + "@" + letter.offset();
        if (original == null
                || (!only.isEmpty() && !only.contains(place))
                || replayedAlone.contains(RouteOrders.letter(deadLetterTopic, place))) {
            return null;
        }
        if (letter.offset() > readUpTo.getOrDefault(letter.partition(), -1L)) {
            readUpTo.put(letter.partition(), letter.offset());
            read.incrementAndGet();
        }
        if (repeated.repeatsAnother(letter, original)) {
            return null;
        }
        SourceView sources = routeSource.view();
        TopicInfo origin = sources == null ? null : sources.topics().get(original.topic());
        return new BufferedRecord(
                letter.offset(),
                original,
                origin != null ? origin : new TopicInfo(original.topic(), Uuid.ZERO_UUID, 1),
                true,
                now);
    }
}
