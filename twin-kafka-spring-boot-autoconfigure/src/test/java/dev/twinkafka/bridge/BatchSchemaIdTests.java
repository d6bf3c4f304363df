package dev.twinkafka.bridge;

import static org.assertj.core.api.Assertions.assertThat;

import dev.twinkafka.test.LocalRegistry;
import java.util.Map;
import org.apache.kafka.clients.producer.Producer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Isolated;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

@Isolated("It captures the log")
@ExtendWith(OutputCaptureExtension.class)
class BatchSchemaIdTests {

    @RegisterExtension
    final Rig rig = new Rig();

    @Test
    void idInTheMiddleOfAForwardedBatchIsNamedAsItIsForRecords(CapturedOutput log) {
        String topic = rig.topic(rig.a, "in", 1);
        BatchRouteTests.fill(rig, rig.a, topic, 0, 100);
        try (Producer<byte[], byte[]> producer =
                rig.producer(rig.a, Map.of("compression.type", "lz4", "linger.ms", 60_000))) {
            Rig.numbers(0, 50)
                    .forEach(number -> producer.send(
                            Rig.record(topic, 0, number, number.equals("25") ? "\0\0\0\0\7body" : number)));
        }

        rig.start(
                ".topics=~in",
                ".copy=batches",
                ".loop-prevention=false",
                "schema.registry.url="
                        + rig.closeLater(LocalRegistry.builder().start()).url(),
                "secondary.schema.registry.url="
                        + rig.closeLater(LocalRegistry.builder().start()).url());

        rig.awaitRecords(rig.b, topic, 150);
        assertThat(log)
                .containsOnlyOnce("records of " + topic + " that carry a schema id in their value")
                .contains("copy=records and twin-kafka.routes.r.schema.translate=value");
    }
}
