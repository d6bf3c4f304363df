package dev.twinkafka.runner;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.twinkafka.test.TwinClusters;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.json.JsonMapper;

@Tag("slow")
class RunningTests {

    private final TwinClusters clusters = TwinClusters.shared();

    @TempDir
    Path folder;

    @Test
    void killedMidCopyItLosesNothingAndAfterACleanStopItRepeatsNothing() throws Exception {
        clusters.primary().createTopic("killed", 1);
        Runner.fill(clusters.primary(), "killed", 1, 0, 30_000);
        Runner.configure(folder, clusters, """
                twin-kafka:
                  routes:
                    orders:
                      topics: killed
                      target-topic: killed.copy
                """);
        String[] slowly = {"--twin-kafka.routes.orders.max-bytes-per-second=30KB", "--twin-kafka.instance-id=pod-0"};

        try (Runner killed = new Runner(folder, slowly)) {
            awaitCopies(killed, 1_000);
        }
        try (Runner stopped = new Runner(folder, slowly)) {
            awaitCopies(stopped, 3_000);
            stopped.stop();
        }
        List<Integer> soFar = Runner.readAll(clusters.secondary(), "killed.copy");
        int next = soFar.get(soFar.size() - 1) + 1;
        assertThat(soFar.stream().distinct().toList()).hasSizeLessThan(30_000).isEqualTo(Runner.numbers(0, next));

        assertThat(Runner.run(folder, "--until-caught-up", slowly[1]).exitCode())
                .isZero();
        assertThat(Runner.readAll(clusters.secondary(), "killed.copy").stream()
                        .skip(soFar.size())
                        .toList())
                .isEqualTo(Runner.numbers(next, 30_000));
    }

    @ParameterizedTest
    @ValueSource(strings = {"records", "batches"})
    void killedTwiceMidCopyItRepeatsNothingIfItSyncsGroups(String copy) throws Exception {
        String topic = "synced-" + copy;
        clusters.primary().createTopic(topic, 3);
        Runner.fill(clusters.primary(), topic, 3, 0, 60_000);
        Runner.configure(
                folder,
                clusters,
                "twin-kafka.routes.orders: {topics: %s, group: %s, sync-groups: readers, copy: %s}"
                        .formatted(topic, topic, copy));
        String instance = "--twin-kafka.instance-id=pod-0";

        for (int copies : List.of(5_000, 15_000)) {
            try (Runner killed = new Runner(folder, "--twin-kafka.routes.orders.max-bytes-per-second=60KB", instance)) {
                awaitCopies(killed, copies);
            }
        }
        assertThat(Runner.readAll(clusters.secondary(), topic)).hasSizeLessThan(60_000);

        assertThat(Runner.run(folder, "--until-caught-up", instance).exitCode()).isZero();
        assertThat(Runner.readAll(clusters.secondary(), topic).stream().sorted().toList())
                .isEqualTo(Runner.numbers(0, 60_000));
    }

    @Test
    void everyMetricThatTheDashboardAndTheAlertsNameExists() throws Exception {
        clusters.primary().createTopic("watched", 1);
        Runner.fill(clusters.primary(), "watched", 1, 0, 10);
        Runner.configure(folder, clusters, "twin-kafka.routes.orders.topics: watched");
        String dashboard = Files.readString(Path.of("../monitoring/grafana-dashboard.json"));
        String alerts = Files.readString(Path.of("../monitoring/prometheus-alerts.yaml"));
        assertThat(JsonMapper.shared().readTree(dashboard).get("panels")).isNotEmpty();
        assertThat(new org.yaml.snakeyaml.Yaml().<Map<String, Object>>load(alerts))
                .containsKey("groups");
        List<String> named = Pattern.compile("\\b(twin_)?kafka_\\w+")
                .matcher(dashboard + alerts)
                .results()
                .map(MatchResult::group)
                .distinct()
                .toList();

        try (Runner runner = new Runner(
                folder, "--twin-kafka.routes.orders.group=watcher", "--twin-kafka.switchover.name=watched")) {
            awaitCopies(runner, 10);

            String scrape = runner.get("/actuator/prometheus");
            assertThat(named)
                    .hasSizeGreaterThan(10)
                    .allSatisfy(
                            name -> assertThat(scrape.contains("\n" + name + "{") || scrape.contains("\n" + name + " "))
                                    .as(name)
                                    .isTrue());
            assertThat(scrape).contains("\nprocess_start_time_seconds");
            Pattern.compile("outcome=\\\\?\"([a-z-]+)")
                    .matcher(dashboard + alerts)
                    .results()
                    .forEach(outcome -> assertThat(scrape).contains("outcome=\"" + outcome.group(1) + "\""));
            assertThat(runner.log())
                    .as("with no trace collector, nothing complains")
                    .doesNotContain(" WARN ", " ERROR ");
        }
    }

    private static void awaitCopies(Runner runner, int count) {
        await().atMost(Duration.ofMinutes(1))
                .until(() -> JsonMapper.shared()
                                .readTree(runner.get("/actuator/bridges/orders"))
                                .at("/counts/copied")
                                .asInt(0)
                        >= count);
    }
}
