package dev.twinkafka.schema;

import static dev.twinkafka.schema.Fixtures.quoted;
import static dev.twinkafka.schema.Fixtures.route;
import static dev.twinkafka.schema.Fixtures.withRoutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.twinkafka.test.LocalCluster;
import dev.twinkafka.test.TwinClusters;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.core.io.ClassPathResource;

/** Confluent's Python client writes on one cluster and reads on the other, against two Apicurio registries. */
@Tag("slow")
class SchemaPeersTests {

    private static final Path PEERS = Path.of(System.getenv()
            .getOrDefault(
                    "TWIN_KAFKA_PEERS",
                    System.getenv().getOrDefault("HOME", System.getProperty("user.home"))
                            + "/.cache/twin-kafka/schema-peers"));

    private static final Path PYTHON = PEERS.resolve("python/bin/python");

    private static final Path APICURIO = PEERS.resolve("apicurio/registry.jar");

    private static final List<String> KINDS = List.of("avro", "json", "protobuf");

    @TempDir
    Path folder;

    @BeforeEach
    void requirePeers() {
        boolean installed = Files.exists(PYTHON) && Files.exists(APICURIO);
        String reason =
                "Skipping SchemaPeersTests: Apicurio Registry and Confluent's Python client are not installed. Run .ci/install-schema-peers.";
        if (!installed) {
            // Maven counts a skipped test without saying why.
            System.out.println(reason);
        }
        assumeTrue(installed, reason);
    }

    @Test
    void valuesOfEachTypeReadEqualOnTheOtherCluster() throws Exception {
        TwinClusters clusters = TwinClusters.shared();
        try (ApicurioRegistry source = new ApicurioRegistry(APICURIO, folder.resolve("source.log"));
                ApicurioRegistry target = new ApicurioRegistry(APICURIO, folder.resolve("target.log"))) {
            // Both count from 1. These shift the target's ids, and the version of a referenced subject.
            SchemaRegistryClient registry = target.client();
            for (int filler = 0; filler < 7; filler++) {
                registry.register(
                        "money",
                        SchemaDefinition.of(
                                SchemaType.AVRO,
                                quoted("{'type':'record','name':'Filler" + filler + "','fields':[]}")));
            }
            assertThat(source.client().subjects()).isEmpty();
            KINDS.forEach(kind -> clusters.primary().createTopic("peers." + kind, 1));
            peer("write", clusters.primary(), source, topics("", KINDS));
            ApplicationContextRunner application = withRoutes(clusters)
                    .withPropertyValues(
                            "schema.registry.url=" + source.url(), "secondary.schema.registry.url=" + target.url());

            application
                    .withPropertyValues(route(
                            "translated",
                            "topics=peers.avro,peers.json,peers.protobuf",
                            "target-topic={topic}.translated",
                            "schema.translate=key,value"))
                    .withPropertyValues(route(
                            "named",
                            "topics=peers.avro,peers.json,peers.protobuf",
                            "target-topic={topic}.named",
                            "schema.translate=value",
                            "schema.subject-strategy=record"))
                    .run(context -> KINDS.forEach(kind -> List.of(".translated", ".named")
                            .forEach(suffix -> Topics.read(clusters.secondary(), "peers." + kind + suffix, 2))));
            application
                    .withPropertyValues(recoding("avro", "twin.test.Payment"))
                    .withPropertyValues(recoding("json", "Customer"))
                    .run(context -> List.of("avro", "json")
                            .forEach(kind -> Topics.read(clusters.secondary(), "peers." + kind + ".recoded", 2)));

            assertThat(peer("read", clusters.secondary(), target, topics(".translated", KINDS)))
                    .hasSize(3);
            assertThat(peer("read", clusters.secondary(), target, topics(".recoded", List.of("avro", "json"))))
                    .hasSize(2);
            assertThat(registry.subjects()).contains("twin.test.Shipment.Parcel");
        }
    }

    private static String[] recoding(String kind, String subject) {
        return route(
                "recoded-" + kind,
                "topics=peers." + kind,
                "target-topic={topic}.recoded",
                "schema.enabled=true",
                "schema.subject=" + subject,
                "schema.translate=key");
    }

    private static List<String> topics(String suffix, List<String> kinds) {
        return kinds.stream().map(kind -> kind + "=peers." + kind + suffix).toList();
    }

    /** Returns the lines that report a topic as equal. */
    private List<String> peer(String action, LocalCluster cluster, ApicurioRegistry registry, List<String> topics)
            throws Exception {
        Path script = new ClassPathResource("peer.py", getClass()).getFile().toPath();
        List<String> command = new ArrayList<>(
                List.of(PYTHON.toString(), script.toString(), action, cluster.bootstrapServers(), registry.url()));
        command.addAll(topics);
        Path log = folder.resolve("peer.log");
        Process python = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        try {
            assertThat(python.waitFor(3, TimeUnit.MINUTES) && python.exitValue() == 0)
                    .as("%s", Files.readString(log))
                    .isTrue();
        } finally {
            python.destroyForcibly();
        }
        return Files.readAllLines(log).stream()
                .filter(line -> line.endsWith(": equal"))
                .toList();
    }
}
