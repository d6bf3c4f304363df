package dev.twinkafka.switchover;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.fail;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import dev.twinkafka.bridge.Rig;
import dev.twinkafka.internal.autoconfigure.cluster.ClusterWiring;
import dev.twinkafka.internal.cluster.Retirement;
import dev.twinkafka.internal.control.ControlTopic;
import dev.twinkafka.internal.control.Retirements;
import dev.twinkafka.internal.operations.MoveStatus;
import dev.twinkafka.internal.operations.Remnant;
import dev.twinkafka.internal.operations.Retiring;
import dev.twinkafka.internal.operations.Usage;
import dev.twinkafka.internal.operations.Verdict;
import dev.twinkafka.internal.operations.Whereabouts;
import dev.twinkafka.internal.operations.WrongRequestException;
import dev.twinkafka.internal.schema.Schemas;
import dev.twinkafka.mirror.Moves;
import dev.twinkafka.test.LocalCluster;
import dev.twinkafka.test.TwinClusters;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.ResourceLock;

/** A retirement stops every route of a cluster, so each test has clusters of its own. */
@Tag("slow")
@ResourceLock(Moving.HEAVY)
class RetireCommandTests {

    private static final String IDLE = "twin-kafka.auto-startup=false";

    @AutoClose
    private final TwinClusters clusters = TwinClusters.start();

    @RegisterExtension
    final Rig rig = new Rig(clusters.primary(), clusters.secondary());

    @Test
    void namesEachThingThatUsesTheClusterAndRetiresItOnceAllHaveGone() {
        String orders = rig.topic(rig.a, "orders", 1);
        rig.send(rig.a, orders, "1", "2");
        Rig.App routes = rig.start(Moving.and(
                Moving.ROUTES, ".sync-groups=~billing,~audit", ".ignore-groups=~report", ".exclude-pattern=scratch"));
        Stream.of("unrouted", "scratch", "empty").forEach(topic -> rig.a.createTopic(topic, 1));
        Stream.of("unrouted", "scratch").forEach(topic -> rig.a.send(topic, "old"));
        Stream.of("forgotten", "report").forEach(group -> rig.commit(rig.a, rig.name(group), orders, 0, 1));
        Consumer<byte[], byte[]> audit = join(rig.a, "audit");
        Rig.App shop = Moving.member(rig, List.of(Moving.Billing.class));
        Moving.awaitPossible(shop, "secondary");

        Retiring.Result refused = retire(routes, Duration.ofMinutes(5), left -> fail("It fails without watching"));
        assertThat(refused.outcome()).as("%s", refused).isEqualTo(Retiring.Outcome.REFUSED);
        assertThat(refused.inUseBy())
                .extracting(Remnant::kind, Remnant::subjects)
                .containsExactly(
                        tuple(Remnant.Kind.NAME, List.of(rig.name("shop"))),
                        tuple(Remnant.Kind.RUNNING_GROUP, List.of(rig.name("audit"))),
                        tuple(Remnant.Kind.WRITE, List.of(orders, "scratch", "unrouted")),
                        tuple(Remnant.Kind.IDLE_GROUP, List.of(rig.name("forgotten"))),
                        tuple(Remnant.Kind.UNCOPIED_TOPIC, List.of("unrouted")));
        assertThat(refused.inUseBy().get(0).cure())
                .isEqualTo("Run: switchover --name " + rig.name("shop") + " --to secondary");
        assertThat(retiring(routes, "primary", false).force().reasons())
                .singleElement()
                .asString()
                .contains("answers");

        Moving.move(shop, "secondary");
        Whereabouts where = status(routes).whereabouts();
        assertThat(where.names())
                .extracting(Usage.Name::activeCluster, name -> name.instances().size())
                .containsExactly(tuple("secondary", 1));
        assertThat(where.otherGroups())
                .containsExactly(
                        new Whereabouts.Group(rig.name("audit"), List.of("primary"), List.of()),
                        new Whereabouts.Group(rig.name("forgotten"), List.of(), List.of("primary")),
                        new Whereabouts.Group(rig.name("report"), List.of(), List.of("primary")));
        assertThat(where.leftToDo())
                .extracting(Remnant::kind)
                .contains(Remnant.Kind.RUNNING_GROUP)
                .doesNotContain(Remnant.Kind.NAME);

        audit.commitSync();
        audit.close();
        Rig.get(rig.a
                .admin()
                .deleteConsumerGroups(List.of(rig.name("forgotten")))
                .all());
        await().untilAsserted(() -> assertThat(retiring(routes, "primary", true)
                        .retire(schemas(routes), Duration.ZERO, Set.of("unrouted"), left -> {}))
                .extracting(Retiring.Result::inUseBy, Retiring.Result::outcome)
                .containsExactly(List.of(), Retiring.Outcome.POSSIBLE));
        assertThat(stored(routes)).isEmpty();

        // The route back copies these, and syncs the group that reads them.
        Retiring.Result retired =
                retire(routes, Duration.ofSeconds(7), left -> rig.send(rig.b, orders, "new"), "unrouted");
        assertThat(retired.outcome()).as("%s", retired).isEqualTo(Retiring.Outcome.RETIRED);
        assertThat(rig.committed(rig.a, rig.name("billing"), orders, 0)).isGreaterThan(2);
        rig.a.stop();

        Rig.App later = command(Moving.ROUTES);
        assertThat(retire(later, Duration.ofMinutes(5), left -> {}).outcome())
                .isEqualTo(Retiring.Outcome.ALREADY_RETIRED);
        assertThat(stored(later)).extracting(Retirement::undone).containsExactly(false);
        assertThat(status(later))
                .extracting(
                        MoveStatus::verdict,
                        MoveStatus::routes,
                        status -> status.whereabouts().unknown())
                .containsExactly(Verdict.OK, List.of(), List.of());
        assertThat(retiring(later, "secondary", false).force().reasons())
                .singleElement()
                .asString()
                .contains("the only one left");
        assertThat(retiring(later, "primary", false).undo().outcome()).isEqualTo(Retiring.Outcome.UNDONE);
        assertThat(stored(later)).extracting(Retirement::undone).containsExactly(true);
    }

    @Test
    void failsAtTheFirstWriteOrCommitAndForWhatARouteHasNotCopied() {
        String orders = rig.topic(rig.a, "orders", 1);
        rig.topic(rig.b, "orders", 1, "max.message.bytes=1000");
        rig.send(
                rig.a,
                List.of(
                        old(orders, "1"),
                        old(
                                orders,
                                new Random(1)
                                        .ints(2_000)
                                        .mapToObj(Integer::toHexString)
                                        .collect(Collectors.joining()))));
        Rig.App app = command(".topics=~orders", ".dlq-topic=~dlq");
        assertThat(retire(app, Duration.ofMinutes(5), left -> {}).inUseBy())
                .singleElement()
                .extracting(Remnant::cure)
                .asString()
                .contains("2 offsets behind");
        Moves.catchUp(app);
        assertThat(retire(app, Duration.ofMinutes(5), left -> {}).inUseBy())
                .extracting(Remnant::kind)
                .containsExactly(Remnant.Kind.DEAD_LETTERS);
        rig.deleteRecords(rig.a, rig.name("dlq"), 1);

        assertThat(retire(app, Duration.ofMinutes(5), left -> rig.send(rig.a, List.of(old(orders, "3"))))
                        .inUseBy())
                .extracting(Remnant::kind, Remnant::subjects)
                .containsExactly(tuple(Remnant.Kind.WRITE, List.of(orders)));
        Moves.catchUp(app);
        assertThat(retire(app, Duration.ofMinutes(5), left -> rig.commit(rig.a, "cron", orders, 0, 1))
                        .inUseBy())
                .extracting(Remnant::kind, Remnant::subjects)
                .containsExactly(tuple(Remnant.Kind.COMMIT, List.of("cron")));

        rig.recreate(rig.b, orders);
        assertThat(retire(app, Duration.ZERO, left -> {}).inUseBy())
                .extracting(Remnant::cure)
                .anyMatch(cure -> cure.contains("deleted or truncated"));
        assertThatThrownBy(() -> retire(app, Duration.ZERO, left -> {}, "misspelt"))
                .isInstanceOf(WrongRequestException.class)
                .hasMessageContaining(orders);
        assertThat(stored(app)).isEmpty();
    }

    @Test
    void namesRecordsFromBeforeARoutesStartAndARouteThatOnlyPassesThrough() {
        LocalCluster third = clusters.add("third").cluster("third");
        String orders = rig.topic(rig.a, "orders", 1);
        rig.send(rig.a, List.of(old(orders, "1")));
        Rig.App app = command(
                ".topics=~orders",
                ".start=latest",
                "twin-kafka.clusters.third.kafka.bootstrap-servers=" + third.bootstrapServers(),
                "twin-kafka.routes.in.from=third",
                "twin-kafka.routes.in.to=primary",
                "twin-kafka.routes.in.topics=~orders");

        assertThat(retire(app, Duration.ZERO, left -> {}).inUseBy())
                .extracting(Remnant::kind, Remnant::subjects)
                .containsExactly(
                        tuple(Remnant.Kind.UNCOPIED_TOPIC, List.of(orders)), tuple(Remnant.Kind.ROUTE, List.of("in")));
    }

    @Test
    void deadClusterNeedsForceAndNoNameAndASecondRunCompletesTheFirst() {
        LocalCluster third = clusters.add("third").cluster("third");
        rig.topic(rig.a, "orders", 1);
        Rig.App shop = Moving.member(rig, List.of(Moving.Billing.class));
        await().until(() -> Moving.switchover(shop).status().confirmed());
        rig.a.stop();
        Rig.App app = command("kafka.health.timeout=2s");

        assertThat(retire(app, Duration.ZERO, left -> {}).outcome()).isEqualTo(Retiring.Outcome.INCOMPLETE);
        assertThat(retiring(app, "primary", false).force().inUseBy())
                .singleElement()
                .extracting(Remnant::cure)
                .asString()
                .endsWith("--to secondary --force");
        assertThat(Rig.get(Moving.switchover(shop).force("secondary")).outcome())
                .isEqualTo(Switchover.Outcome.MOVED);
        Retiring.Result forced = retiring(app, "primary", false).force();
        assertThat(forced.outcome()).as("%s", forced).isEqualTo(Retiring.Outcome.RETIRED);
        assertThat(forced.warnings()).singleElement().asString().contains("cannot be known");

        Rig.App withThird = command("twin-kafka.clusters.third.kafka.bootstrap-servers=" + third.bootstrapServers());
        assertThat(retiring(withThird, "primary", false).force().outcome()).isEqualTo(Retiring.Outcome.ALREADY_RETIRED);
        assertThat(third.awaitRecords("__twin-control", 1)).hasSize(1);
    }

    @Test
    void statusFaultsACompactedTopicWithWritersOnBothAndNotAReaderOfAnEmptyTopic() {
        String prices = rig.topic(rig.a, "prices", 1, "cleanup.policy=compact");
        String letters = rig.topic(rig.a, "letters", 1);
        rig.send(rig.a, prices, "1");
        Rig.App app = command(".topics=~prices,~letters", ".sync-groups=~.*");
        Moves.catchUp(app);
        Consumer<byte[], byte[]> reader = rig.closeLater(rig.consumer(rig.a, Map.of("group.id", rig.name("dlt"))));
        reader.subscribe(List.of(letters));
        await().pollInSameThread()
                .until(() -> reader.poll(Duration.ofMillis(50)).isEmpty()
                        && !reader.assignment().isEmpty());
        assertThat(status(app))
                .extracting(MoveStatus::verdict, status -> status.groups().size())
                .containsExactly(Verdict.OK, 1);

        Stream.of(rig.a, rig.b).forEach(cluster -> rig.send(cluster, prices, "2"));
        MoveStatus split = status(app);
        assertThat(split.problems()).singleElement().asString().contains("compacted topic " + prices);
        assertThat(split.whereabouts().topics())
                .containsExactly(
                        new Whereabouts.Topic(letters, List.of(), Map.of()),
                        new Whereabouts.Topic(prices, List.of("primary", "secondary"), Map.of()));
    }

    private static ProducerRecord<byte[], byte[]> old(String topic, String value) {
        return new ProducerRecord<>(
                topic, 0, System.currentTimeMillis() - Duration.ofHours(1).toMillis(), null, Rig.bytes(value));
    }

    private Consumer<byte[], byte[]> join(LocalCluster cluster, String group) {
        Consumer<byte[], byte[]> consumer = rig.closeLater(rig.consumer(cluster, Map.of("group.id", rig.name(group))));
        consumer.subscribe(List.of(rig.name("orders")));
        await().pollInSameThread()
                .until(() -> !consumer.poll(Duration.ofMillis(50)).isEmpty());
        return consumer;
    }

    /** As the runner starts for a command. */
    private Rig.App command(String... settings) {
        Rig.App app = rig.start(Moving.and(settings, IDLE));
        app.context().getBean(ClusterWiring.class).retirements().learn();
        return app;
    }

    private static Retiring retiring(Rig.App app, String cluster, boolean dryRun) {
        return new Retiring(Moves.routes(app), Moves.clusters(app), cluster, "test", dryRun);
    }

    private static Retiring.Result retire(
            Rig.App app, Duration quiet, java.util.function.Consumer<Duration> meanwhile, String... left) {
        return retiring(app, "primary", false).retire(schemas(app), quiet, Set.of(left), meanwhile);
    }

    private static Schemas schemas(Rig.App app) {
        return app.context().getBean(Schemas.class);
    }

    private static MoveStatus status(Rig.App app) {
        return MoveStatus.withWhereabouts(
                Moves.routes(app), Moves.clusters(app), schemas(app), census -> Optional.empty());
    }

    private static List<Retirement> stored(Rig.App app) {
        ControlTopic topic = ControlTopic.of(Moves.clusters(app).secondary());
        topic.refreshOrFail();
        return Retirements.in(topic);
    }
}
