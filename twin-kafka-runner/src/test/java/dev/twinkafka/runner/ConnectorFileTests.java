package dev.twinkafka.runner;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.twinkafka.internal.config.InvalidSettingException;
import dev.twinkafka.internal.environment.TextFile;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.boot.env.YamlPropertySourceLoader;
import org.springframework.core.io.ByteArrayResource;
import org.springframework.core.io.ClassPathResource;
import org.springframework.mock.env.MockEnvironment;
import org.yaml.snakeyaml.Yaml;
import tools.jackson.databind.json.JsonMapper;

/** MirrorMaker as a connector's JSON and as Strimzi's resources. */
class ConnectorFileTests {

    private static final String CONNECTOR = sample("connector.json");
    private static final String V1 = sample("v1.yaml");
    private static final String V1BETA2 = sample("v1beta2.yaml");
    private static final String ROUTE = "twin-kafka.routes.orders-mirror.";
    private static final String JAAS = "spring.kafka.properties[sasl.jaas.config]";
    private static final String CHECKPOINT = """
            {"name": "groups", "connector.class": "MirrorCheckpointConnector", "groups": "billing", "groups.exclude": "",
             "source.cluster.alias": "old", "target.cluster.alias": "new", "sync.group.offsets.enabled": "true",
             "target.cluster.sasl.jaas.config": "${vault:unused:login}"}""";

    private final MockEnvironment environment = new MockEnvironment();

    private static String sample(String name) {
        try {
            return new ClassPathResource("mirror/" + name).getContentAsString(UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private MirrorMakerFile read(String... texts) {
        return MirrorMakerFile.parse(
                Stream.of(texts).map(text -> new TextFile("given", text)).toList(), environment);
    }

    @Test
    void connectorBecomesARouteThatLooksForConnectsTopics() {
        MirrorMakerFile file = read(CONNECTOR);

        assertThat(file.settings())
                .containsEntry("spring.kafka.bootstrap-servers", "old:9092")
                .containsEntry("secondary.kafka.producer.properties[compression.type]", "zstd")
                .containsEntry(ROUTE + "start", "mirror-maker,in=connect,connector=orders-mirror,reset=latest")
                .containsEntry(ROUTE + "topic-pattern", List.of("orders", "pay\\..*"))
                .containsEntry(ROUTE + "concurrency", 2)
                .doesNotContainKeys(ROUTE + "sync-groups", ROUTE + "sync-acls");
        assertThat(file.warnings()).isEmpty();
    }

    @Test
    void everyWayToGiveTwoConnectorsMeansTheSame() {
        String flat = CONNECTOR.replace("\"config\": {", "").replaceFirst("}\\s*$", "");
        String sink = "{\"name\": \"s3\", \"config\": {\"connector.class\": \"S3Sink\"}}";
        Map<String, Object> expected = read(CONNECTOR, CHECKPOINT).settings();

        assertThat(expected).containsEntry(ROUTE + "sync-groups", List.of("(?:billing)"));
        assertThat(List.of(
                        "[" + CHECKPOINT + "," + flat + "]",
                        CONNECTOR + CHECKPOINT + CONNECTOR,
                        "{\"a\": {\"info\": %s, \"status\": {}}, \"b\": {\"info\": {\"config\": %s}}, \"c\": {\"info\": %s}}"
                                .formatted(CONNECTOR, CHECKPOINT, sink)))
                .allSatisfy(text -> assertThat(read(text).settings()).isEqualTo(expected));
    }

    @Test
    void filesBeforeAndAfterTheCommandAllCount(@TempDir Path folder) throws IOException {
        StringWriter out = new StringWriter();
        int exitCode = RunnerCommand.parser(List.of())
                .setOut(new PrintWriter(out))
                .execute(
                        "--mm2.config=" + Files.writeString(folder.resolve("source.json"), CONNECTOR),
                        "convert",
                        "--mm2.config=" + Files.writeString(folder.resolve("groups.json"), CHECKPOINT));

        assertThat(exitCode).isZero();
        assertThat(out.toString()).contains("orders-mirror:", "sync-groups:");
    }

    @Test
    void connectorsBetweenTheSameClustersGetARouteEach() {
        assertThat(read(CONNECTOR, CONNECTOR.replace("orders", "stock")).settings())
                .containsKeys(ROUTE + "from", "twin-kafka.routes.stock-mirror.from");
        assertThat(read(
                                CONNECTOR.replace("orders-mirror", "\u8ba2\u5355"),
                                CONNECTOR.replace("orders-mirror", "\u5e93\u5b58"))
                        .settings()
                        .keySet())
                .filteredOn(key -> key.endsWith(".from"))
                .hasSize(2);
    }

    @Test
    void everyFormOfStrimzisResourceMeansTheSame() {
        Map<String, Object> expected = read(V1).settings();
        Map<String, Object> list = Map.of("kind", "List", "items", List.of(new Yaml().<Object>load(V1)));

        assertThat(expected)
                .containsEntry(
                        "twin-kafka.routes.old-to-new.start",
                        "mirror-maker:places,in=connect,connector=old->new.MirrorSourceConnector,group=workers,status=states")
                .containsEntry("twin-kafka.routes.old-to-new.delivery", "exactly-once")
                .containsEntry("twin-kafka.routes.old-to-new.target-topic", "{topic}")
                .containsEntry("spring.kafka.properties[security.protocol]", "SASL_SSL")
                .containsEntry("secondary.kafka.properties[security.protocol]", "SSL")
                .containsKey("twin-kafka.routes.old-to-new.sync-groups");
        assertThat(List.of(
                        V1BETA2,
                        "kind: Secret\nstringData: {password: hunter2}\n---\n" + V1 + "---\n",
                        new Yaml().dump(list),
                        JsonMapper.shared().writeValueAsString(list)))
                .allSatisfy(text -> assertThat(read(text).settings()).isEqualTo(expected));
    }

    @Test
    void kafkaConnectorResourceIsItsConnector() {
        String resource = CONNECTOR.replace(
                        "\"name\": \"orders-mirror\",",
                        "\"kind\": \"KafkaConnector\", \"metadata\": {\"name\": \"orders-mirror\"}, \"spec\": {\"class\": \"MirrorSourceConnector\",")
                + "}";

        assertThat(read(resource).settings()).isEqualTo(read(CONNECTOR).settings());
    }

    @Test
    void referencesBecomeVariablesThatARunNeedsAndConvertDoesNot() throws IOException {
        MirrorMakerFile file = read(V1);
        String yaml = MirrorMakerYaml.of(file).text();
        List<String> variables = List.of(
                "MM2_OLD_CA_CA_CRT", "MM2_OLD_LOGIN_PASSWORD", "MM2_NEW_LOGIN_USER_CRT", "MM2_NEW_LOGIN_USER_KEY");

        assertThatThrownBy(file::properties).hasMessageContainingAll(variables.toArray(String[]::new));
        variables.forEach(name -> environment.setProperty(name, "hunter-" + name));
        MockEnvironment converted = new MockEnvironment();
        variables.forEach(name -> converted.setProperty(name, "hunter-" + name));
        new YamlPropertySourceLoader()
                .load("converted", new ByteArrayResource(yaml.getBytes(UTF_8)))
                .forEach(converted.getPropertySources()::addLast);

        assertThat(MirrorMakerYaml.of(read(V1)).text())
                .isEqualTo(yaml)
                .contains("#   MM2_OLD_LOGIN_PASSWORD (for secret:old-login:password)");
        assertThat(file.properties())
                .allSatisfy((key, value) ->
                        assertThat(converted.getProperty(key)).as(key).isEqualTo(value.toString()));
        assertThat(converted.getProperty(JAAS)).contains("password=\"hunter-MM2_OLD_LOGIN_PASSWORD\"");
    }

    @Test
    void passwordIsEscapedAndOneInTheFileIsNeverPrinted() {
        environment.setProperty("MM2_OLD_PASSWORD", "a\"b");

        assertThat(read(CONNECTOR, CHECKPOINT).properties().get(JAAS))
                .asString()
                .endsWith("password=\"a\\\"b\";");
        assertThat(Stream.of("hunter2", "${hunter2}", "${PASSWORD:hunter2}"))
                .allSatisfy(password -> assertThat(MirrorMakerYaml.of(read(CONNECTOR.replace("hunter2", password)))
                                .json())
                        .doesNotContain("hunter"));
    }

    @Test
    void referencesThatWouldShareANameDoNot() {
        String text = CONNECTOR
                .replace("hunter2", "${file:/other/old.properties:password}")
                .replace("new:9092", "${env:TARGET}");

        assertThat(MirrorMakerYaml.of(read(text)).text())
                .contains("${MM2_OLD_PASSWORD}", "${MM2_OLD_PASSWORD_2}", "bootstrap-servers: ${TARGET}");
    }

    static Stream<Arguments> wrongFiles() {
        return Stream.of(
                arguments("", "seems to be empty"),
                arguments("<html>", "XML or HTML"),
                arguments("bootstrap.servers=a:1\noffset.storage.topic=o", "Kafka Connect worker"),
                arguments("bootstrap.servers=a:1", "Kafka client's settings"),
                arguments("connector.class=MirrorSourceConnector", "standalone"),
                arguments("twin-kafka:\n  clusters:\n    a: b", "runner's own settings"),
                arguments("[\"orders-mirror\"]", "list of names"),
                arguments("{\"error_code\": 404}", "an error that Kafka Connect"),
                arguments("{\"a\": {\"status\": {}}}", "status of connectors"),
                arguments("kind: Deployment\n---\nkind: Service", "kind Deployment, Service"),
                arguments("kind: KafkaMirrorMaker", "old MirrorMaker"),
                arguments("kind: List\nitems: []", "an empty list"),
                arguments(CHECKPOINT, "only MirrorCheckpointConnector"),
                arguments(V1.replace("sourceConnector", "other"), "'estate', which copies nothing"),
                arguments("{\"password\": hunter2}", "JSON, but it is malformed at line 1"),
                arguments("kind: Secret\npassword: 'hunter2", "YAML, but it is malformed at line 2"),
                arguments("kind: !!java.io.File hunter2", "seems to be YAML"),
                arguments("[".repeat(10_000), "nested more than 50"),
                arguments("kind: " + "[".repeat(1_000), "more than 50 levels"),
                arguments("kind: a\na: &a [1]\nb: [" + "*a,".repeat(30) + "]", "more than 20 aliases"));
    }

    @ParameterizedTest
    @MethodSource("wrongFiles")
    void fileOfAnotherKindIsToldWhatItSeemsToBe(String text, String message) {
        assertThatThrownBy(() -> read(text))
                .isInstanceOf(InvalidSettingException.class)
                .hasMessageContainingAll("given", message, "takes an mm2.properties")
                .hasMessageNotContaining("hunter");
    }

    static Stream<Arguments> wrongSettings() {
        return Stream.of(
                arguments(
                        CONNECTOR.replace("consumer.auto.offset.reset", "transforms"),
                        "connector[orders-mirror].transforms is 'latest'"),
                arguments(CONNECTOR.replace("source.cluster.alias", "alias"), "source.cluster.alias is not set"),
                arguments(CONNECTOR.replace("new:9092", ""), "target.cluster.bootstrap.servers is not set"),
                arguments(CONNECTOR + CONNECTOR.replace("old:9092", "b:1").replace("orders", "b"), "another address"),
                arguments(CONNECTOR + CONNECTOR.replace("zstd", "lz4"), "given twice"),
                arguments(CONNECTOR + CHECKPOINT + CHECKPOINT.replace("billing", "b"), "Give only one"),
                arguments(
                        V1BETA2.replace("sourceCluster: old", "sourceCluster: c"),
                        "spec.mirrors[0].sourceCluster is 'c'"),
                arguments(V1BETA2.replace("connectCluster: new", "connectCluster: old"), "targetCluster is 'new'"),
                arguments(V1.replace("scram-sha-512", "oauth"), "client's id, secret and scope"),
                arguments(
                        V1.replace("{secretName: old-login, password: password}", "hunter2"),
                        "passwordSecret is not an object"));
    }

    @ParameterizedTest
    @MethodSource("wrongSettings")
    void wrongSettingIsNamed(String text, String message) {
        assertThatThrownBy(() -> read(text))
                .hasMessageContainingAll("given", message)
                .hasMessageNotContaining("hunter");
    }

    /** Whole lines and values change, since few changes of bytes get past the parsers. */
    @Test
    void mutatedFileGivesSettingsOrTheReadersOwnErrorAndNoSecret() {
        List<String> values = List.of(
                "null",
                "[]",
                "{}",
                "[[1]]",
                "{\"a\": []}",
                "1e999",
                "\"\"",
                "\"${\"",
                "\"${a:$1}\"",
                "\"(\"",
                "&a [*a]",
                "'",
                "\"a,b\"");
        Random random = new Random(Long.getLong("fuzz.seed", 1));
        int rounds = Integer.getInteger("fuzz.rounds", 600);
        int converted = 0;
        for (int round = 0; round < rounds; round++) {
            List<String> lines = new ArrayList<>(List.of(CONNECTOR + CHECKPOINT, V1, V1BETA2)
                    .get(round % 3)
                    .lines()
                    .toList());
            for (int changes = 1 + random.nextInt(2); changes > 0; changes--) {
                int at = random.nextInt(lines.size());
                String line = lines.get(at);
                switch (random.nextInt(6)) {
                    case 0 -> lines.remove(at);
                    case 1 -> Collections.swap(lines, at, random.nextInt(lines.size()));
                    case 2 -> lines.set(at, line.substring(0, random.nextInt(line.length() + 1)));
                    default ->
                        lines.set(
                                at,
                                line.substring(0, line.indexOf(':') + 1) + " "
                                        + values.get(random.nextInt(values.size())) + (line.endsWith(",") ? "," : ""));
                }
            }
            String text = String.join("\n", lines);
            String said;
            try {
                said = MirrorMakerYaml.of(read(text)).json();
                converted++;
            } catch (InvalidSettingException e) {
                said = e.getMessage();
            } catch (RuntimeException e) {
                throw new AssertionError(text, e);
            }
            assertThat(said).as(text).doesNotContain("hunter2");
        }
        assertThat(converted).isBetween(rounds / 10, rounds * 9 / 10);
    }
}
