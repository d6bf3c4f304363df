package dev.twinkafka.bridge;

import static dev.twinkafka.bridge.Rig.numbers;
import static dev.twinkafka.bridge.Rig.values;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.api.parallel.ResourceLock;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.kafka.autoconfigure.DefaultKafkaConsumerFactoryCustomizer;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.Environment;

/** A position has a meaning only for one source log and one target. */
@Execution(ExecutionMode.CONCURRENT)
class PositionTests {

    private final Troubled troubled = Troubled.get();

    @RegisterExtension
    final Rig rig = new Rig();

    @RegisterExtension
    final Rig fromTroubled = new Rig(troubled.cluster, rig.b);

    @ParameterizedTest
    @ValueSource(strings = {"at-least-once", "exactly-once"})
    @ResourceLock(Troubled.LOCK)
    void secondTargetIsBlockedUntilItAdoptsThePosition(String delivery) {
        String topic = rig.topic(rig.a, "in", 4);
        Rig.App first = rig.start(".topics=~in", ".delivery=" + delivery);
        first.awaitState(RouteStatus.State.RUNNING);
        rig.send(rig.a, topic, "first");
        rig.awaitCommitted(topic, 0, 1);

        Rig.App second = rig.start(
                ".topics=~in",
                ".target-topic=~other",
                ".delivery=" + delivery,
                "secondary.kafka.bootstrap-servers=" + troubled.cluster.bootstrapServers());
        RouteStatus blocked = second.awaitStatus(status -> status.state() != RouteStatus.State.STARTING);
        assertThat(blocked.state()).isEqualTo(RouteStatus.State.BLOCKED);
        assertThat(blocked.problems().get(0)).contains("twin-kafka.routes.r.group", "--to-current");
        assertThat(blocked.lag()).isEqualTo(-1);
        IntStream.range(0, 4).forEach(partition -> rig.send(rig.a, topic, partition, numbers(0, 25)));
        assertThat(rig.awaitValues(rig.b, topic, 101)).hasSize(101);
        assertThat(rig.partitions(troubled.cluster, rig.name("other"))).isZero();

        first.close();
        IntStream.range(0, 4)
                .forEach(partition -> rig.commit(
                        rig.a, rig.group(), topic, partition, rig.committed(rig.a, rig.group(), topic, partition)));
        rig.send(rig.a, topic, "adopted");
        assertThat(rig.awaitValues(troubled.cluster, rig.name("other"), 1)).containsExactly("adopted");
    }

    /** One power loss serves each delivery, running and stopped, with a log that grows past the position and one that does not. */
    @Test
    @ResourceLock(Troubled.LOCK)
    void truncatedSourceIsReadOnFromWhereItWasCut() throws IOException {
        Rig own = fromTroubled;
        Map<String, Integer> added =
                Map.of("alo20", 20, "alo5", 5, "eos20", 20, "eos5", 5, "alo10running", 10, "eos20running", 20);
        Map<String, Rig.App> apps = new HashMap<>();
        Function<String, Rig.App> start = name -> own.start(
                ".topics=~" + name,
                ".group=~" + name,
                ".delivery=" + (name.startsWith("eos") ? "exactly-once" : "at-least-once"));
        for (String name : added.keySet()) {
            own.topic(own.a, name, 1);
            own.send(own.a, own.name(name), 0, numbers(0, 90));
            own.send(own.a, own.name(name), 0, numbers(90, 100));
            apps.put(name, start.apply(name));
        }
        added.keySet()
                .forEach(name -> await().until(() -> own.committed(own.a, own.name(name), own.name(name), 0) == 100));
        apps.keySet().stream()
                .filter(name -> !name.endsWith("running"))
                .forEach(name -> apps.get(name).close());

        troubled.losePowerAndTruncate(90, added.keySet().stream().map(own::name).toArray(String[]::new));
        added.forEach((name, count) -> own.send(own.a, own.name(name), 0, numbers(1000, 1000 + count)));
        apps.replaceAll((name, app) -> name.endsWith("running") ? app : start.apply(name));

        added.forEach((name, count) -> {
            await().until(() -> own.committed(own.a, own.name(name), own.name(name), 0) == 90 + count
                    && values(own.read(own.b, own.name(name))).contains("" + (999 + count)));
            assertThat(values(own.read(own.b, own.name(name))))
                    .as(name)
                    .containsExactlyElementsOf(
                            Stream.concat(numbers(0, 100).stream(), numbers(1000, 1000 + count).stream())
                                    .toList());
            assertThat(apps.get(name).status().notices())
                    .singleElement()
                    .asString()
                    .contains("truncated", "100 to 90");
            assertThat(apps.get(name).verify(own.name(name)).intact()).as(name).isTrue();
        });
    }

    static class Switching {

        @Bean
        org.springframework.kafka.core.ABSwitchCluster cluster(Environment environment) {
            return new org.springframework.kafka.core.ABSwitchCluster(
                    environment.getProperty("spring.kafka.bootstrap-servers"), environment.getProperty("standby"));
        }

        @Bean
        DefaultKafkaConsumerFactoryCustomizer consumers(org.springframework.kafka.core.ABSwitchCluster cluster) {
            return factory -> factory.setBootstrapServersSupplier(cluster);
        }
    }

    @Test
    @ResourceLock(Troubled.LOCK)
    void anotherClusterBehindTheAddressBlocksAndChangesNothing() {
        String topic = rig.topic(rig.a, "in", 1);
        rig.topic(troubled.cluster, "in", 1);
        rig.send(rig.a, topic, 0, numbers(0, 10));
        Rig.App app =
                rig.start(List.of(Switching.class), ".topics=~in", "standby=" + troubled.cluster.bootstrapServers());
        rig.awaitCommitted(topic, 0, 10);
        org.springframework.kafka.core.ABSwitchCluster cluster =
                app.context().getBean(org.springframework.kafka.core.ABSwitchCluster.class);

        cluster.secondary();
        RouteStatus status = app.awaitStatus(
                found -> !found.problems().isEmpty() || !found.notices().isEmpty());
        assertThat(status.state()).isEqualTo(RouteStatus.State.BLOCKED);
        assertThat(status.problems().get(0)).contains(rig.a.clusterId(), troubled.cluster.clusterId());
        assertThat(rig.committed(rig.a, rig.group(), topic, 0)).isEqualTo(10);

        cluster.primary();
        rig.send(rig.a, topic, "10");
        rig.awaitCommitted(topic, 0, 11);
        assertThat(values(rig.read(rig.b, topic))).isEqualTo(numbers(0, 11));
        assertThat(rig.committed(troubled.cluster, rig.group(), topic, 0)).isEqualTo(-1);
    }

    @Test
    void deletedCheckpointAndDeadLetterTopicsComeBackInTheirOwnShape() {
        String topic = rig.topic(rig.a, "in", 1, "max.message.bytes=3000000");
        rig.send(rig.a, topic, "bad1", "good1");
        rig.start(
                List.of(FailureTests.Picky.class),
                ".topics=~in",
                ".handler=check",
                ".dlq-topic=~dlq",
                ".max-retries=0",
                ".delivery=exactly-once");
        rig.awaitCommitted(topic, 0, 2);
        String checkpoints = "twin.checkpoints." + rig.group();

        rig.delete(rig.a, rig.name("dlq"));
        rig.delete(rig.b, checkpoints);
        rig.send(rig.a, topic, "good2");
        await().until(() -> "compact".equals(rig.setting(rig.b, checkpoints, "cleanup.policy")));
        rig.send(rig.a, topic, "bad2");

        rig.awaitCommitted(topic, 0, 4);
        assertThat(values(rig.read(rig.b, topic))).containsExactly("good1", "good2");
        assertThat(values(rig.read(rig.a, rig.name("dlq")))).containsExactly("bad2");
        assertThat(rig.setting(rig.a, rig.name("dlq"), "max.message.bytes")).isEqualTo("3065536");
    }

    @Test
    void instanceThatHeldNoPartitionReadsARecreatedTopicFromItsBeginning() {
        String topic = rig.topic(rig.a, "in", 1);
        Rig.App first = rig.start(".topics=~in", ".start=latest");
        rig.awaitCommitted(topic, 0, 0);
        rig.start(".topics=~in", ".start=latest").awaitState(RouteStatus.State.RUNNING);
        first.bridges().pause("r");

        rig.recreate(rig.a, topic);
        rig.send(rig.a, topic, "new");
        first.close();

        assertThat(rig.awaitValues(rig.b, topic, 1)).containsExactly("new");
    }
}
