package dev.twinkafka.switchover;

import static dev.twinkafka.switchover.Moving.ROUTES;
import static dev.twinkafka.switchover.Moving.awaitPossible;
import static dev.twinkafka.switchover.Moving.awaitRefusal;
import static dev.twinkafka.switchover.Moving.member;
import static dev.twinkafka.switchover.Moving.move;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import dev.twinkafka.bridge.OldBroker;
import dev.twinkafka.bridge.Rig;
import dev.twinkafka.internal.operations.CatchUp;
import dev.twinkafka.internal.operations.MoveStatus;
import dev.twinkafka.internal.operations.Plan;
import dev.twinkafka.internal.operations.Remnant;
import dev.twinkafka.internal.operations.Retiring;
import dev.twinkafka.internal.operations.Verdict;
import dev.twinkafka.internal.operations.Verification;
import dev.twinkafka.internal.operations.move.HandoverRequest;
import dev.twinkafka.internal.operations.move.HandoverResult;
import dev.twinkafka.internal.operations.move.Rehearsal;
import dev.twinkafka.internal.schema.Schemas;
import dev.twinkafka.mirror.Moves;
import dev.twinkafka.switchover.Moving.Billing;
import dev.twinkafka.test.LocalCluster;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.producer.Producer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.ResourceLock;
import org.springframework.kafka.core.KafkaTemplate;

/** Moves from clusters that are not the shared one's single broker of today. */
@Tag("slow")
@ResourceLock(Moving.ALSO_HEAVY)
class OtherBrokersTests {

    @RegisterExtension
    final Rig rig = new Rig();

    private final String orders = rig.name("orders");

    /** A client without the starter writes all the while: first to the old cluster, and at last to the new one. */
    @Test
    @SuppressWarnings("unchecked")
    void oldClusterIsCopiedLeftAndRetired() throws IOException {
        // A retirement stops every route of a cluster, so the new one is not shared either.
        LocalCluster fresh = rig.closeLater(LocalCluster.builder().start());
        OldBroker old = rig.closeLater(new OldBroker());
        old.createTopic(orders, 2);
        old.send(orders, 0, Rig.numbers(0, 300));
        old.createTopic("mm2-offset-syncs.new.internal", 1);
        old.send("mm2-offset-syncs.new.internal", 0, List.of("left by MirrorMaker"));
        String mail = rig.name("mail");
        List<String> mailed = new ArrayList<>(read(old.bootstrapServers(), mail, 100));
        String[] addresses = {
            "spring.kafka.bootstrap-servers=" + old.bootstrapServers(),
            "secondary.kafka.bootstrap-servers=" + fresh.bootstrapServers()
        };
        String[] settings = Moving.and(Moving.and(ROUTES, addresses), ".topic-settings=all");

        Rig.App command = rig.start(Moving.and(
                addresses,
                ".topics=~orders",
                ".sync-groups=~.*",
                ".topic-settings=all",
                "twin-kafka.auto-startup=false"));
        Plan plan = Moves.plan(command);
        assertThat(plan.topics())
                .as("%s", plan)
                .extracting(Plan.Row::topic, Plan.Row::lag)
                .containsExactly(tuple(orders, 300L));
        assertThat(plan.blocked()).isEmpty();
        CatchUp.Result caughtUp = Moves.catchUp(command);
        assertThat(caughtUp.verdict()).as("%s", caughtUp).isEqualTo(Verdict.OK);
        assertThat(rig.committed(fresh, mail, orders, 0)).isEqualTo(100);
        command.close();

        Rig.App routes = rig.start(settings);
        Rig.App shop = member(rig, List.of(Billing.class), Moving.and(addresses, "billing=false"));
        Billing billing = shop.context().getBean(Billing.class);
        KafkaTemplate<String, String> template = shop.context().getBean("kafkaTemplate", KafkaTemplate.class);
        billing.slowFrom = 10;
        Moving.container(shop, "billing").start();
        AtomicInteger next = new AtomicInteger(300);
        Producer<byte[], byte[]> outsider = rig.producer(fresh, Map.of("bootstrap.servers", old.bootstrapServers()));
        ScheduledExecutorService writer = Executors.newSingleThreadScheduledExecutor();
        rig.closeLater(writer::shutdownNow);
        writer.scheduleWithFixedDelay(
                () -> outsider.send(Rig.record(orders, next.get() % 2, "k", "" + next.getAndIncrement())),
                0,
                100,
                TimeUnit.MILLISECONDS);

        for (String to : List.of("secondary", "primary", "secondary")) {
            move(shop, to);
            Rig.get(template.send(orders, 0, "k", "" + next.getAndIncrement()));
        }
        billing.slowFrom = Integer.MAX_VALUE;
        mailed.addAll(read(old.bootstrapServers(), mail, 100));
        HandoverResult handed = new HandoverRequest(mail, "secondary", false, false, Duration.ofMinutes(1))
                .run(Moves.clusters(routes), Moves.routes(routes), waiting -> {});
        assertThat(handed.outcome()).as("%s", handed).isEqualTo(HandoverResult.Outcome.HANDED_OVER);
        assertThat(retire(routes, Duration.ofSeconds(5)).inUseBy())
                .extracting(Remnant::kind)
                .contains(Remnant.Kind.WRITE);
        writer.shutdown();
        await().until(writer::isTerminated);
        outsider.close();

        List<String> all = Rig.numbers(0, next.get());
        mailed.addAll(read(fresh.bootstrapServers(), mail, all.size() - mailed.size()));
        assertThat(mailed).containsExactlyInAnyOrderElementsOf(all);
        await().untilAsserted(() -> assertThat(billing.billed()).containsExactlyInAnyOrderElementsOf(all));
        await().untilAsserted(() -> {
            MoveStatus status = MoveStatus.withWhereabouts(
                    Moves.routes(routes),
                    Moves.clusters(routes),
                    routes.context().getBean(Schemas.class),
                    census -> Rehearsal.of(Moves.clusters(routes), Moves.routes(routes), false, census));
            assertThat(status.verdict()).as("%s", status).isEqualTo(Verdict.OK);
            assertThat(status.whereabouts().unknown()).isEmpty();
        });
        Verification verified = Verification.of(Moves.routes(routes), Moves.clusters(routes), null);
        assertThat(verified.verdict()).as("%s", verified).isEqualTo(Verdict.OK);
        assertThat(old.values(orders)).containsExactlyInAnyOrderElementsOf(all);

        Retiring.Result retired = retire(routes, Duration.ZERO);
        assertThat(retired.outcome()).as("%s", retired).isEqualTo(Retiring.Outcome.RETIRED);
        old.close();
        Rig.get(template.send(orders, "last"));
        await().until(() ->
                billing.billed.contains("last") && Moving.health(shop).equals("UP"));
    }

    /** A real broker stands in, so this shows the names and the codec that are used, and not that Azure takes them. */
    @Test
    @SuppressWarnings("unchecked")
    void moveToEventHubsUsesItsNamesAndLeavesTheApplicationsCodecBehind() {
        rig.topic(rig.a, "orders", 1);
        rig.topic(rig.b, "orders", 1);
        Stream.of("control", "control-heartbeats")
                .forEach(topic -> rig.topic(rig.b, topic, 1, "cleanup.policy=compact"));
        String[] hubs = {"secondary.kafka.cluster.vendor=event-hubs", "twin-kafka.control-topic=__~control"};
        rig.start(Moving.and(ROUTES, hubs));
        Rig.App shop =
                member(rig, List.of(Billing.class), Moving.and(hubs, "spring.kafka.producer.compression-type=zstd"));
        Rig.App wrong = member(rig, List.of(), Moving.and(hubs, "secondary.kafka.producer.compression-type=lz4"));
        KafkaTemplate<String, String> template = shop.context().getBean("kafkaTemplate", KafkaTemplate.class);

        awaitRefusal(shop, "secondary", "takes no records with compression.type=lz4");
        wrong.close();
        move(shop, "secondary");

        String value = "x".repeat(10_000);
        Rig.get(template.send(orders, value));
        assertThat(template.metrics()).anySatisfy((name, metric) -> {
            assertThat(name.name()).isEqualTo("batch-size-max");
            assertThat((Double) metric.metricValue()).isGreaterThan(value.length());
        });
        assertThat(rig.partitions(rig.b, "__" + rig.name("control"))).isZero();
        assertThat(rig.partitions(rig.a, rig.name("control"))).isZero();
    }

    private static Retiring.Result retire(Rig.App routes, Duration quiet) {
        return new Retiring(Moves.routes(routes), Moves.clusters(routes), "primary", "test", false)
                .retire(routes.context().getBean(Schemas.class), quiet, Set.of(), left -> {});
    }

    /** As a member of the group, which then commits and leaves. */
    private List<String> read(String address, String group, int count) {
        List<String> values = new ArrayList<>();
        try (Consumer<byte[], byte[]> consumer =
                rig.consumer(rig.a, Map.of("bootstrap.servers", address, "group.id", group, "max.poll.records", 1))) {
            consumer.subscribe(List.of(orders));
            await().pollInSameThread().pollInterval(Duration.ofMillis(1)).until(() -> {
                consumer.poll(Duration.ofMillis(50)).forEach(record -> values.add(Rig.text(record.value())));
                return values.size() == count;
            });
            consumer.commitSync();
        }
        return values;
    }

    @Test
    @SuppressWarnings("unchecked")
    void moveWaitsForWhatALeaderAloneHasAcknowledged() {
        LocalCluster pair = rig.closeLater(LocalCluster.builder().brokers(2).start());
        Rig.get(pair.admin()
                .createTopics(List.of(
                        new NewTopic(orders, Map.of(0, List.of(0, 1))).configs(Map.of("min.insync.replicas", "2"))))
                .all());
        String address = "spring.kafka.bootstrap-servers=" + pair.bootstrapServers();
        rig.start(Moving.and(ROUTES, address));
        Rig.App shop = member(rig, List.of(Billing.class), address, "spring.kafka.producer.acks=1");
        KafkaTemplate<String, String> template = shop.context().getBean("kafkaTemplate", KafkaTemplate.class);
        awaitPossible(shop, "secondary");
        // With too few replicas in sync, the high watermark stands still as it does for one that lags.
        pair.stopBroker(1);
        Rig.numbers(0, 10).forEach(order -> Rig.get(template.send(orders, order)));

        awaitRefusal(shop, "secondary", "10 offsets behind in " + orders + "-0");

        pair.startBroker(1);
        move(shop, "secondary");
        Rig.get(template.send(orders, "10"));
        assertThat(rig.awaitValues(rig.b, orders, 11)).isEqualTo(Rig.numbers(0, 11));
    }
}
