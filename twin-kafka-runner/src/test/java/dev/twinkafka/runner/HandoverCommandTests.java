package dev.twinkafka.runner;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.twinkafka.test.LocalCluster;
import dev.twinkafka.test.TwinClusters;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.json.JsonMapper;

/** Hands over a consumer of librdkafka, through Confluent's Python client, while its topic is being written. */
@Tag("slow")
class HandoverCommandTests {

    private static final Path PYTHON = Path.of(
            System.getenv()
                    .getOrDefault(
                            "TWIN_KAFKA_PEERS",
                            System.getenv().getOrDefault("HOME", System.getProperty("user.home"))
                                    + "/.cache/twin-kafka/schema-peers"),
            "python/bin/python");

    /** It prints each value, and commits as the library does by default. */
    private static final String CONSUMER = """
            import signal, sys
            from confluent_kafka import Consumer
            stop = []
            signal.signal(signal.SIGTERM, lambda *_: stop.append(True))
            consumer = Consumer({"bootstrap.servers": sys.argv[1], "group.id": "handed.mail", "auto.offset.reset": "earliest"})
            consumer.subscribe(["handed.orders"])
            while not stop:
                record = consumer.poll(0.1)
                if record is not None and not record.error():
                    print(record.value().decode(), flush=True)
            consumer.close()
            """;

    private final TwinClusters clusters = TwinClusters.shared();
    private final List<Process> consumers = new ArrayList<>();
    private final ScheduledExecutorService writer = Executors.newSingleThreadScheduledExecutor();
    private final AtomicInteger sent = new AtomicInteger();

    @TempDir
    Path folder;

    @AfterEach
    void stopAll() {
        writer.shutdownNow();
        consumers.forEach(Process::destroyForcibly);
    }

    @Test
    void consumerGoesThereAndBackWithEachRecordOnce() throws Exception {
        assumeTrue(Files.exists(PYTHON), "Confluent's Python client is not installed. Run .ci/install-schema-peers.");
        clusters.primary().createTopic("handed.orders", 2);
        Runner.configure(folder, clusters, """
                twin-kafka:
                  group-prefix: handed-routes
                  routes:
                    out: {topics: handed.orders, sync-groups: handed.mail}
                    back: {from: secondary, topics: handed.orders, sync-groups: handed.mail}
                """);
        writer.scheduleWithFixedDelay(
                () -> clusters.primary()
                        .send(new ProducerRecord<>(
                                "handed.orders", sent.get() % 2, "k", Integer.toString(sent.getAndIncrement()))),
                0,
                50,
                TimeUnit.MILLISECONDS);
        try (Runner routes = new Runner(folder)) {
            Process consumer = consumeOn(clusters.primary());
            await().atMost(Duration.ofMinutes(1))
                    .until(() -> routes.log().contains("Route out is running")
                            && routes.log().contains("Route back is running"));
            handOver(consumer, "secondary");
            consumer = consumeOn(clusters.secondary());

            Runner.Result again = Runner.run(folder, "handover", "handed.mail", "--to", "secondary", "--json");
            assertThat(again.exitCode()).as(again.toString()).isZero();
            assertThat(JsonMapper.shared().readTree(again.out()).path("outcome").asString())
                    .isEqualTo("ALREADY_THERE");

            handOver(consumer, "primary");
            consumeOn(clusters.primary());
            writer.shutdown();
            assertThat(writer.awaitTermination(1, TimeUnit.MINUTES)).isTrue();
            await().atMost(Duration.ofMinutes(1))
                    .untilAsserted(() ->
                            assertThat(received()).containsExactlyInAnyOrderElementsOf(Runner.numbers(0, sent.get())));
            assertThat(received().stream().filter(number -> number % 2 == 0).toList())
                    .isSorted();
        }
    }

    /** The command is started first, and waits for the consumer. */
    private void handOver(Process consumer, String to) throws Exception {
        try (Runner command = new Runner(folder, "handover", "handed.mail", "--to", to, "--wait", "2m")) {
            await().atMost(Duration.ofMinutes(1))
                    .untilAsserted(
                            () -> assertThat(command.log() + command.errors()).contains("Waiting.", "rdkafka"));
            consumer.destroy();
            Runner.Result result = command.result();
            assertThat(result.exitCode()).as(result.toString()).isZero();
            assertThat(result.out()).contains("Start it there");
        }
    }

    private Process consumeOn(LocalCluster cluster) throws IOException {
        int before = received().size();
        Process consumer = new ProcessBuilder(PYTHON.toString(), "-c", CONSUMER, cluster.bootstrapServers())
                .redirectOutput(ProcessBuilder.Redirect.appendTo(
                        folder.resolve("received").toFile()))
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        consumers.add(consumer);
        await().atMost(Duration.ofMinutes(1)).until(() -> received().size() >= before + 20);
        return consumer;
    }

    private List<Integer> received() throws IOException {
        Path file = folder.resolve("received");
        return Files.exists(file)
                ? Files.readAllLines(file).stream().map(Integer::valueOf).toList()
                : List.of();
    }
}
