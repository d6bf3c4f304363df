package dev.twinkafka.mirror;

import static dev.twinkafka.bridge.Rig.numbers;
import static dev.twinkafka.bridge.Rig.values;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.twinkafka.bridge.KilledRouteTests;
import dev.twinkafka.bridge.Rig;
import dev.twinkafka.bridge.RouteStatus;
import dev.twinkafka.internal.cluster.Clusters;
import dev.twinkafka.internal.cluster.admin.AdminCalls;
import dev.twinkafka.internal.control.ControlTopic;
import dev.twinkafka.internal.operations.Backlog;
import dev.twinkafka.internal.operations.verify.Comparison;
import dev.twinkafka.internal.place.Arrival;
import dev.twinkafka.internal.problem.Problem;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.runtime.BridgeEngine;
import dev.twinkafka.internal.sync.group.MovePlacer;
import dev.twinkafka.internal.sync.group.SyncReport;
import dev.twinkafka.internal.topic.Repartitions;
import dev.twinkafka.internal.topic.SourceView;
import dev.twinkafka.test.LocalCluster;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The test commits and purges as the Kafka Streams application {@code shop-reports} would. */
@Execution(ExecutionMode.CONCURRENT)
class RepartitionTests {

    private static final String[] ROUTE = {".topic-pattern=~.*", ".sync-groups=~.*", ".commit-interval=100ms"};
    private static final String[] BOTH_WAYS = and(
            ROUTE,
            "twin-kafka.routes.back.from=secondary",
            "twin-kafka.routes.back.topic-pattern=~.*",
            "twin-kafka.routes.back.sync-groups=~.*",
            "twin-kafka.routes.back.commit-interval=100ms");

    @RegisterExtension
    final Rig rig = new Rig();

    private final String group = rig.name("shop-reports");
    private final String topic = rig.topic(rig.a, "shop-reports-counts-repartition", 1, "retention.ms=-1");

    private static String[] and(String[] settings, String... more) {
        return Stream.concat(Stream.of(settings), Stream.of(more)).toArray(String[]::new);
    }

    private void process(LocalCluster cluster, long upTo) {
        Rig.get(cluster.admin()
                .alterConsumerGroupOffsets(
                        group, Map.of(new TopicPartition(topic, 0), new OffsetAndMetadata(upTo, "stream time " + upTo)))
                .all());
        rig.deleteRecords(cluster, topic, upTo);
    }

    private void copyTenAndStop(String... settings) {
        rig.send(rig.a, topic, 0, numbers(0, 10));
        try (Rig.App app = rig.start(settings)) {
            rig.awaitCommitted(topic, 0, 10);
            assertThat(app.status().counts().copied()).isEqualTo(10);
        }
        rig.send(rig.a, topic, 0, numbers(10, 30));
    }

    private static SyncReport lastRound(Rig.App app, String route) {
        return app.context().getBean(BridgeEngine.class).runLastRound(route).groups();
    }

    private List<String> left(LocalCluster cluster) {
        return values(rig.read(cluster, topic));
    }

    private List<Problem> losses(Rig.App app) {
        Clusters clusters = Moves.clusters(app);
        Route route = Moves.route(app, "r");
        AdminCalls source = clusters.primary().readingAdmin();
        return Backlog.ask(route, source, SourceView.look(source, route.source()))
                .lostCopies(clusters.primary(), clusters.secondary());
    }

    @Test
    void topicsAreKnownByTheNamesThatStreamsGivesThem() {
        assertThat(List.of(
                        "a-b-KSTREAM-AGGREGATE-STATE-STORE-0000000003-repartition",
                        "a-b-join-subscription-registration-topic",
                        "a-b-join-subscription-response-topic",
                        "a-b-KTABLE-FK-JOIN-SUBSCRIPTION-REGISTRATION-0000000006-topic",
                        "a-b-KTABLE-FK-JOIN-SUBSCRIPTION-RESPONSE-0000000014-topic"))
                .allMatch(name -> Repartitions.isOf("a-b", name));
        assertThat(List.of("a-b-repartition", "a-bc-x-repartition", "a-b-x-changelog", "a-b-x-repartition.old"))
                .noneMatch(name -> Repartitions.isOf("a-b", name));
    }

    @ParameterizedTest
    @ValueSource(strings = {".on-gap=block", ".delivery=exactly-once", ".copy=batches"})
    void purgeOnTheSourceIsNoGapAndTheCopyIsPurgedToo(String setting) {
        String[] route = and(ROUTE, setting);
        copyTenAndStop(route);
        process(rig.a, 20);
        rig.commit(rig.a, group, topic, 0, 25);

        try (Rig.App app = rig.start(route)) {
            rig.awaitCommitted(topic, 0, 30);
            assertThat(app.status().counts())
                    .extracting(RouteStatus.Counts::filtered, RouteStatus.Counts::missing)
                    .containsExactly(10L, 0L);
            await().until(() -> lastRound(app, "r").positions().get(0).ready());
            assertThat(left(rig.b)).as("the source still has them").containsAll(numbers(20, 25));
            rig.deleteRecords(rig.a, topic, 25);
            await().until(() -> lastRound(app, "r").positions().get(0).ready()
                    && left(rig.b).equals(numbers(25, 30)));
        }

        Rig.App app = rig.start(route);
        assertThat(app.awaitState(RouteStatus.State.RUNNING).notices()).isEmpty();
        await().until(() -> app.health().equals("UP"));
        assertThat(losses(app)).isEmpty();
        assertThat(app.verify(topic))
                .extracting(Comparison::records, Comparison::missing)
                .containsExactly(5L, 0L);
        assertThat(lastRound(app, "r").positions()).allMatch(GroupPosition::ready);
        assertThat(left(rig.b)).isEqualTo(numbers(25, 30));
    }

    @Test
    void deletionPastTheCommitStaysAGapOnEitherSide() {
        copyTenAndStop(ROUTE);
        rig.commit(rig.a, group, topic, 0, 19);
        rig.commit(rig.a, rig.name("other"), topic, 0, 30);
        rig.deleteRecords(rig.a, topic, 20);

        Rig.App app = rig.start(ROUTE);
        rig.awaitCommitted(topic, 0, 30);
        assertThat(app.status().counts().missing()).isEqualTo(10);
        assertThat(losses(app)).singleElement().asString().contains("between offsets 10 and 19");

        rig.deleteRecords(rig.b, topic, 13);
        assertThat(app.verify(topic).missing()).isEqualTo(3);
    }

    @Test
    void deletedTargetIsFilledAgainWithNoGap() {
        copyTenAndStop(ROUTE);
        process(rig.a, 8);
        rig.recreate(rig.b, topic);

        Rig.App app = rig.start(ROUTE);
        await().until(() -> left(rig.b).equals(numbers(8, 30)));
        rig.awaitCommitted(topic, 0, 30);
        assertThat(losses(app)).isEmpty();
        assertThat(app.status().counts().missing()).isZero();
    }

    @Test
    void nothingIsDeletedWhileTheGroupRunsOnTheTargetOrHasBeenSentBack() {
        rig.send(rig.a, topic, 0, numbers(0, 10));
        rig.commit(rig.a, group, topic, 0, 7);
        Rig.App app = rig.start(ROUTE);
        await().until(() -> rig.committed(rig.b, group, topic, 0) == 7);
        rig.awaitCommitted(topic, 0, 10);

        try (Consumer<byte[], byte[]> member = rig.consumer(rig.b, Map.of("group.id", group))) {
            member.subscribe(List.of(topic));
            await().pollInSameThread().until(() -> {
                member.poll(Duration.ofMillis(50));
                return !member.assignment().isEmpty();
            });
            assertThat(lastRound(app, "r").positions().get(0).note()).contains("has members");
            rig.commit(rig.a, group, topic, 0, 3);
        }
        assertThat(lastRound(app, "r").positions().get(0).reason()).contains("is ahead");
        assertThat(left(rig.b)).isEqualTo(numbers(0, 10));
    }

    @Test
    void copiesThatAKilledRouteMustFindAreKept() {
        copyTenAndStop(ROUTE);
        rig.commit(rig.a, group, topic, 0, 25);
        Rig.App killed = rig.start(and(ROUTE, ".commit-interval=1h"));
        await().until(() -> rig.committed(rig.b, group, topic, 0) == 25);
        rig.deleteRecords(rig.a, topic, 25);
        lastRound(killed, "r");
        assertThat(left(rig.b)).isEqualTo(numbers(10, 30));
        KilledRouteTests.kill(rig, killed, topic);
        process(rig.a, 27);

        Rig.App app = rig.start(ROUTE);
        rig.awaitCommitted(topic, 0, 30);
        lastRound(app, "r");
        assertThat(left(rig.b)).isEqualTo(numbers(27, 30));
    }

    @Test
    @Tag("slow")
    void runningRoutePurgesByItself() {
        rig.send(rig.a, topic, 0, numbers(0, 10));
        process(rig.a, 0);
        rig.start(BOTH_WAYS);
        rig.awaitCommitted(topic, 0, 10);
        process(rig.a, 7);

        await().pollInterval(Duration.ofSeconds(1)).until(() -> left(rig.b).equals(numbers(7, 10)));
        assertThat(rig.committed(rig.b, group, topic, 0)).isEqualTo(7);
    }

    /** The application has left the primary with a backlog, and works that off on the secondary. */
    @Test
    void originalsWhoseCopiesWereProcessedAndPurgedArePassedOnTheWayBack() {
        rig.send(rig.a, topic, 0, numbers(0, 10));
        process(rig.a, 4);
        Rig.App app = rig.start(BOTH_WAYS);
        await().until(() -> rig.committed(rig.b, group, topic, 0) == 0);
        rig.awaitCommitted(topic, 0, 10);
        app.bridges().pause("r");
        app.awaitState(RouteStatus.State.PAUSED);
        rig.send(rig.a, topic, 0, numbers(10, 12));
        process(rig.b, 3);

        Clusters clusters = Moves.clusters(app);
        MovePlacer placer = rig.closeLater(new MovePlacer(
                Moves.route(app, "back"),
                ControlTopic.of(clusters.secondary()),
                ControlTopic.of(clusters.primary()),
                "m",
                Arrival.NONE));
        Supplier<List<Long>> places = () -> placer
                .place(
                        List.of(new MovePlacer.Group(group, Set.of(topic), true, true)),
                        List.of(clusters.secondary()
                                .readingAdmin()
                                .describe(topic)
                                .orElseThrow()),
                        MovePlacer.Offsets.ask(clusters.secondary(), clusters.primary(), Set.of(group)),
                        Map.of())
                .places()
                .stream()
                .map(each -> each.partitions().get(0).position())
                .toList();
        await().until(() -> rig.committed(rig.a, group, topic, 0) == 7);
        await().until(places::get, List.of(7L)::equals);

        process(rig.b, 6);
        await().until(() -> rig.committed(rig.a, group, topic, 0) >= 10);
        assertThat(rig.committed(rig.a, group, topic, 0))
                .as("before those that have not crossed")
                .isEqualTo(10);

        app.bridges().resume("r");
        rig.awaitCommitted(topic, 0, 12);
        rig.send(rig.b, topic, 0, numbers(12, 20));
        await().until(() -> left(rig.a).contains("19"));
        process(rig.b, 11);
        await().until(places::get, List.of(15L)::equals);
        await().until(() ->
                lastRound(app, "back").positions().get(0).ready() && left(rig.a).equals(numbers(15, 20)));
        assertThat(losses(app)).isEmpty();
        assertThat(app.verify(topic).intact()).isTrue();
    }

    @Test
    void copiesThatTheApplicationHasPurgedOnTheTargetAreNotMissing() {
        rig.send(rig.a, topic, 0, numbers(0, 10));
        Rig.App app = rig.start(ROUTE);
        rig.awaitCommitted(topic, 0, 10);
        process(rig.b, 6);

        assertThat(app.verify(topic))
                .extracting(Comparison::records, Comparison::missing)
                .containsExactly(4L, 0L);
        assertThat(losses(app)).isEmpty();
    }
}
