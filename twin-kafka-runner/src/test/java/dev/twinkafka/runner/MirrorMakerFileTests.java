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
                List.of(Files.writeString(folder.resolve("mm2.properties"), text)), new StandardEnvironment());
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

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "source.cluster.alias=;replication.policy.separator=|target-topic|{topic}",
                "source.cluster.alias=;replication.policy.separator=|start|mirror-maker,alias=",
                "source.cluster.alias=x;A.alias=east|target-topic|east.{topic}",
                "A.consumer.auto.offset.reset=latest|start|mirror-maker,reset=latest",
                "A->B.consumer.auto.offset.reset=latest|start|mirror-maker,reset=latest",
                "consumer.auto.offset.reset=latest|start|mirror-maker",
                "B.group.id=g;B.offset.storage.topic=o|start|mirror-maker:o,group=g",
                "A->B.offsets.storage.topic=own;offset.storage.topic=o|start|mirror-maker:own",
                "errors.tolerance=all|on-failure|skip",
                "sync.topic.acls.interval.seconds=-1|sync-acls|null",
                "topics=\"a,b\"|topic-pattern|[\"a, b\"]",
                "clusters A, B;A->B.enabled: true|from|primary",
                "B->A.enabled = false # standby|from|primary"
            })
    void keyMeansWhatItMeantToMirrorMaker(String lines, String key, String value) throws IOException {
        MirrorMakerFile file = read(TWO + lines.replace(';', '\n'));

        assertThat(String.valueOf(file.settings().get("twin-kafka.routes.a-to-b." + key)))
                .isEqualTo(value);
        assertThat(file.settings()).doesNotContainKey("twin-kafka.routes.b-to-a.from");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "topics=(a,b)\\\\.x|b.x|b",
                "topics=(?i)a,b|B|c",
                "target.cluster.alias=west|B.orders|west.orders",
                "replication.policy.separator=|orders|orBders",
                "topics=.*|device.heartbeats|B.A.heartbeats"
            })
    void topicsAreThoseThatMirrorMakerChose(String line, String copied, String left) throws IOException {
        MirrorMakerFile file = read(TWO + line);

        assertThat(Stream.of(copied, left)
                        .filter(topic ->
                                matches(file, "topic-pattern", topic) && !matches(file, "exclude-pattern", topic)))
                .containsExactly(copied);
    }

    @Test
    void flowRunsExactlyIfMirrorMakerRanIt() throws IOException {
        String back = "twin-kafka.routes.b-to-a.from";
        MirrorMakerFile commented = read(TWO + "B->A.enabled = true # both ways");

        assertThat(commented.settings()).doesNotContainKey(back);
        assertThat(commented.warnings()).anyMatch(warning -> warning.startsWith("B->A.enabled"));
        assertThat(read(TWO + "enabled = true").settings()).containsKey(back);
        assertThat(read(TWO + "B->A.enabled = true ").settings()).containsKey(back);
        assertThat(read(TWO + "B->A.enabled = true \nemit.heartbeats.enabled = false")
                        .settings())
                .doesNotContainKey(back);
    }

    @Test
    void flowOutranksTheWholeFileAndOnlyKeysThatMatterDrawAWarning() throws IOException {
        MirrorMakerFile file = read(TWO + """
                topics = x
                A->B.topics = shop.*, pay
                groups = billing.*, connect-x
                A->B.groups.exclude = billing-test
                sync.group.offsets.enabled = true
                replication.policy.class = org.apache.kafka.connect.mirror.IdentityReplicationPolicy
                B.exactly.once.source.support = enabled
                replication.factor = 3
                offset.storage.replication.factor = 3
                refresh.topics.interval.seconds = 5
                key.converter = org.apache.kafka.connect.converters.ByteArrayConverter
                sync.topic.acls.enabled = false
                B->A.transforms = mask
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
                .extracting(warning -> warning.split(" ")[0])
                .containsExactly("replication.factor", "A.consumer.isolation.level");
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
                "A->B.transforms = mask|A->B.transforms is 'mask'",
                "topic.filter.class = com.example.Own|topic.filter.class is 'com.example.Own'",
                "A->B.config.property.filter.class = x.Own|A->B.config.property.filter.class",
                "sync.group.offsets.enabled = true;group.filter.class = x.Own|group.filter.class",
                "B.value.converter = org.apache.kafka.connect.json.JsonConverter|B.value.converter",
                "clusters=A,B,C;C.bootstrap.servers=c:1;A->C.enabled=true;A->C.source.consumer.bootstrap.servers=d:1|A.consumer.bootstrap.servers",
                "clusters=A,B,b;b.bootstrap.servers=c:1;A->b.enabled=true|A->b.enabled",
                "tasks.max = many|tasks.max is 'many'",
                "replication.policy.class = com.example.Own|replication.policy.class is 'com.example.Own'"
            })
    void wrongFileIsRefusedByItsKey(String line, String message) {
        assertThatThrownBy(() -> read(TWO + line.replace(';', '\n')))
                .isInstanceOf(InvalidSettingException.class)
                .hasMessageContainingAll("mm2.properties", message);
    }
}
