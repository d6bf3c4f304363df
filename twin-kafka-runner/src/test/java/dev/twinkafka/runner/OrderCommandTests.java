package dev.twinkafka.runner;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.twinkafka.test.TwinClusters;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.CooperativeStickyAssignor;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class OrderCommandTests {

    private final TwinClusters clusters = TwinClusters.shared();
    private final Night night = new Night(clusters);

    @TempDir
    Path folder;

    @Test
    void ordersReachTwoInstancesAndOutlastARestart() throws Exception {
        Stream.of("cli.plain", "cli.once", "cli.letters").forEach(night::topicWithALargeRecord);
        night.sendLarge("cli.letters");
        Runner.configure(folder, clusters, """
                twin-kafka:
                  group-prefix: cli
                  routes:
                    plain: {topics: cli.plain}
                    once: {topics: cli.once, delivery: exactly-once}
                    letters: {topics: cli.letters, dlq-topic: cli.dlq}
                """);
        try (Runner one = new Runner(folder, "--twin-kafka.instance-id=one");
                Runner two = new Runner(folder, "--twin-kafka.instance-id=two")) {
            Stream.of("cli.plain", "cli.once", "cli.letters").forEach(group -> night.awaitMembers(group, 2));
            await().atMost(Duration.ofMinutes(1))
                    .untilAsserted(() -> assertThat(one.log() + two.log())
                            .contains("skip plain cli.plain-0@2", "skip once cli.once-0@2"));

            assertThat(command(0, "show", "plain", "cli.plain-0@2"))
                    .contains(Night.MARKUP)
                    .doesNotContain("\u001b");
            assertThat(command(1, "skip", "plain", "cli.plain-0@3")).contains("It is blocked at cli.plain-0@2");
            assertThat(command(0, "skip", "plain", "cli.plain-0@2")).contains("was left out", "one", "two");
            assertThat(night.copies("cli.plain", 4)).containsExactly("0", "1", "3", "4");
            assertThat(Stream.of(one.json("/actuator/bridges/plain"), two.json("/actuator/bridges/plain"))
                            .mapToInt(route -> route.at("/counts/skipped").asInt())
                            .sum())
                    .isOne();

            assertThat(command(0, "skip", "once", "cli.once-0@2", "--to", "cli.kept"))
                    .contains("written to cli.kept");
            assertThat(night.copies("cli.once", 4)).containsExactly("0", "1", "3", "4");
            assertThat(clusters.primary().awaitValues("cli.kept", 1))
                    .singleElement()
                    .asString()
                    .startsWith(Night.MARKUP);

            night.acceptLargeRecords("cli.letters");
            assertThat(command(0, "replay", "letters", "--only", "cli.letters-0@5"))
                    .contains("Replayed 1 dead letter.");
            assertThat(command(0, "dead-letters", "letters"))
                    .contains("cli.letters-0@2", "cli.dlq: 1")
                    .doesNotContain("cli.letters-0@5");
            assertThat(command(0, "replay", "letters")).contains("Replayed 1 dead letter.");
            assertThat(night.copies("cli.letters", 6)).containsExactly("0", "1", "3", "4", "large", "large");

            command(0, "pause", "plain");
            assertThat(List.of(one, two))
                    .allSatisfy(each -> assertThat(stateOf(each)).isEqualTo("PAUSED"));
            one.stop();
            two.stop();
        }
        night.send("cli.plain", "5");
        try (Runner again = new Runner(folder, "--twin-kafka.instance-id=one")) {
            await().atMost(Duration.ofMinutes(1)).until(() -> stateOf(again).equals("PAUSED"));
            assertThat(command(0, "orders", "plain")).contains("skip cli.plain-0@2", "is paused");
            assertThat(night.copies("cli.plain", 4)).hasSize(4);

            night.awaitMembers("cli.plain", 1);
            try (Consumer<String, String> deaf = new KafkaConsumer<>(
                    Map.of(
                            "bootstrap.servers",
                            clusters.primary().internalBootstrapServers(),
                            "group.id",
                            "cli.plain",
                            "client.id",
                            "twin-kafka-plain-0",
                            "group.instance.id",
                            "older-release",
                            "enable.auto.commit",
                            false,
                            "partition.assignment.strategy",
                            CooperativeStickyAssignor.class.getName()),
                    new StringDeserializer(),
                    new StringDeserializer())) {
                deaf.subscribe(List.of("cli.letters"));
                await().atMost(Duration.ofMinutes(1))
                        .until(() -> deaf.poll(Duration.ofMillis(100)) != null
                                && !deaf.assignment().isEmpty());
                assertThat(command(3, "resume", "plain")).contains("older-release", "did not acknowledge");
            }
            assertThat(night.copies("cli.plain", 5)).endsWith("5");
        }
    }

    private static String stateOf(Runner runner) throws Exception {
        return runner.json("/actuator/bridges/plain").path("state").asString("");
    }

    private String command(int exitCode, String... arguments) throws Exception {
        Runner.Result result = Runner.run(folder, arguments);
        assertThat(result.exitCode()).as(result.toString()).isEqualTo(exitCode);
        return result.out();
    }
}
