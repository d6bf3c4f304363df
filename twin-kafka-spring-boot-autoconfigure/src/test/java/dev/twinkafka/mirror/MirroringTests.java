package dev.twinkafka.mirror;

import static dev.twinkafka.bridge.Rig.numbers;
import static dev.twinkafka.bridge.Rig.values;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.twinkafka.bridge.Rig;
import dev.twinkafka.internal.cluster.admin.AdminCalls;
import dev.twinkafka.internal.runtime.BridgeEngine;
import dev.twinkafka.test.LocalCluster;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Execution(ExecutionMode.CONCURRENT)
class MirroringTests {

    @RegisterExtension
    final Rig rig = new Rig();

    @Test
    void targetTakesItsSourcesShapeAndFollowsItEvenAcrossARestart() {
        String topic = rig.topic(
                rig.a,
                "in",
                3,
                "cleanup.policy=compact",
                "retention.ms=123456789",
                "max.message.bytes=2000000",
                "leader.replication.throttled.replicas=*");
        String chosen = rig.topic(rig.a, "chosen", 2, "retention.ms=5000000");
        rig.topic(rig.b, "chosen", 1, "retention.ms=9000000");
        try (Rig.App app = rig.start(".topic-pattern=~.*")) {
            assertThat(app.awaitStatus(status -> !status.notices().isEmpty()).notices())
                    .singleElement()
                    .asString()
                    .contains(chosen, "1 partitions, not 2", "retention.ms=9000000, not 5000000");
            await().until(() -> String.valueOf(
                            new AdminCalls(rig.a.admin()).groups().committed(rig.group()))
                    .contains(topic + ":p:"));
        }
        assertThat(rig.partitions(rig.b, topic)).isEqualTo(3);
        assertThat(Stream.of(
                                "cleanup.policy",
                                "retention.ms",
                                "max.message.bytes",
                                "leader.replication.throttled.replicas")
                        .map(key -> rig.setting(rig.b, topic, key)))
                .containsExactly("compact", "123456789", "2000000", "");

        grow(topic, 4);
        rig.configure(rig.a, topic, "retention.ms", "222222222");
        rig.configure(rig.a, chosen, "retention.ms", "6000000");
        rig.start(".topic-pattern=~.*", "spring.kafka.consumer.properties.metadata.max.age.ms=500");
        await().until(() ->
                "222222222".equals(rig.setting(rig.b, topic, "retention.ms")) && rig.partitions(rig.b, topic) == 4);
        grow(topic, 6);
        rig.send(rig.a, topic, 5, numbers(0, 10));

        assertThat(rig.awaitRecords(rig.b, topic, 10))
                .extracting(ConsumerRecord::partition)
                .containsOnly(5);
        assertThat(rig.setting(rig.b, chosen, "retention.ms")).isEqualTo("9000000");
        assertThat(rig.partitions(rig.b, chosen)).isEqualTo(1);
    }

    private void grow(String topic, int partitions) {
        Rig.get(rig.a
                .admin()
                .createPartitions(Map.of(topic, NewPartitions.increaseTo(partitions)))
                .all());
        await().until(() -> rig.partitions(rig.a, topic) == partitions);
    }

    @ParameterizedTest
    @ValueSource(strings = {"at-least-once", "exactly-once"})
    void recreatedTopicIsReadFromItsNewBeginning(String delivery) {
        String topic = rig.topic(rig.a, "in", 1);
        rig.send(rig.a, topic, 0, numbers(0, 5));
        try (Rig.App app = rig.start(".topics=~in", ".delivery=" + delivery)) {
            rig.awaitCommitted(topic, 0, 5);
            rig.recreate(rig.a, topic);
            rig.send(rig.a, topic, 0, numbers(5, 20));
            assertThat(rig.awaitValues(rig.b, topic, 20)).isEqualTo(numbers(0, 20));
            app.awaitStatus(status -> status.notices().toString().contains("deleted and made again"));
        }

        rig.recreate(rig.a, topic);
        rig.send(rig.a, topic, 0, numbers(20, 50));
        rig.start(".topics=~in", ".delivery=" + delivery);

        assertThat(rig.awaitValues(rig.b, topic, 50)).isEqualTo(numbers(0, 50));
    }

    @Test
    void targetOfADeletedSourceIsNotMadeAgainUntilItsSourceIs() {
        String topic = rig.topic(rig.a, "in", 2);
        Rig.App app = rig.start(".topic-pattern=~.*");
        await().until(() -> rig.partitions(rig.b, topic) == 2);
        Rig.get(rig.a.admin().deleteTopics(List.of(topic)).all());
        app.awaitStatus(status -> status.topics().isEmpty());
        Rig.get(rig.b.admin().deleteTopics(List.of(topic)).all());
        await().until(() -> rig.partitions(rig.b, topic) == 0);

        app.context().getBean(BridgeEngine.class).runLastRound("r");
        assertThat(rig.partitions(rig.b, topic)).isZero();

        rig.send(rig.a, rig.topic(rig.a, "in", 6), 5, List.of("again"));
        assertThat(rig.awaitRecords(rig.b, topic, 1).get(0).partition()).isEqualTo(5);
    }

    @Test
    void compactionAtTheSourceIsNoGap() {
        String topic = rig.topic(
                rig.a,
                "in",
                1,
                "cleanup.policy=compact",
                "segment.ms=1",
                "min.cleanable.dirty.ratio=0",
                "max.compaction.lag.ms=1");
        rig.send(rig.a, topic, "a", "a", "a", "b", "a");
        await().until(() -> {
            rig.send(rig.a, topic, "a");
            return rig.read(rig.a, topic).get(0).offset() == 3;
        });
        rig.commit(rig.a, rig.group(), topic, 0, 1);

        Rig.App app = rig.start(".topics=~in", ".on-gap=block");

        assertThat(app.awaitStatus(status -> status.counts().copied() >= 2 && status.lag() == 0)
                        .counts()
                        .missing())
                .isZero();
        assertThat(values(rig.read(rig.b, topic))).contains("b");
    }

    @Test
    @Tag("slow")
    void aThousandTopicsInOneRoute() {
        Rig own = new Rig(
                rig.closeLater(LocalCluster.builder().start()),
                rig.closeLater(LocalCluster.builder().start()));
        rig.closeLater(() -> own.afterEach(null));
        List<String> topics = numbers(0, 1000).stream().map(own::name).toList();
        Rig.get(own.a
                .admin()
                .createTopics(topics.stream()
                        .map(topic -> new NewTopic(topic, 1, (short) 1))
                        .toList())
                .all());
        Producer<byte[], byte[]> producer = own.producer(own.a, Map.of());
        await().ignoreExceptions()
                .until(() ->
                        new AdminCalls(own.a.admin()).describe(topics).found().size() == 1000);
        topics.forEach(topic -> producer.send(Rig.record(topic, 0, "k", topic)));
        producer.flush();

        Rig.App app = own.start(".topic-pattern=~.*");

        await().atMost(Duration.ofMinutes(3)).until(() -> app.status().counts().copied() == 1000);
        assertThat(new AdminCalls(own.b.admin())
                        .stableEnds(topics.stream()
                                .map(topic -> new TopicPartition(topic, 0))
                                .toList())
                        .all()
                        .values())
                .hasSize(1000)
                .containsOnly(1L);
    }
}
