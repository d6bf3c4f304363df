package dev.twinkafka.runner;

import static org.assertj.core.api.Assertions.assertThat;

import dev.twinkafka.test.TwinClusters;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

@Tag("slow")
class CommandTests {

    @TempDir
    Path folder;

    /** The steps of the migration runbook, in its order. */
    @Test
    void migration() throws Exception {
        try (TwinClusters clusters = TwinClusters.start()) {
            clusters.primary().createTopic("shop.orders", 3);
            clusters.primary().createTopic("shop.empty", 2);
            Runner.fill(clusters.primary(), "shop.orders", 3, 0, 3_000);
            List<Integer> read = new ArrayList<>(Runner.consume(clusters.primary(), "billing", "shop.orders", 1_300));
            Runner.configure(folder, clusters, """
                    twin-kafka:
                      routes:
                        shop:
                          topic-pattern: 'shop\\..*'
                          sync-groups: billing
                    """);

            Runner.Result plan = Runner.run(folder, "plan");
            assertThat(plan.out())
                    .startsWith("CLUSTER")
                    .containsPattern("shop +primary +shop.orders +3 +shop.orders +will be created +3,000\n");
            assertThat(List.of(plan.exitCode(), plan.err())).containsExactly(0, "");
            assertThat(clusters.secondary().admin().listTopics().names().get()).isEmpty();

            Runner.Result copy = Runner.run(folder, "--until-caught-up", "--json");
            assertThat(copy.exitCode()).as(copy.err()).isZero();
            assertThat(JsonMapper.shared()
                            .readTree(copy.out())
                            .at("/routes/0/counts/copied")
                            .asInt())
                    .isEqualTo(3_000);
            assertThat(clusters.secondary().admin().listTopics().names().get())
                    .containsExactlyInAnyOrder("shop.orders", "shop.empty");

            Runner.Result verify = Runner.run(folder, "verify");
            assertThat(verify.out()).containsPattern("shop.orders +3,000 +0 +0 +0\n");
            assertThat(verify.exitCode()).isZero();

            clusters.primary().stop();
            read.addAll(Runner.consume(clusters.secondary(), "billing", "shop.orders", Integer.MAX_VALUE));
            assertThat(read.stream().sorted().toList()).isEqualTo(Runner.numbers(0, 3_000));

            Runner.Result afterwards = Runner.run(folder, "plan", "--kafka.health.timeout=1s");
            assertThat(afterwards.out()).contains("The primary cluster", "does not answer");
            assertThat(afterwards.exitCode()).isEqualTo(3);
        }
    }

    @Test
    void retirement() throws Exception {
        try (TwinClusters clusters = TwinClusters.start()) {
            clusters.primary().createTopic("shop.orders", 1);
            Runner.fill(clusters.primary(), "shop.orders", 1, 0, 10);
            Runner.consume(clusters.primary(), "billing", "shop.orders", 10);
            Runner.configure(folder, clusters, "twin-kafka.routes.shop: {topics: shop.orders, sync-groups: billing}");

            Runner.Result before = Runner.run(folder, "status");
            assertThat(before.out())
                    .contains("Idle, last ran on primary (1): billing", "Left to do, to leave the primary cluster");
            Runner.Result unknown = Runner.run(folder, "retire", "old");
            assertThat(unknown.err()).contains("The clusters are primary, secondary.");
            Runner.Result refused = Runner.run(folder, "retire", "primary", "--json");
            assertThat(JsonMapper.shared()
                            .readTree(refused.out())
                            .get("inUseBy")
                            .findValuesAsString("kind"))
                    .contains("IDLE_GROUP", "ROUTE");
            assertThat(List.of(before.exitCode(), unknown.exitCode(), refused.exitCode()))
                    .containsExactly(1, 2, 1);

            Runner.run(folder, "--until-caught-up");
            Runner.Result retired = Runner.run(folder, "retire", "primary", "--quiet", "1s");
            assertThat(retired.out()).startsWith("The primary cluster is retired.");
            assertThat(retired.err()).contains("Watching for clients");
            clusters.primary().stop();
            try (Runner yesterdays = new Runner(folder, "--server.port=0")) {
                assertThat(yesterdays.json("/actuator/health").get("status").asString())
                        .isEqualTo("UP");
                assertThat(yesterdays.get("/actuator/prometheus"))
                        .contains("jvm_")
                        .doesNotContain("route=\"shop\"");
                assertThat(yesterdays.get("/actuator/twinkafka/api/state")).contains("\"routes\":[]");
                assertThat(yesterdays.log())
                        .contains("The primary cluster was retired")
                        .doesNotContain("Route shop", "does not answer");
            }
            assertThat(Runner.run(folder, "pause", "shop").err()).contains("has ended, since a cluster was retired");
            Runner.configure(folder, clusters, "");
            Runner.Result after = Runner.run(folder, "status", "--json");
            JsonNode status = JsonMapper.shared().readTree(after.out());
            assertThat(status.at("/retired/0").asString()).startsWith("The primary cluster was retired");
            assertThat(status.at("/topics/0/topic").asString()).isEqualTo("shop.orders");
            assertThat(List.of(retired.exitCode(), after.exitCode(), after.err()))
                    .containsExactly(0, 0, "");
        }
    }

    @Test
    void mirrorMakersCommandLineTakesOverWhereTheOldMirrorStopped() throws Exception {
        TwinClusters clusters = TwinClusters.shared();
        for (String topic : List.of("old.a", "old.b", "old.c")) {
            clusters.primary().createTopic(topic, 1);
            Runner.fill(clusters.primary(), topic, 1, 0, 300);
        }
        int mirrored =
                Runner.consume(clusters.primary(), "old-mirror", "old.a", 100).size();
        Files.writeString(
                folder.resolve("c.properties"),
                "bootstrap.servers=" + clusters.primary().bootstrapServers() + "\r\ngroup.id=old-mirror \r\n");
        Files.writeString(
                folder.resolve("p.properties"),
                "bootstrap.servers=" + clusters.secondary().bootstrapServers());
        Function<String, String[]> line = command -> new String[] {
            command,
            "--consumer.config",
            "c.properties",
            "--producer.config=p.properties",
            "--whitelist",
            "old.a, old.b",
            "--num.streams=2"
        };

        Runner.Result copy = Runner.run(folder, line.apply("--until-caught-up"));

        assertThat(copy.exitCode()).as(copy.err()).isZero();
        assertThat(Runner.readAll(clusters.secondary(), "old.a")).isEqualTo(Runner.numbers(mirrored, 300));
        assertThat(Runner.readAll(clusters.secondary(), "old.b")).hasSize(300);
        assertThat(Runner.readAll(clusters.secondary(), "old.c")).isEmpty();
        Runner.Result verify = Runner.run(folder, line.apply("verify"));
        assertThat(verify.out()).contains("old.a-0@0 is missing");
        assertThat(verify.exitCode()).isEqualTo(1);

        Runner.Result redirected = Runner.run(
                folder,
                line.apply("--spring.kafka.bootstrap-servers="
                        + clusters.secondary().bootstrapServers()));
        assertThat(redirected.err() + redirected.out()).contains("outranks the address in c.properties");
        assertThat(redirected.exitCode()).isEqualTo(2);
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            --help                          ; 0 ; Exit codes
            --version                       ; 0 ; twin-kafka
            --whitlist=x                    ; 2 ; Usage: java -jar
            --consumer.confg=x              ; 2 ; Unknown option: '--consumer.confg'
            --whitelist=x                   ; 2 ; needs all of
            veriffy                         ; 2 ; Usage: java -jar
            plan                            ; 2 ; nothing to run
            """)
    void flags(String argument, int exitCode, String expected) throws Exception {
        Runner.configure(folder, TwinClusters.shared(), "");

        Runner.Result result = Runner.run(folder, argument);

        assertThat(exitCode == 0 ? result.out() : result.err()).contains(expected);
        assertThat(result.exitCode()).isEqualTo(exitCode);
    }

    @Test
    void progressIsABarOnATerminalAndQuietAtFirstElsewhere() {
        StringWriter terminal = new StringWriter();
        StringWriter file = new StringWriter();

        List.of(4_000, 3_000).forEach(new Progress(new PrintWriter(terminal), true)::update);
        List.of(4_000, 3_000).forEach(new Progress(new PrintWriter(file), false)::update);

        assertThat(terminal.toString())
                .contains("\r[######------------------] 25% ")
                .contains("3,000 to go");
        assertThat(file.toString()).isEmpty();
        assertThat(Progress.describe(3_725_000, 1_500, 1_000))
                .isEqualTo("1,500 records/s, 3,725,000 to go, 1:02:05 left");
    }
}
