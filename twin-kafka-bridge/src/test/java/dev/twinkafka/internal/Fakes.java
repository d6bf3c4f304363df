package dev.twinkafka.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.ClusterPair;
import dev.twinkafka.internal.cluster.PinnedCluster;
import dev.twinkafka.internal.cluster.admin.AdminCalls;
import dev.twinkafka.internal.cluster.admin.GroupCalls;
import dev.twinkafka.internal.cluster.admin.LogPosition;
import dev.twinkafka.internal.cluster.admin.TopicInfo;
import dev.twinkafka.internal.cluster.settings.ClusterName;
import dev.twinkafka.internal.cluster.settings.ClusterSettings;
import dev.twinkafka.internal.cluster.settings.HeaderNames;
import dev.twinkafka.internal.path.buffer.BufferedRecord;
import dev.twinkafka.internal.path.buffer.Lane;
import dev.twinkafka.internal.path.buffer.TargetRecord;
import dev.twinkafka.internal.path.delivery.Delivery;
import dev.twinkafka.internal.route.CopyMode;
import dev.twinkafka.internal.route.DeliveryMode;
import dev.twinkafka.internal.route.Destination;
import dev.twinkafka.internal.route.JsonLimits;
import dev.twinkafka.internal.route.Migration;
import dev.twinkafka.internal.route.OnFailure;
import dev.twinkafka.internal.route.OnGap;
import dev.twinkafka.internal.route.Partitioning;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.route.Rules;
import dev.twinkafka.internal.route.Start;
import dev.twinkafka.internal.route.Template;
import dev.twinkafka.internal.route.TopicSelection;
import dev.twinkafka.internal.status.Notices;
import dev.twinkafka.internal.status.Outcome;
import dev.twinkafka.internal.status.RouteErrors;
import dev.twinkafka.internal.status.RouteMetrics;
import dev.twinkafka.internal.topic.Losses;
import dev.twinkafka.internal.topic.TargetLink;
import dev.twinkafka.internal.topic.TargetTopics;
import dev.twinkafka.internal.topic.TopicLimits;
import io.micrometer.core.instrument.MockClock;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.MockConsumer;
import org.apache.kafka.clients.producer.MockProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** A route's surroundings with no broker behind them, and a clock that only the test moves. */
public final class Fakes {

    public static final TopicInfo TOPIC = new TopicInfo("in", new Uuid(1, 1), 4);
    public static final int MB = 1 << 20;

    public final MockClock clock = new MockClock();
    public final MockConsumer<byte[], byte[]> consumer = new MockConsumer<>("none");
    /** The target's, in the order of their making. */
    public final List<MockProducer<byte[], byte[]>> producers = new ArrayList<>();

    public final AdminCalls sourceAdmin = mock(AdminCalls.class);
    public final GroupCalls sourceGroups = mock(GroupCalls.class);
    public final ClusterPair clusters = new ClusterPair(
            cluster(ClusterName.PRIMARY, sourceAdmin),
            cluster(ClusterName.SECONDARY, mock(AdminCalls.class)),
            List.of());
    public final Route route = route(Start.EARLIEST);
    public final RouteMetrics metrics = new RouteMetrics(new SimpleMeterRegistry(), "r");
    public final RouteErrors errors = new RouteErrors("r", metrics);
    public final Notices notices = new Notices("r");
    public final Losses losses = new Losses(route, metrics, notices);
    public final TargetTopics targets = new TargetTopics(route, clusters, () -> {});
    public final Map<TopicPartition, Lane> lanes = new LinkedHashMap<>();

    public static Route route(Start start) {
        return new Route(
                "r",
                ClusterName.PRIMARY,
                ClusterName.SECONDARY,
                new Route.Source(TopicSelection.of(List.of("in")), List.of(), "g", start, OnGap.CONTINUE),
                new Rules(
                        List.of(),
                        new Destination(
                                null,
                                Template.parse("out", Set.of()),
                                false,
                                null,
                                Partitioning.AUTO,
                                null,
                                null,
                                "latest")),
                new Route.SchemaHandling(false, false, false, "topic", true),
                new Route.FailurePolicy(
                        Duration.ofSeconds(30), 0, Duration.ZERO, null, Duration.ofSeconds(10), true, OnFailure.BLOCK),
                new Route.Limits(1, Duration.ofMillis(100), null, 0, 100 * MB, 32 * MB, JsonLimits.DEFAULT),
                HeaderNames.DEFAULTS,
                DeliveryMode.AT_LEAST_ONCE,
                CopyMode.RECORDS,
                true,
                null,
                null,
                List.of(),
                Migration.NONE);
    }

    private PinnedCluster cluster(ClusterName side, AdminCalls admin) {
        ClusterSettings settings = mock(ClusterSettings.class);
        when(settings.clusterName()).thenReturn(side);
        when(settings.alias()).thenReturn(side.label());
        when(admin.groups()).thenReturn(sourceGroups);
        when(admin.beginning(any())).thenCallRealMethod();
        when(admin.clusterId()).thenReturn(side.label() + "-id");
        Cluster cluster = mock(Cluster.class);
        when(cluster.settings()).thenReturn(settings);
        when(cluster.readingAdmin()).thenReturn(admin);
        when(cluster.writingAdmin()).thenReturn(admin);
        when(cluster.createProducer(any())).thenAnswer(call -> {
            producers.add(new MockProducer<>(false, null, new ByteArraySerializer(), new ByteArraySerializer()));
            return producer();
        });
        PinnedCluster pinned = new PinnedCluster(cluster);
        pinned.confirm(admin);
        return pinned;
    }

    public MockProducer<byte[], byte[]> producer() {
        return producers.get(producers.size() - 1);
    }

    public long now() {
        return clock.monotonicTime();
    }

    public static TopicPartition partition(int number) {
        return new TopicPartition(TOPIC.name(), number);
    }

    /** A lane as a rebalance leaves it: assigned, paused and without a position. */
    public Lane assigned(int number) {
        Lane lane = new Lane(partition(number), clock);
        lanes.put(lane.partition(), lane);
        consumer.assign(lanes.keySet());
        consumer.pause(List.of(lane.partition()));
        consumer.seek(lane.partition(), 0);
        return lane;
    }

    /** A lane that reads from offset 0, in leader epoch 3. */
    public Lane reading(int number) {
        Lane lane = assigned(number);
        lane.setGroupOffset(TOPIC, new LogPosition(0, 3), 0L);
        lane.open(new LogPosition(0, 3));
        return lane;
    }

    /** Adds the next record to a lane. */
    public BufferedRecord read(Lane lane, int bytes) {
        long offset = lane.records().readUpTo();
        BufferedRecord buffered = new BufferedRecord(
                offset,
                new ConsumerRecord<>(TOPIC.name(), lane.partition().partition(), offset, null, new byte[bytes]),
                TOPIC,
                false,
                now());
        lane.records().add(buffered);
        return buffered;
    }

    /** Adds the next record, with a result that is ready to send. Its value is its offset. */
    public void readAndTransform(Lane lane) {
        BufferedRecord buffered = read(lane, 1);
        TargetLink link = targets.link(TOPIC.name(), "out", route.fixedDestination(), false);
        link.update(new TargetLink.Shape(7, TOPIC.partitionCount(), true, TopicLimits.ASSUMED), null, null);
        TargetRecord output = new TargetRecord(
                buffered,
                link,
                new TargetRecord.Content(null, Long.toString(buffered.offset).getBytes(UTF_8), List.of(), null, null),
                Partitioning.AUTO);
        output.address(MB, false, clock.wallTime());
        buffered.begin().succeed(new BufferedRecord.Result(List.of(output), Outcome.COPIED));
    }

    /** Offers a lane's records to a delivery until it declines, and lets it settle. */
    public void offer(Lane lane, Delivery delivery) {
        while (lane.records().head() != null
                && delivery.send(lane, lane.records().head())) {
            lane.records().headSent(now());
        }
        delivery.settle(now(), false);
    }

    /** Fails the oldest unanswered send, from another thread as a real producer does. */
    public void failNextSend(RuntimeException error) {
        CompletableFuture.runAsync(() -> producer().errorNext(error), task -> new Thread(task).start())
                .join();
    }

    public static List<String> values(List<ProducerRecord<byte[], byte[]>> records) {
        return records.stream()
                .map(record -> record.value() == null ? "deleted" : new String(record.value(), UTF_8))
                .toList();
    }
}
