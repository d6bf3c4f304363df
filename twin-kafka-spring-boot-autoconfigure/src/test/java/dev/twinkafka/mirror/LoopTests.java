package dev.twinkafka.mirror;

import static dev.twinkafka.bridge.Rig.values;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.twinkafka.bridge.Rig;
import dev.twinkafka.bridge.RouteStatus;
import dev.twinkafka.test.LocalCluster;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Headers;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Execution(ExecutionMode.CONCURRENT)
class LoopTests {

    @RegisterExtension
    final Rig rig = new Rig();

    @ParameterizedTest
    @ValueSource(strings = {"at-least-once", "exactly-once"})
    void sameNamesBothWaysInOneApplication(String delivery) {
        String topic = rig.topic(rig.a, "t", 1);
        rig.send(rig.a, topic, "from a");
        rig.send(rig.b, rig.topic(rig.b, "t", 1), "from b");

        Rig.App app = rig.start(
                ".topics=~t",
                ".delivery=" + delivery,
                "twin-kafka.routes.back.from=secondary",
                "twin-kafka.routes.back.topics=~t",
                "twin-kafka.routes.back.delivery=" + delivery);

        await().until(() -> app.bridges().statuses().stream()
                .allMatch(status -> status.counts().looped() == 1));
        assertThat(values(rig.read(rig.a, topic))).containsExactly("from a", "from b");
        assertThat(values(rig.read(rig.b, topic))).containsExactly("from b", "from a");

        Headers inherited = rig.read(rig.b, topic).get(1).headers();
        rig.send(
                rig.b,
                List.of(
                        new ProducerRecord<>(topic, 0, Rig.bytes("kfrom a"), Rig.bytes("reply"), inherited),
                        Rig.record(topic, 0, "k", "damaged", "twin.provenance", "\u0001" + "x".repeat(41)),
                        Rig.record(topic, 0, "k", "foreign", "twin.provenance", null)));
        assertThat(rig.awaitValues(rig.a, topic, 5)).endsWith("reply", "damaged", "foreign");
        app.awaitStatus(status -> status.counts().looped() == 4);
    }

    @Test
    void prefixedNamesBetweenTwoApplicationsThatEachCallTheirOwnSitePrimary() {
        String topic = rig.topic(rig.a, "t", 1);
        rig.send(rig.a, topic, "from a");
        rig.send(rig.b, rig.topic(rig.b, "t", 1), "from b");

        List<Rig.App> apps =
                List.of(mirror(rig.a, rig.b, "{source}.{topic}"), mirror(rig.b, rig.a, "{source}.{topic}"));

        apps.forEach(app -> app.awaitStatus(status -> status.counts().looped() == 1));
        assertThat(values(rig.read(rig.b, "primary." + topic))).containsExactly("from a");
        assertThat(values(rig.read(rig.a, "primary." + topic))).containsExactly("from b");
        assertThat(rig.partitions(rig.a, "primary.primary." + topic)
                        + rig.partitions(rig.b, "primary.primary." + topic))
                .isZero();
    }

    @Test
    void ringOfThree() {
        List<LocalCluster> ring =
                List.of(rig.a, rig.b, rig.closeLater(LocalCluster.builder().start()));
        IntStream.range(0, 3).forEach(i -> rig.send(ring.get(i), rig.topic(ring.get(i), "t", 1), "from " + i));

        List<Rig.App> apps = IntStream.range(0, 3)
                .mapToObj(i -> mirror(ring.get(i), ring.get((i + 1) % 3), "{topic}"))
                .toList();

        apps.forEach(app -> app.awaitStatus(
                status -> status.counts().looped() == 1 && status.counts().copied() == 2));
        ring.forEach(cluster -> assertThat(values(rig.read(cluster, rig.name("t"))))
                .containsExactlyInAnyOrder("from 0", "from 1", "from 2"));
    }

    @Test
    void twoSidesWithOneIdentityWaitUntilTheyAreNamed() {
        LocalCluster twin = rig.closeLater(
                LocalCluster.builder().clusterId(rig.a.clusterId()).start());
        String topic = rig.topic(rig.a, "t", 1);
        rig.send(rig.a, topic, "once");

        try (Rig.App app = mirror(rig.a, twin, "{topic}")) {
            assertThat(app.awaitState(RouteStatus.State.BLOCKED).problems().get(0))
                    .contains("secondary.kafka.cluster.identity");
        }
        assertThat(rig.partitions(twin, topic)).isZero();
        rig.start(
                ".topics=~t",
                "secondary.kafka.bootstrap-servers=" + twin.bootstrapServers(),
                "secondary.kafka.cluster.identity=cloud");

        assertThat(rig.awaitValues(twin, topic, 1)).containsExactly("once");
    }

    @Test
    void oneClusterUnderTwoIdentitiesNeverFeedsItself() {
        String topic = rig.topic(rig.a, "t", 1);
        rig.send(rig.a, topic, "once");

        Rig.App app = rig.start(
                ".topic-pattern=~.*",
                ".target-topic={topic}.copy",
                "twin-kafka.routes.self.topics=~t",
                "secondary.kafka.bootstrap-servers=" + rig.a.bootstrapServers(),
                "secondary.kafka.cluster.identity=other");

        assertThat(app.awaitStatus(status -> status.counts().looped() == 1)
                        .counts()
                        .copied())
                .isEqualTo(1);
        assertThat(app.bridges().status("self").problems())
                .singleElement()
                .asString()
                .contains("is its own target");
        assertThat(values(rig.read(rig.a, topic))).containsExactly("once");
    }

    private Rig.App mirror(LocalCluster from, LocalCluster to, String naming) {
        return rig.start(
                ".topic-pattern=.*~t",
                ".target-topic=" + naming,
                "spring.kafka.bootstrap-servers=" + from.bootstrapServers(),
                "secondary.kafka.bootstrap-servers=" + to.bootstrapServers());
    }
}
