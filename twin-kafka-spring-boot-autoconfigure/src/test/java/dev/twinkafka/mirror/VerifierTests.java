package dev.twinkafka.mirror;

import static dev.twinkafka.bridge.Rig.numbers;
import static org.assertj.core.api.Assertions.assertThat;

import dev.twinkafka.bridge.Rig;
import dev.twinkafka.internal.cluster.admin.AdminCalls;
import dev.twinkafka.internal.cluster.admin.TopicInfo;
import dev.twinkafka.internal.operations.verify.Comparison;
import dev.twinkafka.internal.operations.verify.Verifier;
import dev.twinkafka.internal.provenance.Provenance;
import dev.twinkafka.internal.provenance.TopicLocation;
import dev.twinkafka.internal.runtime.BridgeEngine;
import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class VerifierTests {

    @RegisterExtension
    final Rig rig = new Rig();

    @ParameterizedTest
    @ValueSource(ints = {1, 3})
    void countsMissingRepeatedAndDifferingRecords(int targetPartitions) {
        String topic = rig.topic(rig.a, "in", 1);
        rig.topic(rig.b, "in", targetPartitions);
        rig.send(rig.a, topic, 0, numbers(0, 50));
        assertThat(copyAndCompare(topic)).isEqualTo(new Comparison(topic, topic, 50, 0, 0, 0, List.of()));

        rig.commit(rig.a, rig.group(), topic, 0, 46);
        assertThat(copyAndCompare(topic).repeated()).isEqualTo(4);

        rig.send(rig.a, topic, 0, numbers(50, 60));
        rig.commit(rig.a, rig.group(), topic, 0, 53);
        rig.send(rig.b, List.of(altered(topic, 50), Rig.record(topic, 0, "k", "someone else's")));
        assertThat(copyAndCompare(topic))
                .isEqualTo(new Comparison(
                        topic,
                        topic,
                        60,
                        2,
                        4,
                        1,
                        List.of(topic + "-0@50 differs", topic + "-0@51 is missing", topic + "-0@52 is missing")));
    }

    @Test
    void compactedTargetMustEndWithEachKeysLastValue() {
        String topic = rig.topic(rig.a, "in", 1, "cleanup.policy=compact");
        rig.send(
                rig.a,
                List.of(
                        Rig.record(topic, 0, "k1", "OLD"),
                        Rig.record(topic, 0, "k2", "X"),
                        Rig.record(topic, 0, "k1", "NEW"),
                        Rig.record(topic, 0, "k2", null)));
        rig.commit(rig.a, rig.group(), topic, 0, 2);
        assertThat(copyAndCompare(topic))
                .as("earlier records of a key need not be there")
                .isEqualTo(new Comparison(topic, topic, 4, 0, 0, 0, List.of()));

        rig.send(
                rig.b,
                rig.read(rig.a, topic).subList(0, 2).stream()
                        .map(original -> copy(original, original.value(), true))
                        .toList());

        assertThat(copyAndCompare(topic).examples())
                .containsExactlyInAnyOrder(
                        topic + "-0@2 is its key's last record, and the target's last is another",
                        topic + "-0@3 is its key's last record, and the target's last is another");
    }

    private ProducerRecord<byte[], byte[]> altered(String topic, int offset) {
        return copy(rig.read(rig.a, topic).get(offset), Rig.bytes("altered"), false);
    }

    private ProducerRecord<byte[], byte[]> copy(
            ConsumerRecord<byte[], byte[]> original, byte[] value, boolean replayed) {
        String topic = original.topic();
        ProducerRecord<byte[], byte[]> copy =
                new ProducerRecord<>(topic, 0, original.timestamp(), original.key(), value);
        copy.headers()
                .add(
                        Provenance.HEADER,
                        Provenance.write(
                                null,
                                describe(topic),
                                TopicLocation.of(rig.a.clusterId(), topic),
                                original,
                                Provenance.flags(replayed, 0),
                                TopicLocation.of(rig.b.clusterId(), topic),
                                original.key(),
                                original.value()));
        return copy;
    }

    private TopicInfo describe(String topic) {
        return new AdminCalls(rig.a.admin()).describe(List.of(topic)).found().get(topic);
    }

    private Comparison copyAndCompare(String topic) {
        try (Rig.App app = rig.start(".topics=~in")) {
            rig.awaitCommitted(topic, 0, rig.read(rig.a, topic).size());
            return app.verify(topic);
        }
    }

    @ParameterizedTest
    @CsvSource({
        ".target-key={topic},transforms",
        ".target-topic={header.to},choose their own",
        ".loop-prevention=false,do not say"
    })
    void saysWhichRoutesItCannotCompare(String setting, String reason) {
        Rig.App app = rig.start(".topics=~in", setting, "twin-kafka.auto-startup=false");

        assertThat(Verifier.obstacle(
                        app.context().getBean(BridgeEngine.class).routes().get(0)))
                .contains(reason);
    }
}
