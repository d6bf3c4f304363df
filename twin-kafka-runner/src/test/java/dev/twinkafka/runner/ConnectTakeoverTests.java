package dev.twinkafka.runner;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.twinkafka.internal.cluster.admin.AdminCalls;
import dev.twinkafka.test.LocalCluster;
import dev.twinkafka.test.TwinClusters;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The runbook, from a real MirrorMaker 2 in distributed Kafka Connect. */
@Tag("slow")
class ConnectTakeoverTests {

    private static final String FILE = "--mm2.config=mirror";

    @AutoClose
    private final TwinClusters clusters = TwinClusters.start();

    private final LocalCluster a = clusters.primary();
    private final LocalCluster b = clusters.secondary();

    @TempDir
    Path folder;

    private Map<String, String> mirror(String type, String topics) {
        return Connect.mirror(type, a.bootstrapServers(), b.bootstrapServers(), topics);
    }

    @Test
    void eachRouteWaitsForItsOwnConnectorAndNotForTheWorkers() throws Exception {
        try (Connect connect = new Connect(folder, b.bootstrapServers(), "connect", Map.of())) {
            for (String topic : List.of("shop", "pay")) {
                a.createTopic(topic, 2);
                Runner.fill(a, topic, 2, 0, 1_000);
            }
            List<Integer> billed = new ArrayList<>(Runner.consume(a, "billing", "shop", 300));
            connect.create("shop", mirror("Source", "shop"));
            connect.create("pay", mirror("Source", "pay"));
            a.createTopic("quiet", 1);
            connect.create("quiet", mirror("Source", "quiet"));
            connect.create("groups", mirror("Checkpoint", "shop,pay"));
            b.awaitRecords("shop", 1_000, Duration.ofMinutes(1));
            b.awaitRecords("pay", 1_000, Duration.ofMinutes(1));
            Files.writeString(folder.resolve("mirror"), connect.connectors());

            try (Runner runner = new Runner(folder, FILE)) {
                // Both are idle, and have yet to store an offset.
                await().atMost(Duration.ofMinutes(1))
                        .untilAsserted(() -> assertThat(runner.log() + runner.errors())
                                .contains("'shop' is RUNNING", "'pay' is RUNNING"));
                connect.stop("groups");
                connect.delete("quiet");
                connect.stop("shop");
                Runner.fill(a, "shop", 2, 1_000, 1_500);
                Runner.fill(a, "pay", 2, 1_000, 1_500);
                b.awaitRecords("shop", 1_500, Duration.ofMinutes(1));
                b.awaitRecords("pay", 1_500);
                connect.delete("pay");
                Runner.fill(a, "pay", 2, 1_500, 2_000);
                b.awaitRecords("pay", 2_000, Duration.ofMinutes(1));
                runner.stop();
            }
            Files.writeString(folder.resolve("application.yaml"), run("convert", FILE));
            Runner.fill(a, "quiet", 1, 0, 10);
            run("--until-caught-up");

            assertThat(Runner.readAll(b, "shop")).containsExactlyInAnyOrderElementsOf(Runner.numbers(0, 1_500));
            assertThat(Runner.readAll(b, "pay")).containsExactlyInAnyOrderElementsOf(Runner.numbers(0, 2_000));
            assertThat(Runner.readAll(b, "quiet")).isEqualTo(Runner.numbers(0, 10));
            billed.addAll(Runner.consume(b, "billing", "shop", Integer.MAX_VALUE));
            assertThat(billed).containsExactlyInAnyOrderElementsOf(Runner.numbers(0, 1_500));
        }
    }

    @Test
    void exactlyOnceWorkerThatIsKilledInATransactionIsTakenOverByItsStrimziResource() throws Exception {
        try (Connect connect = new Connect(
                folder,
                b.bootstrapServers(),
                "mirrormaker2-cluster",
                Map.of("exactly.once.source.support", "enabled"))) {
            a.createTopic("shop", 2);
            Runner.fill(a, "shop", 2, 0, 1_000);
            String name = "old-%3Enew.MirrorSourceConnector";
            Map<String, String> config = mirror("Source", "shop");
            config.put("exactly.once.support", "required");
            config.put("consumer.isolation.level", "read_committed");
            connect.create(name, config);
            b.awaitRecords("shop", 1_000, Duration.ofMinutes(1));

            // From here on it commits nothing, so that the kill finds a transaction open.
            connect.stop(name);
            config.put("transaction.boundary", "interval");
            config.put("transaction.boundary.interval.ms", "600000");
            config.put("producer.override.transaction.timeout.ms", "10000");
            connect.create(name, config);
            Runner.fill(a, "shop", 2, 1_000, 1_500);
            long committed = end();
            connect.request("PUT", "/connectors/" + name + "/resume", "");
            await().atMost(Duration.ofMinutes(1)).until(() -> end() >= committed + 250);
        }
        Runner.fill(a, "shop", 2, 1_500, 2_000);
        Files.writeString(folder.resolve("mirror"), """
                apiVersion: kafka.strimzi.io/v1beta2
                kind: KafkaMirrorMaker2
                spec:
                  connectCluster: new
                  clusters:
                    - {alias: old, bootstrapServers: '%s'}
                    - {alias: new, bootstrapServers: '%s', config: {exactly.once.source.support: enabled}}
                  mirrors:
                    - sourceCluster: old
                      targetCluster: new
                      topicsPattern: shop
                      sourceConnector:
                        config:
                          replication.policy.class: org.apache.kafka.connect.mirror.IdentityReplicationPolicy
                          sync.topic.acls.enabled: false
                """.formatted(a.bootstrapServers(), b.bootstrapServers()));

        run("--until-caught-up", FILE);
        run("verify", FILE);

        assertThat(b.awaitRecords("shop", 2_000))
                .extracting(record -> Integer.valueOf(record.value()))
                .containsExactlyInAnyOrderElementsOf(Runner.numbers(0, 2_000));
    }

    private long end() {
        return new AdminCalls(b.admin()).end(new TopicPartition("shop", 0));
    }

    private String run(String... arguments) throws Exception {
        Runner.Result result = Runner.run(folder, arguments);
        assertThat(result.exitCode()).as(result.out() + result.err()).isZero();
        return result.out();
    }
}
