package dev.twinkafka.runner;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.twinkafka.internal.config.InvalidSettingException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.env.YamlPropertySourceLoader;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.core.io.ByteArrayResource;

class MirrorMakerFileTests {

    private static final String TWO = """
            clusters = A, B
            A.bootstrap.servers = a:9092
            B.bootstrap.servers = b:9092
            A->B.enabled = true
            """;

    @TempDir
    Path folder;

    private MirrorMakerFile read(String text) throws IOException {
        return MirrorMakerFile.read(
                Files.writeString(folder.resolve("mm2.properties"), text), new StandardEnvironment());
    }

    private static boolean matches(MirrorMakerFile file, String key, String name) {
        return ((List<?>) file.settings().get("twin-kafka.routes.a-to-b." + key))
                .stream().anyMatch(regex -> name.matches(regex.toString()));
    }

    @Test
    void defaultsAreMirrorMakersOwn() throws IOException {
        MirrorMakerFile file = read(TWO);

        assertThat(file.settings())
                .containsEntry("kafka.cluster.alias", "A")
                .containsEntry("twin-kafka.routes.a-to-b.start", "mirror-maker")
                .containsEntry("twin-kafka.routes.a-to-b.target-topic", "{source}.{topic}")
                .containsEntry(
                        "twin-kafka.routes.a-to-b.topic-settings",
                        List.of("all", "-unclean\\.leader\\.election\\.enable", "-min\\.insync\\.replicas"))
                .containsEntry("twin-kafka.routes.a-to-b.ignore-groups", List.of("console-consumer-.*", "__.*"))
                .containsEntry("twin-kafka.routes.a-to-b.sync-acls", true)
                .doesNotContainKey("twin-kafka.routes.a-to-b.sync-groups");
        assertThat(Stream.of(
                                "orders",
                                "C.orders",
                                "AB.orders",
                                "app.internal",
                                "B.orders",
                                "C.B.orders",
                                "x.replica",
                                "B.checkpoints.internal",
                                "heartbeats",
                                "mm2-offsets.B.internal")
                        .filter(topic ->
                                matches(file, "topic-pattern", topic) && !matches(file, "exclude-pattern", topic)))
                .containsExactly("orders", "C.orders", "AB.orders", "app.internal");
    }

    @Test
    void flowOutranksTheWholeFileAndWhatIsNotHonouredIsNamed() throws IOException {
        MirrorMakerFile file = read(TWO + """
                topics = x
                A->B.topics = shop.*, pay
                groups = billing.*, connect-x
                A->B.groups.exclude = billing-test
                sync.group.offsets.enabled = true
                replication.policy.class = org.apache.kafka.connect.mirror.IdentityReplicationPolicy
                B.exactly.once.source.support = enabled
                replication.factor = 3
                A->B.transforms = mask
                A.consumer.isolation.level = read_uncommitted
                B->A.topics = y
                """);

        assertThat(file.settings())
                .containsEntry("twin-kafka.routes.a-to-b.topic-pattern", List.of("shop.*", "pay"))
                .containsEntry("twin-kafka.routes.a-to-b.delivery", "exactly-once");
        assertThat(Stream.of("billing", "billing-test", "billing-test2", "connect-x", "other")
                        .filter(group -> matches(file, "sync-groups", group)))
                .containsExactly("billing", "billing-test2", "connect-x");
        assertThat(file.warnings())
                .filteredOn(warning -> warning.contains("not honoured"))
                .extracting(warning -> warning.split(" ")[0])
                .containsExactly("replication.factor", "A->B.transforms", "A.consumer.isolation.level", "B->A.topics");
    }

    @Test
    void convertedFileBindsToTheSameSettingsAndHoldsNoSecret() throws IOException {
        MirrorMakerFile file = read(TWO.replace("A, B", "A, B, us-east") + """
                us-east.bootstrap.servers = c:9092
                B->us-east.enabled = true
                config.providers = file
                security.protocol = SASL_SSL
                A.sasl.jaas.config = org.apache.kafka.common.security.plain.PlainLoginModule required username="u" password="hunter2";
                B.producer.ssl.key.password = hunter3
                B.sasl.jaas.config = org.apache.kafka.common.security.plain.PlainLoginModule required username="u" password="${file:/etc/secrets:b}";
                us-east.ssl.truststore.password = ${file:/etc/secrets:trust}
                """);
        String yaml = MirrorMakerYaml.of(file).text();
        StandardEnvironment environment = new StandardEnvironment();
        new YamlPropertySourceLoader()
                .load("converted", new ByteArrayResource(yaml.getBytes(UTF_8)))
                .forEach(environment.getPropertySources()::addFirst);
        environment
                .getPropertySources()
                .addFirst(new MapPropertySource(
                        "variables",
                        Map.of(
                                "MM2_PRIMARY_SASL_JAAS_CONFIG",
                                file.settings().get("spring.kafka.properties[sasl.jaas.config]"),
                                "MM2_SECONDARY_PRODUCER_SSL_KEY_PASSWORD",
                                "hunter3")));
        StandardEnvironment direct = new StandardEnvironment();
        direct.getPropertySources().addFirst(new MapPropertySource("file", file.properties()));

        assertThat(yaml + MirrorMakerYaml.of(file).json()).doesNotContain("hunter");
        assertThat(file.properties().keySet())
                .allSatisfy(
                        key -> assertThat(environment.getProperty(key)).as(key).isEqualTo(direct.getProperty(key)));
        assertThat(environment.getProperty("twin-kafka.clusters.useast.kafka.properties[ssl.truststore.password]"))
                .isEqualTo("${file:/etc/secrets:trust}");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "clusters = A|clusters is 'A'",
                "A->B.enabled = yes|A->B.enabled is 'yes'",
                "A->B.enabled = false|enables no flow",
                "A->C.enabled = true|A->C.enabled",
                "B.bootstrap.servers =|B.bootstrap.servers is not set",
                "A->B.topics = (shop|A->B.topics is '(shop'",
                "tasks.max = many|tasks.max is 'many'",
                "replication.policy.class = com.example.Own|replication.policy.class is 'com.example.Own'"
            })
    void wrongFileIsRefusedByItsKey(String line, String message) {
        assertThatThrownBy(() -> read(TWO + line))
                .isInstanceOf(InvalidSettingException.class)
                .hasMessageContainingAll("mm2.properties", message);
    }
}
