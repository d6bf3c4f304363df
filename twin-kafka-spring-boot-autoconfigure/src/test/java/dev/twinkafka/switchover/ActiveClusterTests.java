package dev.twinkafka.switchover;

import static dev.twinkafka.switchover.Moving.ROUTES;
import static dev.twinkafka.switchover.Moving.health;
import static dev.twinkafka.switchover.Moving.member;
import static dev.twinkafka.switchover.Moving.move;
import static dev.twinkafka.switchover.Moving.switchover;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.twinkafka.bridge.Rig;
import dev.twinkafka.internal.switchover.protocol.MoveLog;
import dev.twinkafka.switchover.Moving.Billing;
import dev.twinkafka.test.LocalCluster;
import dev.twinkafka.test.TwinClusters;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.kafka.core.KafkaTemplate;

/** All instances agree on the active cluster, or say that they do not know it. */
class ActiveClusterTests {

    private static final String OWN_CONTROL_TOPIC = "twin-kafka.control-topic=__~control";

    @RegisterExtension
    final Rig rig = new Rig();

    private final String control = "__" + rig.name("control");

    private static void awaitActive(Rig.App app, String cluster) {
        assertThat(await().until(() -> switchover(app).status().activeCluster(), Objects::nonNull))
                .isEqualTo(cluster);
    }

    private void deleteOnBoth(Rig on, String... topics) {
        Stream.of(on.a, on.b)
                .map(cluster -> cluster.admin().deleteTopics(List.of(topics)).all())
                .toList()
                .forEach(Rig::get);
    }

    private void survivesDeletion(Rig on) {
        String orders = on.topic(on.a, "orders", 1);
        String topic = "__" + on.name("control");
        on.send(on.a, orders, 0, Rig.numbers(0, 20));
        on.start(ROUTES);
        Rig.App first = member(on, List.of(Billing.class), OWN_CONTROL_TOPIC);
        move(first, "secondary");

        deleteOnBoth(on, topic, topic + "-heartbeats");
        Rig.App second = member(on, List.of(Billing.class), OWN_CONTROL_TOPIC);

        awaitActive(second, "secondary");
        await().until(() -> Stream.of(on.a, on.b)
                .allMatch(cluster -> "compact".equals(on.setting(cluster, topic, "cleanup.policy"))));
        move(second, "primary");
        on.send(on.a, orders, "20");
        await().untilAsserted(() -> assertThat(
                        Stream.of(first, second).flatMap(app -> app.context().getBean(Billing.class).billed().stream()))
                .containsExactlyInAnyOrderElementsOf(Rig.numbers(0, 21)));
    }

    @Test
    void runningInstancePutsDeletedControlTopicsBackAndANewOneWaitsForThat() {
        survivesDeletion(rig);
    }

    @Test
    @Tag("slow")
    void withNoInstanceToPutTheRecordBackANewOneHoldsUntilItIsTold() {
        Rig.App first = member(rig, List.of(), OWN_CONTROL_TOPIC);
        awaitActive(first, "primary");
        assertThat(Rig.get(switchover(first).force("secondary")).outcome()).isEqualTo(Switchover.Outcome.MOVED);
        first.close();
        deleteOnBoth(rig, control);

        Rig.App second = member(rig, List.of(), OWN_CONTROL_TOPIC, "kafka.health.timeout=1s");

        await().until(() ->
                switchover(second).status().warnings().toString().contains("has no record, as after its deletion"));
        assertThat(Rig.get(switchover(second).force("secondary")).outcome()).isEqualTo(Switchover.Outcome.MOVED);
        awaitActive(second, "secondary");
    }

    @Test
    @Tag("slow")
    void memberThatJoinsOnTheOldClusterRaisesAnAlarmUntilItLeaves() {
        String orders = rig.topic(rig.a, "orders", 1);
        rig.start(ROUTES);
        Rig.App shop = member(rig, List.of(Billing.class));
        move(shop, "secondary");
        await().until(() -> health(shop).equals("UP"));

        try (Consumer<byte[], byte[]> stranger =
                rig.consumer(rig.a, Map.of("group.id", rig.name("billing"), "client.id", "legacy"))) {
            stranger.subscribe(List.of(orders));
            await().atMost(Duration.ofSeconds(30))
                    .until(() -> stranger.poll(Duration.ofMillis(50)).isEmpty()
                            && health(shop).equals("DOWN"));
            assertThat(switchover(shop).status().warnings().toString())
                    .contains("also has members on the primary cluster", "legacy at");
        }

        await().until(() -> health(shop).equals("UP"));
    }

    /** On clusters of their own, which make topics on first use and may be stopped. */
    @Nested
    @Tag("slow")
    class WithOutages {

        private final TwinClusters clusters = rig.closeLater(TwinClusters.start(
                LocalCluster.builder().property("auto.create.topics.enable", "true"),
                LocalCluster.builder()
                        .property("auto.create.topics.enable", "true")
                        .property("log.cleaner.enable", "false")));

        @RegisterExtension
        final Rig own = new Rig(clusters.primary(), clusters.secondary());

        @Test
        void controlTopicThatABrokerMakesAgainIsCompacted() {
            survivesDeletion(own);
        }

        @Test
        @SuppressWarnings("unchecked")
        void clusterThatReturnsAfterAForceIsToldAndAnInstanceThatIsCutOffFromBothHolds() {
            String orders = own.topic(own.a, "orders", 1);
            own.send(own.a, orders, 0, Rig.numbers(0, 20));
            Rig.App routes = own.start(ROUTES);
            Rig.App shop = member(own, List.of(Billing.class));
            Billing billing = shop.context().getBean(Billing.class);
            await().until(() -> own.committed(own.b, own.name("billing"), orders, 0) == 20);
            routes.close();
            own.send(own.a, orders, 0, Rig.numbers(20, 29));
            await().until(() -> own.committed(own.a, own.name("billing"), orders, 0) == 29);
            own.a.stop();
            assertThat(Rig.get(switchover(shop).force("secondary")).outcome()).isEqualTo(Switchover.Outcome.MOVED);
            own.send(own.b, orders, 0, Rig.numbers(29, 40));

            own.a.start();
            Rig.App halfBlind =
                    member(own, List.of(), "secondary.kafka.bootstrap-servers=127.0.0.1:" + LocalCluster.freePort());
            awaitActive(halfBlind, "secondary");
            assertThat(switchover(halfBlind).status().phase()).isEqualTo(Switchover.Phase.LEARNING);
            halfBlind.close();

            own.start(ROUTES);
            await().until(() -> billing.billed.size() == 49);
            move(shop, "primary");
            KafkaTemplate<String, String> template = shop.context().getBean("kafkaTemplate", KafkaTemplate.class);
            Rig.get(template.send(orders, "40"));
            await().until(() -> billing.billed.contains("40"));
            assertThat(billing.billed).hasSize(50);

            own.a.stop();
            own.b.stop();
            await().atMost(MoveLog.LEASE).until(() -> health(shop).equals("DOWN"));
            CompletableFuture<?> handedOver = CompletableFuture.runAsync(() -> template.send(orders, "41"));
            await().during(Duration.ofSeconds(1)).until(() -> !handedOver.isDone());
            own.a.start();
            await().until(() -> billing.billed.contains("41"));
        }

        @Test
        void instanceReadsALongControlTopicToItsEndAndAddsNoHeartbeatToIt() {
            String name = own.name("shop");
            own.b.createTopic("__twin-control", 1, Map.of("cleanup.policy", "compact"));
            Producer<byte[], byte[]> producer = own.producer(own.b, Map.of("batch.size", 500_000, "linger.ms", 50));
            long yesterday = System.currentTimeMillis() - TimeUnit.DAYS.toMillis(1);
            for (int beat = 0; beat < 600_000; beat++) {
                producer.send(new ProducerRecord<>(
                        "__twin-control",
                        0,
                        yesterday,
                        Rig.bytes("twin1 member " + name + " pod-" + beat % 50),
                        Rig.bytes(beat + " shop instance 0  NONE ")));
            }
            Rig.get(producer.send(Rig.record("__twin-control", 0, "twin1 active " + name + " 1 5", "here forced 5 ")));

            Rig.App shop = member(own, List.of(), "kafka.health.timeout=1s");

            awaitActive(shop, "secondary");
            await().until(() -> health(shop).equals("UP"));
            assertThat(own.awaitRecords(own.a, "__twin-control", 1))
                    .allMatch(record -> Rig.text(record.key()).startsWith("twin1 active"));
        }
    }
}
