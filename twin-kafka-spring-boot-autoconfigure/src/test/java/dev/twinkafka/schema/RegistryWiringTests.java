package dev.twinkafka.schema;

import static dev.twinkafka.schema.Fixtures.ORDER;
import static dev.twinkafka.schema.Fixtures.ORDER_BODY;
import static dev.twinkafka.schema.Fixtures.basic;
import static dev.twinkafka.schema.Fixtures.framed;
import static dev.twinkafka.schema.Fixtures.logins;
import static dev.twinkafka.schema.Fixtures.withoutBrokers;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.twinkafka.autoconfigure.KafkaPublisherAutoConfiguration;
import dev.twinkafka.internal.cluster.settings.ClusterName;
import dev.twinkafka.internal.config.InvalidSettingException;
import dev.twinkafka.internal.schema.Schemas;
import dev.twinkafka.publish.KafkaPublisher;
import dev.twinkafka.test.LocalCluster;
import dev.twinkafka.test.LocalRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.health.contributor.Status;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.core.ProducerFactory;

@ExtendWith(OutputCaptureExtension.class)
@Isolated("It captures the log")
class RegistryWiringTests {

    @AutoClose
    private final LocalRegistry primary = LocalRegistry.builder().start();

    @AutoClose
    private final LocalRegistry secondary = LocalRegistry.builder().start();

    private final ApplicationContextRunner both = withoutBrokers()
            .withPropertyValues(
                    "schema.registry.url=" + primary.url(), "secondary.schema.registry.url=" + secondary.url());

    @TempDir
    Path folder;

    @Test
    void withNoRegistryThereIsNoClientAndUsingOneNamesTheKey() {
        withoutBrokers().withPropertyValues("schema.registry.url=").run(context -> {
            assertThat(context)
                    .doesNotHaveBean(SchemaRegistryClient.class)
                    .doesNotHaveBean("schema.registryHealthIndicator");
            assertThatThrownBy(() -> context.getBean(Schemas.class).codec(ClusterName.SECONDARY))
                    .hasMessageStartingWith("secondary.schema.registry.url is not set");
        });
    }

    @Test
    void aQualifiedPublisherOrClientOfAnyNameReplacesTheSecondarysAlone() {
        both.withConfiguration(AutoConfigurations.of(KafkaPublisherAutoConfiguration.class))
                .withUserConfiguration(CloudBeans.class, Injected.class, Publishers.class)
                .run(context -> {
                    assertThat(context.getBean(Injected.class).plain)
                            .isSameAs(context.getBean("primarySchemaRegistryClient"));
                    assertThat(context.getBean(Injected.class).qualified).isSameAs(context.getBean("cloudRegistry"));
                    assertThat(context.getBean(Publishers.class).plain())
                            .isSameAs(context.getBean("primaryKafkaPublisher"));
                    assertThat(context.getBean(Publishers.class).qualified())
                            .isSameAs(context.getBean("cloudPublisher"));
                });
    }

    @Test
    void theSerializersLoginComesLastAndOnlyForTheSameRegistry() {
        ApplicationContextRunner existing = both.withUserConfiguration(Injected.class)
                .withPropertyValues(
                        "spring.kafka.properties.schema.registry.url=" + primary.url() + "/",
                        "spring.kafka.properties.basic.auth.credentials.source=USER_INFO",
                        "spring.kafka.properties.basic.auth.user.info=ann:s3cret",
                        "secondary.kafka.properties.schema.registry.url=" + primary.url(),
                        "secondary.kafka.properties.basic.auth.user.info=bob:s3cret");
        existing.run(context -> {
            context.getBean(Injected.class).plain.subjects();
            context.getBean(Injected.class).qualified.subjects();
            assertThat(logins(primary)).containsExactly(basic("ann:s3cret"));
            assertThat(logins(secondary)).containsOnlyNulls();
        });
        existing.withPropertyValues("schema.registry.bearer.auth.token=own").run(context -> {
            context.getBean(Injected.class).plain.subjects();
            assertThat(logins(primary)).containsExactlyInAnyOrder(basic("ann:s3cret"), "Bearer own");
        });
    }

    @Test
    void theSerializersTrustStoreIsTakenAndTheBrokersIsNot() {
        ApplicationContextRunner existing =
                both.withPropertyValues("spring.kafka.properties.schema.registry.url=" + primary.url());
        String store = "ssl.truststore.location=" + folder.resolve("absent.jks");
        existing.withPropertyValues("spring.kafka.properties." + store)
                .run(context -> assertThat(context).hasNotFailed());
        existing.withPropertyValues("spring.kafka.properties.schema.registry." + store)
                .run(context -> assertThat(context).getFailure().hasMessageContaining("absent.jks"));
    }

    @ParameterizedTest
    @CsvSource({"mock://test,a mock registry", "http://ann:s3cret@schema_registry:8081,an underscore"})
    void aUrlForTheSerializersAloneFailsOnlyWhatNeedsIt(String url, String reason, CapturedOutput output) {
        withoutBrokers().withPropertyValues("schema.registry.url=" + url).run(context -> {
            assertThat(context)
                    .doesNotHaveBean(SchemaRegistryClient.class)
                    .doesNotHaveBean("schema.registryHealthIndicator");
            assertThatThrownBy(() -> context.getBean(Schemas.class).codec(ClusterName.PRIMARY))
                    .hasMessageStartingWith("schema.registry.url is '")
                    .hasMessageContaining(reason);
            assertThat(output).contains(reason).doesNotContain("s3cret");
        });
    }

    @Test
    void plainInjectionNeverGetsTheSecondary() {
        withoutBrokers()
                .withPropertyValues("secondary.schema.registry.url=" + secondary.url())
                .withUserConfiguration(Injected.class)
                .run(context -> {
                    assertThat(context.getBean(Injected.class).plain).isNull();
                    assertThat(context.getBean(Injected.class).qualified).isNotNull();
                    assertThat(context.getBean(Schemas.class)
                                    .registriesDiffer(ClusterName.PRIMARY, ClusterName.SECONDARY))
                            .isFalse();
                    assertThatThrownBy(() -> context.getBean(Schemas.class)
                                    .translator(ClusterName.SECONDARY, ClusterName.PRIMARY, false, "topic", true))
                            .hasMessageStartingWith("schema.registry.url is not set");
                });
    }

    @Test
    void eachRegistrySeesOnlyItsOwnCredentials(CapturedOutput output) throws IOException {
        both.withUserConfiguration(Injected.class)
                .withPropertyValues(
                        "schema.registry.basic-auth.user-info=ann:first-s3cret",
                        "schema.registry.serde.auto.register.schemas=false",
                        "secondary.schema.registry.properties="
                                + file(
                                        "\uFEFFbasic.auth.credentials.source = USER_INFO \r\nschema.registry.basic.auth.user.info='bob:p:@${PASSWORD:s3cret}'\r\n"))
                .run(context -> {
                    assertThat(primary.requests()).as("requests at start-up").isEmpty();
                    context.getBean(Injected.class).plain.subjects();
                    context.getBean(Injected.class).qualified.subjects();

                    assertThat(logins(primary)).containsExactly(basic("ann:first-s3cret"));
                    assertThat(logins(secondary)).containsExactly(basic("bob:p:@s3cret"));
                    assertThat(context.getBean(Schemas.class)
                                    .registriesDiffer(ClusterName.PRIMARY, ClusterName.SECONDARY))
                            .isTrue();
                    assertThat(producerSettings(context, "kafkaProducerFactory"))
                            .containsAllEntriesOf(Map.of(
                                    "schema.registry.url",
                                    primary.url(),
                                    "basic.auth.credentials.source",
                                    "USER_INFO",
                                    "basic.auth.user.info",
                                    "ann:first-s3cret",
                                    "auto.register.schemas",
                                    "false",
                                    "schema.registry.ssl.endpoint.identification.algorithm",
                                    "https"));
                    assertThat(producerSettings(context, "secondaryKafkaProducerFactory"))
                            .containsEntry("schema.registry.url", secondary.url())
                            .containsEntry("basic.auth.user.info", "bob:p:@s3cret")
                            .doesNotContainKey("auto.register.schemas");
                });
        assertThat(output).doesNotContain("s3cret");
    }

    @Test
    void aClientWithARegistryOfItsOwnGetsNoCredentials() {
        both.withPropertyValues(
                        "schema.registry.basic.auth.user.info=ann:s3cret",
                        "spring.kafka.producer.properties.schema.registry.url=mock://own")
                .run(context -> assertThat(producerSettings(context, "kafkaProducerFactory"))
                        .containsEntry("schema.registry.url", "mock://own")
                        .doesNotContainKey("basic.auth.user.info"));
    }

    @Test
    void theConsumerIdentityReadsOnlyItsOwnKeys() throws IOException {
        byte[] record = framed(primary.register("in-value", ORDER), ORDER_BODY);
        both.withPropertyValues(
                        "schema.registry.url=" + primary.url().replace("//", "//writer:w@"),
                        "schema.registry.serde.normalize.schemas=true",
                        "schema.registry.request.header.X-Writer=yes",
                        "schema.registry.consumer.properties=" + file("bearer.auth.token=reader"),
                        "schema.registry.consumer.serde.specific.avro.reader=true")
                .run(context -> {
                    context.getBean(Schemas.class).codec(ClusterName.PRIMARY).decode("in", new RecordHeaders(), record);

                    assertThat(logins(primary)).containsExactly("Bearer reader");
                    assertThat(primary.requests().get(0).headers()).doesNotContainKey("X-Writer");
                    Map<String, Object> consumer = ((ConsumerFactory<?, ?>) context.getBean("kafkaConsumerFactory"))
                            .getConfigurationProperties();
                    assertThat(consumer)
                            .containsEntry("schema.registry.url", primary.url())
                            .containsEntry("specific.avro.reader", "true")
                            .doesNotContainKey("normalize.schemas");
                });
    }

    @Test
    void aBlankConsumerIdentityIsOff() {
        both.withPropertyValues(
                        "schema.registry.bearer.auth.token=shared",
                        "schema.registry.consumer.properties=",
                        "schema.registry.consumer.serde.bearer.auth.token=")
                .run(context -> {
                    context.getBean(Schemas.class)
                            .codec(ClusterName.PRIMARY)
                            .decode("in", new RecordHeaders(), framed(primary.register("in-value", ORDER), ORDER_BODY));

                    assertThat(logins(primary)).containsExactly("Bearer shared");
                });
    }

    @Test
    void aKafkaClientFileMayHoldTheRegistryAndLendItsLogin() throws IOException {
        withoutBrokers()
                .withPropertyValues(
                        "kafka.producer.properties=" + file("""
                security.protocol=SASL_PLAINTEXT
                sasl.mechanism=PLAIN
                sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule required username="ann" password="s3cret";
                schema.registry.url=%s
                basic.auth.credentials.source=SASL_INHERIT
                """.formatted(primary.url())),
                        "kafka.consumer.enabled=false")
                .run(context -> {
                    context.getBean(SchemaRegistryClient.class).subjects();

                    assertThat(logins(primary)).containsExactly(basic("ann:s3cret"));
                });
    }

    @Test
    void readsEnvironmentVariablesAndIgnoresThoseOfKubernetes(CapturedOutput output) {
        Map<String, Object> variables = Map.of(
                "SCHEMA_REGISTRY_URL",
                primary.url(),
                "SCHEMA_REGISTRY_BASIC_AUTH_USER_INFO",
                "ann:s3cret",
                "SCHEMA_REGISTRY_PORT",
                "tcp://127.0.0.1:1");
        withoutBrokers()
                .withInitializer(context -> context.getEnvironment()
                        .getPropertySources()
                        .addFirst(new SystemEnvironmentPropertySource("test-systemEnvironment", variables)))
                .run(context -> {
                    context.getBean(SchemaRegistryClient.class).subjects();

                    assertThat(logins(primary)).containsExactly(basic("ann:s3cret"));
                });
        assertThat(output).doesNotContain("schema.registry.port");
    }

    @Test
    void oneRegistryForBothClustersDoesNotDiffer() {
        both.withPropertyValues("secondary.schema.registry.url=" + primary.url() + "/")
                .run(context -> assertThat(context.getBean(Schemas.class)
                                .registriesDiffer(ClusterName.PRIMARY, ClusterName.SECONDARY))
                        .isFalse());
    }

    @Test
    void aWrongSettingFailsStartUpWithThatClustersKey() {
        both.withPropertyValues("secondary.schema.registry.cache.ttl=soon")
                .run(context -> assertThat(context)
                        .getFailure()
                        .rootCause()
                        .isInstanceOf(InvalidSettingException.class)
                        .hasMessageStartingWith("secondary.schema.registry.cache.ttl is 'soon'"));
    }

    @Test
    void healthFollowsEachRegistry() {
        primary.stop();
        both.withPropertyValues("kafka.health.startup.grace=1h", "secondary.schema.registry.health.required=false")
                .run(context -> {
                    HealthIndicator first = context.getBean("schema.registryHealthIndicator", HealthIndicator.class);
                    HealthIndicator second =
                            context.getBean("secondary.schema.registryHealthIndicator", HealthIndicator.class);
                    assertThat(first.health().getStatus()).isEqualTo(Status.UNKNOWN);
                    primary.start();
                    secondary.failWith(40301);
                    assertThat(first.health().getStatus()).isEqualTo(Status.UP);
                    assertThat(second.health().getStatus())
                            .as("with no right to list subjects")
                            .isEqualTo(Status.UP);

                    primary.failWith(401);
                    secondary.stop();
                    assertThat(first.health().getStatus()).isEqualTo(Status.DOWN);
                    assertThat(first.health().getDetails())
                            .containsEntry("href", primary.url())
                            .extractingByKey("error")
                            .asString()
                            .contains("refuses the credentials");
                    assertThat(second.health().getStatus().getCode()).isEqualTo("DEGRADED");
                });
    }

    private static Map<String, Object> producerSettings(ApplicationContext context, String bean) {
        return ((ProducerFactory<?, ?>) context.getBean(bean)).getConfigurationProperties();
    }

    private String file(String text) throws IOException {
        return "file:" + Files.writeString(Files.createTempFile(folder, "", ".properties"), text);
    }

    record Publishers(
            KafkaPublisher plain, @Qualifier("secondary") KafkaPublisher qualified) {}

    static class CloudBeans {

        @Bean
        @Qualifier("secondary")
        KafkaPublisher cloudPublisher() {
            return topic -> null;
        }

        @Bean
        @Qualifier("secondary")
        SchemaRegistryClient cloudRegistry() {
            return Fixtures.client("http://127.0.0.1:" + LocalCluster.freePort());
        }
    }

    static class Injected {

        @Autowired(required = false)
        SchemaRegistryClient plain;

        @Autowired(required = false)
        @Qualifier("secondary")
        SchemaRegistryClient qualified;
    }
}
