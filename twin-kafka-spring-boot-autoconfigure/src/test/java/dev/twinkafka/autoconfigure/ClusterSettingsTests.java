package dev.twinkafka.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;

import dev.twinkafka.internal.cluster.Clusters;
import dev.twinkafka.internal.cluster.settings.ClientRole;
import dev.twinkafka.internal.cluster.settings.HealthSettings;
import dev.twinkafka.internal.config.InvalidSettingException;
import dev.twinkafka.internal.environment.SerializerSettings;
import dev.twinkafka.internal.factories.KafkaCluster;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.function.Consumer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.kafka.autoconfigure.KafkaConnectionDetails;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.kafka.core.KafkaAdmin;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** How settings are found and merged. No test here builds a client, so no address is resolved or dialled. */
@ExtendWith(OutputCaptureExtension.class)
@Isolated("It captures the log")
class ClusterSettingsTests {

    private static final String PLAIN = "org.apache.kafka.common.security.plain.PlainLoginModule required ";

    private final ApplicationContextRunner runner = ClusterContexts.unaddressed();

    @TempDir
    private Path folder;

    @Test
    void addressesHaveDefaultsAndAreLoggedWithTheirOrigin(CapturedOutput output) {
        clusters(withVariables(Map.of()), clusters -> {
            assertThat(clusters.primary().bootstrapServers()).isEqualTo("127.0.0.1:9092");
            assertThat(clusters.secondary().bootstrapServers()).isEqualTo("127.0.0.1:8092");
        });
        assertThat(output).contains("The secondary cluster is at 127.0.0.1:8092, from the default");
    }

    @Test
    void thePrimarysVariableIsOnlyADefaultWhileTheSecondarysWins() {
        ApplicationContextRunner both = withVariables(
                Map.of("KAFKA_BOOTSTRAP_SERVERS", "a.invalid:1", "SECONDARY_KAFKA_BOOTSTRAP_SERVERS", "b.invalid:1"));
        clusters(
                both,
                clusters -> assertThat(clusters.primary().bootstrapServers()).isEqualTo("a.invalid:1"));
        clusters(
                both.withPropertyValues(
                        "spring.kafka.bootstrap-servers=c.invalid:1", "secondary.kafka.bootstrap-servers=d.invalid:1"),
                clusters -> {
                    assertThat(clusters.primary().bootstrapServers()).isEqualTo("c.invalid:1");
                    assertThat(clusters.secondary().bootstrapServers()).isEqualTo("b.invalid:1");
                });
    }

    @Test
    void dotsAndDashesAreOneSpellingAndTwinsInheritOnlyWhatIsMarked(CapturedOutput output) {
        runner.withPropertyValues(
                        "secondary.kafka.bootstrap.servers=b.invalid:1",
                        "kafka.health.startup-grace=7s",
                        "kafka.health.required=false",
                        "kafka.correlation-id-header=corr",
                        "secondary.kafka.health.timeout=2s",
                        "kafka.cluster.identity=one")
                .run(context -> {
                    KafkaCluster secondary =
                            (KafkaCluster) context.getBean(Clusters.class).secondary();
                    assertThat(secondary.bootstrapServers()).isEqualTo("b.invalid:1");
                    assertThat(secondary.settings().health())
                            .isEqualTo(new HealthSettings(Duration.ofSeconds(2), Duration.ofSeconds(7), true));
                    assertThat(secondary.headerNames().correlationId()).isEqualTo("corr");
                });
        assertThat(output).doesNotContain("is not a setting");
    }

    @Test
    void anUnknownSecondaryKeyIsReportedWithoutItsValue(CapturedOutput output) {
        clusters(
                runner.withPropertyValues(
                        "secondary.kafka.login=hunter2",
                        "secondary.kafka.properties.linger.ms=5",
                        "secondary.kafka.consumer.group-id=g"),
                clusters -> {});
        assertThat(output)
                .containsOnlyOnce("is not a setting")
                .contains("secondary.kafka.login")
                .doesNotContain("hunter2");
    }

    @Test
    void aServiceConnectionBeatsSpringWhichBeatsTheFileWhichBeatsDefaults() throws IOException {
        ApplicationContextRunner withFile = runner.withPropertyValues(
                "secondary.kafka.producer.properties="
                        + file("bootstrap.servers=file.invalid:1\nacks=1\nlinger.ms=1\nvalue.serializer="
                                + ByteArraySerializer.class.getName()),
                "secondary.kafka.producer.properties.linger.ms=2");
        clusters(
                withFile,
                clusters -> assertThat(clusters.secondary().producerSettings())
                        .containsOnly(
                                Map.entry("bootstrap.servers", List.of("file.invalid:1")),
                                Map.entry("acks", "1"),
                                Map.entry("linger.ms", "2"),
                                Map.entry("key.serializer", StringSerializer.class),
                                Map.entry("value.serializer", ByteArraySerializer.class.getName())));
        ApplicationContextRunner withSpring = withFile.withPropertyValues(
                "secondary.kafka.bootstrap-servers=spring.invalid:1",
                "secondary.kafka.producer.value-serializer=" + StringSerializer.class.getName());
        clusters(
                withSpring,
                clusters -> assertThat(clusters.secondary().producerSettings())
                        .containsEntry("bootstrap.servers", List.of("spring.invalid:1"))
                        .containsEntry("value.serializer", StringSerializer.class));
        clusters(
                withSpring.withBean(
                        "secondaryKafkaConnectionDetails",
                        KafkaConnectionDetails.class,
                        () -> () -> List.of("connection.invalid:1")),
                clusters -> {
                    assertThat(clusters.secondary().bootstrapServers()).isEqualTo("connection.invalid:1");
                    assertThat(clusters.primary().bootstrapServers()).doesNotContain("connection");
                });
    }

    @Test
    void defaultFilesOnTheClassPathServeTheirOwnCluster() throws IOException {
        Files.writeString(folder.resolve("kafka-producer.properties"), "bootstrap.servers=a.invalid:1");
        Files.writeString(
                folder.resolve("secondary-kafka-consumer.properties"),
                "bootstrap.servers=b.invalid:1\nisolation.level=read_committed");
        try (URLClassLoader loader = new URLClassLoader(
                new URL[] {folder.toUri().toURL()}, getClass().getClassLoader())) {
            clusters(runner.withClassLoader(loader), clusters -> {
                assertThat(clusters.primary().bootstrapServers()).isEqualTo("a.invalid:1");
                assertThat(clusters.secondary().bootstrapServers()).isEqualTo("b.invalid:1");
                assertThat(clusters.secondary().consumerSettings()).containsEntry("isolation.level", "read_committed");
            });
        }
    }

    @Test
    void aListTakesTheFirstFileThatExists() throws IOException {
        clusters(
                runner.withPropertyValues("kafka.consumer.properties=classpath:/absent.properties, "
                        + file("bootstrap.servers=a.invalid:1") + "," + file("bootstrap.servers=b.invalid:1")),
                clusters -> assertThat(clusters.primary().bootstrapServers()).isEqualTo("a.invalid:1"));
    }

    @Test
    void aConsolesFileServesEveryClientOfItsClusterAndNoneOfTheOther() throws IOException {
        runner.withPropertyValues("kafka.producer.properties=" + file("""
                bootstrap.servers=SASL_SSL://a.invalid:9092 , [::1]:9093
                security.protocol=sasl_ssl
                sasl.mechanisms=plain
                sasl.username=KEY
                sasl.password=a$b;c="d
                compression.type=zstd
                basic.auth.user.info=user:secret
                """)).run(context -> {
            Clusters clusters = context.getBean(Clusters.class);
            for (Map<String, Object> client : List.of(
                    clusters.primary().producerSettings(),
                    clusters.primary().consumerSettings(),
                    context.getBean(KafkaAdmin.class).getConfigurationProperties())) {
                assertThat(client)
                        .containsEntry("bootstrap.servers", List.of("a.invalid:9092", "[::1]:9093"))
                        .containsEntry("security.protocol", "SASL_SSL")
                        .containsEntry("sasl.mechanism", "PLAIN")
                        .containsEntry("sasl.jaas.config", PLAIN + "password=\"a$b;c=\\\"d\" username=\"KEY\";")
                        .doesNotContainKeys("sasl.password", "sasl.mechanisms");
            }
            assertThat(clusters.primary().settings().client(ClientRole.PRODUCER).registryKeys())
                    .containsExactly(Map.entry("basic.auth.user.info", "user:secret"));
            assertThat(clusters.secondary().producerSettings())
                    .containsOnlyKeys("bootstrap.servers", "key.serializer", "value.serializer");
            assertThat(clusters.primary()
                            .describe(new ExecutionException(new IllegalStateException(
                                    "a$b;c=\"d\nand secret at https://u:p@host" + "x".repeat(900)))))
                    .startsWith("IllegalStateException: [hidden] and [hidden] at https://[hidden]@host")
                    .hasSize(500);
        });
    }

    @Test
    void aMissingSemicolonIsAddedAndAMisleadingPrefixIsReported(CapturedOutput output) throws IOException {
        clusters(
                runner.withPropertyValues("kafka.producer.properties="
                        + file("sasl.jaas.config=" + PLAIN
                                + "password=\"p\"\nbootstrap.servers=SASL_SSL://a.invalid:1")),
                clusters -> assertThat(clusters.primary().producerSettings())
                        .containsEntry("sasl.jaas.config", PLAIN + "password=\"p\";"));
        assertThat(output)
                .contains(
                        "starts with SASL_SSL://, but Kafka ignores that and uses security.protocol, which is PLAINTEXT");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            sasl.jaas.config=x.PlainLoginModule required username="u" password=Endpoint=sb://x/;Key=hunter2; | sasl.jaas.config
            sasl.jaas.config=x.PlainLoginModule required username="u" password=“hunter2”;                    | curly quotes
            sasl.jaas.config=x.PlainLoginModule required password="a";~sasl.mechanism=PLAIN~sasl.username=u~sasl.password=hunter2 | different credentials
            sasl.username=u~sasl.password=hunter2           | sasl.mechanism is not set
            security.protocol=SASL_SSL~sasl.jaas.config=x.PlainLoginModule required password="hunter2"; | sasl.mechanism is not set
            sasl.mechanism=PLAIN~sasl.password=hunter2      | sasl.username is missing
            sasl.mechanism=PLAIN~sasl.mechanisms=GSSAPI     | sasl.mechanisms and sasl.mechanism
            bootstrap.servers=Endpoint=sb://x/;Key=hunter2  | bootstrap.servers
            bootstrap.servers=a.invalid                     | bootstrap.servers is 'a.invalid'
            security.protocol=TLS                           | security.protocol is 'TLS'
            linger.ms=5 # hunter2                           | linger.ms
            ssl.key.location=/key.pem                       | ssl.keystore.location
            spring.kafka.bootstrap-servers=a.invalid:1      | Spring's key
            acks=all                                        | bootstrap.servers is not set
            ~                                               | holds no settings
            """)
    void aBrokenFileIsNamedWithItsKeyAndNoSecret(String lines, String message) throws IOException {
        String location = file(lines.replace('~', '\n'));
        runner.withPropertyValues("secondary.kafka.producer.properties=" + location)
                .run(context -> assertThat(context)
                        .getFailure()
                        .rootCause()
                        .isInstanceOf(InvalidSettingException.class)
                        .hasMessageContainingAll(location, message)
                        .hasMessageNotContaining("hunter2"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            secondary.kafka.consumer.properties=file:absent.properties | secondary.kafka.consumer.properties is 'file:absent.properties': no such file
            kafka.producer.properties=file:.                           | it is a directory
            kafka.producer.properties=https://config.invalid/a         | only local files
            kafka.producer.enabled=perhaps                             | kafka.producer.enabled is 'perhaps'
            secondary.kafka.health.timeout=soon                        | secondary.kafka.health.timeout is 'soon'
            kafka.health.timeout=0                                     | kafka.health.timeout is '0'
            kafka.cluster.vendor=acme                                  | kafka.cluster.vendor is 'acme'
            kafka.cluster.alias=on prem                                | kafka.cluster.alias is 'on prem'
            kafka.cluster.alias=secondary                              | the same alias
            secondary.kafka.listener.concurrency=many                  | secondary.kafka.listener.concurrency is 'many'
            secondary.kafka.ssl.bundle=absent                          | secondary.kafka.ssl.bundle is 'absent'
            secondary.kafka.jaas.enabled=true                          | secondary.kafka.jaas.enabled
            secondary.kafka.streams.application-id=a                   | secondary.kafka.streams.application-id
            spring.kafka.consumer.heartbeat-interval=1s~spring.kafka.consumer.properties.group.protocol=consumer | group.protocol=consumer and heartbeat.interval.ms
            spring.kafka.jaas.enabled=true~secondary.kafka.security.protocol=SASL_SSL~secondary.kafka.properties.sasl.mechanism=PLAIN | the primary's credentials
            kafka.producer.enabled=false~spring.kafka.producer.transaction-id-prefix=tx | kafka.producer.enabled is 'false'
            """)
    void aWrongSettingFailsStartUp(String settings, String message) {
        runner.withPropertyValues(settings.split("~"))
                .run(context -> assertThat(context)
                        .getFailure()
                        .rootCause()
                        .isInstanceOf(InvalidSettingException.class)
                        .hasMessageContaining(message));
    }

    @Test
    void eventHubsIsKnownByItsAddressAndItsLimitsAreOnlyDefaults(CapturedOutput output) {
        runner.withPropertyValues(
                        "secondary.kafka.bootstrap-servers=example.servicebus.windows.net:9093",
                        "secondary.kafka.producer.properties.max.request.size=2000000")
                .run(context -> {
                    Clusters clusters = context.getBean(Clusters.class);
                    assertThat(clusters.secondary().createsTopics()).isFalse();
                    assertThat(clusters.secondary().producerSettings())
                            .containsEntry("max.request.size", "2000000")
                            .containsEntry("metadata.max.idle.ms", 180_000);
                    for (Map<String, Object> client : List.of(
                            clusters.secondary().producerSettings(),
                            clusters.secondary().consumerSettings(),
                            context.getBean("secondaryKafkaAdmin", KafkaAdmin.class)
                                    .getConfigurationProperties())) {
                        assertThat(client)
                                .containsEntry("connections.max.idle.ms", 180_000)
                                .containsEntry("metadata.max.age.ms", 180_000)
                                .containsEntry("request.timeout.ms", 60_000)
                                .doesNotContainKey("session.timeout.ms");
                    }
                    assertThat(clusters.primary().createsTopics()).isTrue();
                    assertThat(clusters.primary().producerSettings()).doesNotContainKey("connections.max.idle.ms");
                });
        assertThat(output).contains("max.request.size=2000000, above the Event Hubs limit of 1046528");
    }

    @Test
    void bothTokenUrlsJoinTheAllowListBesideTheOperators() {
        String list = "org.apache.kafka.sasl.oauthbearer.allowed.urls";
        runner.withSystemProperties(list + "=https://old.invalid/keys")
                .withPropertyValues(
                        "spring.kafka.properties.sasl.oauthbearer.token.endpoint.url=https://a.invalid/token",
                        "secondary.kafka.consumer.properties.bearer.auth.issuer.endpoint.url=https://b.invalid/token")
                .run(context -> assertThat(System.getProperty(list))
                        .isEqualTo("https://old.invalid/keys,https://a.invalid/token,https://b.invalid/token"));
    }

    @Test
    void serializerSettingsReachTheirOwnFactoryAndYieldToTheUsers() {
        clusters(
                runner.withBean(
                                SerializerSettings.class,
                                () -> (side, role) -> Map.of("for", side + " " + role, "mine", "no"))
                        .withPropertyValues("secondary.kafka.properties.mine=yes"),
                clusters -> assertThat(clusters.secondary().consumerSettings())
                        .containsEntry("for", "secondary CONSUMER")
                        .containsEntry("mine", "yes"));
    }

    @Test
    void anEmbeddedBrokerDoesNotLeaveTheSecondaryPointingAtARealCluster() {
        ApplicationContextRunner embedded = runner.withBean("embeddedKafka", Object.class);
        embedded.run(context -> assertThat(context).hasNotFailed());
        embedded.withPropertyValues("secondary.kafka.bootstrap-servers=real.invalid:1")
                .run(context -> assertThat(context)
                        .getFailure()
                        .rootCause()
                        .hasMessageContaining("@EmbeddedKafka replaces only the primary"));
    }

    @Test
    void theIdeKnowsEverySecondaryKeyWithADescription() throws IOException {
        Map<String, JsonNode> keys = new HashMap<>();
        JsonMapper.shared()
                .readTree(Path.of("target/classes/META-INF/spring-configuration-metadata.json"))
                .get("properties")
                .forEach(key -> keys.put(key.get("name").asString(), key));
        assertThat(keys)
                .containsKeys(
                        "secondary.kafka.listener.ack-mode",
                        "secondary.kafka.consumer.ssl.bundle",
                        "secondary.kafka.health.required",
                        "secondary.schema.registry.url",
                        "yaml.secondary.kafka.flow.adapter",
                        "kafka.dlq.timeout.ms")
                .doesNotContainKeys("secondary.kafka.jaas.enabled", "secondary.kafka.dlq.timeout.ms");
        keys.keySet().removeIf(name -> !name.matches("(secondary|kafka|schema|yaml)\\..*"));
        assertThat(keys)
                .allSatisfy((name, key) -> assertThat(key.path("description").asString(""))
                        .as(name)
                        .isNotBlank());
    }

    private ApplicationContextRunner withVariables(Map<String, Object> variables) {
        return runner.withInitializer(context -> {
            context.getEnvironment().getPropertySources().remove("systemEnvironment");
            context.getEnvironment()
                    .getPropertySources()
                    .addFirst(new SystemEnvironmentPropertySource("systemEnvironment", variables));
        });
    }

    private static void clusters(ApplicationContextRunner runner, Consumer<Clusters> check) {
        runner.run(context -> check.accept(context.getBean(Clusters.class)));
    }

    private String file(String text) throws IOException {
        return "file:" + Files.writeString(Files.createTempFile(folder, "client", ".properties"), text);
    }
}
