package dev.twinkafka.runner;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.twinkafka.test.TwinClusters;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Exit 0 comes only from a complete answer, and in a small heap. */
@Tag("slow")
class ExitCodeTests {

    private final TwinClusters clusters = TwinClusters.shared();

    @TempDir
    Path folder;

    @Test
    void openTransactionFailsBothCommandsByName() throws Exception {
        declare("open", "");
        Runner.fill(clusters.primary(), "open", 1, 0, 100);
        try (Producer<byte[], byte[]> producer =
                producer(Map.of("transactional.id", "forgotten", "transaction.timeout.ms", 300_000))) {
            producer.initTransactions();
            producer.beginTransaction();
            producer.send(new ProducerRecord<>("open", new byte[1])).get();
            Runner.fill(clusters.primary(), "open", 1, 101, 1000);

            try (Runner copy = new Runner(folder, "--until-caught-up");
                    Runner verify = new Runner(folder, "verify")) {
                for (Runner.Result result : List.of(copy.result(), verify.result())) {
                    assertThat(result.out()).contains("open-0 has an open transaction from offset 100", "'forgotten'");
                    assertThat(result.exitCode()).isEqualTo(3);
                }
            }
        }
    }

    @Test
    void stuckGroupAndAnotherTargetAreExitOne() throws Exception {
        declare("stuck", "sync-groups: reader, misspelt");
        clusters.secondary().createTopic("stuck", 1);
        Runner.fill(clusters.secondary(), "stuck", 1, 0, 1);
        Runner.fill(clusters.primary(), "stuck", 1, 0, 650);
        Runner.consume(clusters.primary(), "reader", "stuck", 650);

        Runner.Result copy = Runner.run(folder, "--until-caught-up", "--secondary.kafka.cluster.identity=b");
        assertThat(copy.out()).contains("the group 'reader' is not ready", "'misspelt', which matches no group");
        assertThat(copy.exitCode()).isOne();

        for (String command : List.of("plan", "--until-caught-up")) {
            Runner.Result elsewhere = Runner.run(folder, command, "--secondary.kafka.cluster.identity=c");
            assertThat(elsewhere.out()).contains("holds the position of a copy to another cluster");
            assertThat(elsewhere.exitCode()).isOne();
        }
    }

    @Test
    void recordsThatCompressWellAreCopiedSyncedAndVerified() throws Exception {
        declare("zeros", "sync-groups: zeros-.*");
        try (Producer<byte[], byte[]> producer = producer(Map.of("compression.type", "zstd", "batch.size", 500_000))) {
            byte[] zeros = new byte[900_000];
            IntStream.range(0, 600).forEach(i -> producer.send(new ProducerRecord<>("zeros", zeros)));
            producer.send(new ProducerRecord<>("zeros", new byte[10_000_000]));
            ProducerRecord<byte[], byte[]> manyHeaders = new ProducerRecord<>("zeros", new byte[1]);
            IntStream.range(0, 10_000).forEach(i -> manyHeaders.headers().add("h" + i, new byte[1]));
            producer.send(manyHeaders);
        }
        Runner.fill(clusters.primary(), "zeros", 1, 0, 110_000);
        for (int group = 0; group < 60; group++) {
            clusters.primary()
                    .admin()
                    .alterConsumerGroupOffsets(
                            "zeros-" + group,
                            Map.of(new TopicPartition("zeros", 0), new OffsetAndMetadata(602 + group)))
                    .all()
                    .get();
        }

        Runner.Result copy = Runner.run(folder, "--until-caught-up");
        Runner.Result verify = Runner.run(folder, "verify");

        assertThat(List.of(copy.exitCode(), copy.err(), verify.exitCode(), verify.err()))
                .as(copy.out() + verify.out())
                .containsExactly(0, "", 0, "");
        assertThat(copy.out()).containsPattern("zeros-59 +zeros +0 +661 +661 +yes");
        assertThat(verify.out()).containsPattern("110,602 +0 +0 +0");
    }

    @Test
    void recordPastTheLimitOrTheHeapBlocksItsPartitionByName() throws Exception {
        clusters.primary().createTopic("bombs", 3);
        Runner.configure(
                folder, clusters, "twin-kafka.routes.bombs: {topics: bombs, max-record-size: 5MB, on-failure: skip}");
        Runner.fill(clusters.primary(), "bombs", 3, 0, 9);
        try (Producer<byte[], byte[]> producer = producer(
                Map.of("compression.type", "zstd", "max.request.size", 300_000_000, "buffer.memory", 300_000_000))) {
            producer.send(new ProducerRecord<>("bombs", 0, null, new byte[6_000_000]))
                    .get();
            producer.send(new ProducerRecord<>("bombs", 1, null, new byte[200_000_000]))
                    .get();
        }
        Runner.fill(clusters.primary(), "bombs", 3, 9, 18);

        try (Runner runner = new Runner(folder)) {
            await().atMost(Duration.ofMinutes(1))
                    .untilAsserted(() -> assertThat(runner.get("/actuator/bridges/bombs"))
                            .contains(
                                    "BLOCKED",
                                    "bombs-0@3 has 6000000 bytes",
                                    "bombs-1@3 is too large for the heap",
                                    "\"copied\":12,",
                                    "\"skipped\":0"));
        }
        Runner.Result verify = Runner.run(folder, "verify");
        assertThat(verify.out()).contains("bombs-0@3 has 6000000 bytes");
        assertThat(verify.exitCode()).isEqualTo(3);
    }

    private void declare(String topic, String more) throws IOException {
        clusters.primary().createTopic(topic, 1);
        Runner.configure(folder, clusters, "twin-kafka.routes." + topic + ":\n  topics: " + topic + "\n  " + more);
    }

    private Producer<byte[], byte[]> producer(Map<String, Object> extra) {
        Map<String, Object> settings = new HashMap<>(
                Map.of("bootstrap.servers", clusters.primary().bootstrapServers(), "max.request.size", 20_000_000));
        settings.putAll(extra);
        return new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer());
    }
}
