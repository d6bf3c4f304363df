package dev.twinkafka.schema;

import static dev.twinkafka.schema.Fixtures.CUSTOMER;
import static dev.twinkafka.schema.Fixtures.ENCRYPTION;
import static dev.twinkafka.schema.Fixtures.ORDER;
import static dev.twinkafka.schema.Fixtures.ORDER_BODY;
import static dev.twinkafka.schema.Fixtures.ORDER_JSON;
import static dev.twinkafka.schema.Fixtures.client;
import static dev.twinkafka.schema.Fixtures.codec;
import static dev.twinkafka.schema.Fixtures.framed;
import static dev.twinkafka.schema.Fixtures.quoted;
import static dev.twinkafka.schema.Fixtures.utf8;
import static dev.twinkafka.schema.Fixtures.withoutBrokers;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.twinkafka.internal.cluster.settings.ClusterName;
import dev.twinkafka.internal.schema.Schemas;
import dev.twinkafka.schema.RecordingSerde.Call;
import dev.twinkafka.test.LocalRegistry;
import java.io.IOException;
import java.net.ConnectException;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.avro.generic.GenericRecord;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.beans.factory.annotation.BeanFactoryAnnotationUtils;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;

/** What twin-kafka hands to Confluent's classes. What they do with it is not tested: see {@link ConfluentStandIns}. */
class ConfluentClassesTests {

    private static URLClassLoader standIns;

    @AutoClose
    private final LocalRegistry primary = LocalRegistry.builder().start();

    @AutoClose
    private final LocalRegistry secondary = LocalRegistry.builder().firstId(70).start();

    private final List<Call> calls = new ArrayList<>();

    private Function<Call, Object> answer = call -> utf8("ciphertext");

    @BeforeAll
    static void compile(@TempDir Path folder) throws IOException {
        standIns = ConfluentStandIns.compile(folder);
    }

    @AfterAll
    static void close() throws IOException {
        standIns.close();
    }

    @Test
    void offersTheirClientForEachCluster() throws Exception {
        Class<?> type = standIns.loadClass("io.confluent.kafka.schemaregistry.client.SchemaRegistryClient");
        application().run(context -> {
            assertThat(context.getBean(type))
                    .asString()
                    .contains(primary.url(), "ann:first", "AvroSchemaProvider", "identification.algorithm=https")
                    .doesNotContain("bob");
            assertThat(BeanFactoryAnnotationUtils.qualifiedBeanOfType(context.getBeanFactory(), type, "secondary"))
                    .asString()
                    .contains(secondary.url(), "bob:second")
                    .doesNotContain("ann");
        });
    }

    @ParameterizedTest
    @CsvSource({
        "orders-value,orders,TopicNameStrategy",
        "twin.test.Order,twin.test.Order,RecordNameStrategy",
        "orders-twin.test.Order,orders,TopicRecordNameStrategy"
    })
    void aSchemaWithRulesGoesThroughTheirSerializerUnderItsOwnSubject(String subject, String topic, String strategy) {
        secondary.register(subject, Map.of("schema", ORDER, "ruleSet", ENCRYPTION));

        application()
                .run(context -> assertThat(encode(context, subject, ORDER_JSON)).isEqualTo(utf8("ciphertext")));

        assertThat(calls).singleElement().satisfies(call -> {
            assertThat(call.topic()).isEqualTo(topic);
            assertThat(((GenericRecord) call.data()).get("quantity")).isEqualTo(3);
            assertThat(call.settings())
                    .containsAllEntriesOf(Map.of(
                            "schema.registry.url",
                            secondary.url(),
                            "basic.auth.user.info",
                            "bob:second",
                            "use.schema.id",
                            70,
                            "auto.register.schemas",
                            false,
                            "value.subject.name.strategy",
                            "io.confluent.kafka.serializers.subject." + strategy));
        });
    }

    @Test
    void aSchemaWithoutRulesDoesNot() {
        secondary.register("orders-value", ORDER);

        application()
                .run(context ->
                        assertThat(encode(context, "orders-value", ORDER_JSON)).isEqualTo(framed(70, ORDER_BODY)));

        assertThat(calls).isEmpty();
    }

    @Test
    void jsonIsHandedOverAsATreeInAnEnvelope() {
        secondary.register("customers-value", Map.of("schemaType", "JSON", "schema", CUSTOMER, "ruleSet", ENCRYPTION));

        application().run(context -> encode(context, "customers-value", Map.of("name", "Ann")));

        assertThat(calls.get(0).data())
                .isInstanceOf(com.fasterxml.jackson.databind.node.ObjectNode.class)
                .hasToString(quoted("{'schema':{'title':'Customer'},'payload':{'name':'Ann'}}"));
    }

    @Test
    void theirDeserializerDecryptsWithTheSourcesSettings() {
        byte[] plain = framed(primary.register("plain", ORDER), ORDER_BODY);
        byte[] encrypted = framed(
                primary.register("in-value", Map.of("schema", ORDER, "ruleSet", ENCRYPTION)), utf8("ciphertext"));
        answer = call -> codec(client(primary.url()))
                .decode("in", new RecordHeaders(), plain)
                .asAvro(GenericRecord.class);

        application()
                .withPropertyValues("schema.registry.serde.specific.avro.reader=true")
                .run(context -> assertThat(context.getBean(Schemas.class)
                                .codec(ClusterName.PRIMARY)
                                .decode("in", new RecordHeaders(), encrypted)
                                .json())
                        .asString()
                        .isEqualTo(ORDER_JSON));

        assertThat(calls.get(0).settings())
                .containsEntry("basic.auth.user.info", "ann:first")
                .doesNotContainKey("specific.avro.reader");
    }

    @Test
    void theirOutagesWaitAndTheirMessagesStayOut() {
        secondary.register("orders-value", Map.of("schema", ORDER, "ruleSet", ENCRYPTION));
        application().run(context -> {
            answer = call -> {
                throw new SerializationException("card 4111", new ConnectException());
            };
            assertThatExceptionOfType(RegistryUnavailableException.class)
                    .isThrownBy(() -> encode(context, "orders-value", ORDER_JSON))
                    .withMessageNotContaining("4111");

            answer = call -> {
                throw new SerializationException("card 4111");
            };
            assertThatExceptionOfType(SchemaException.class)
                    .isThrownBy(() -> encode(context, "orders-value", ORDER_JSON))
                    .withMessageNotContaining("4111")
                    .withNoCause();
        });
    }

    @Test
    void whatTheyDoNotBlameOnTheValueWaits() {
        secondary.register("orders-value", Map.of("schema", ORDER, "ruleSet", ENCRYPTION));
        application().run(context -> {
            for (Throwable cause :
                    List.of(new GeneralSecurityException(), new KeyNotFound(), new IllegalStateException())) {
                answer = call -> {
                    throw new SerializationException("Rule failed", cause);
                };
                assertThatExceptionOfType(RegistryUnavailableException.class)
                        .isThrownBy(() -> encode(context, "orders-value", ORDER_JSON));
            }
            answer = call -> {
                throw new NoClassDefFoundError();
            };
            assertThatExceptionOfType(RegistryUnavailableException.class)
                    .isThrownBy(() -> encode(context, "orders-value", ORDER_JSON));

            answer = call -> {
                throw new SerializationException("Rule failed", new RuleConditionException());
            };
            assertThatExceptionOfType(SchemaException.class)
                    .isThrownBy(() -> encode(context, "orders-value", ORDER_JSON));
        });
    }

    @ParameterizedTest
    @CsvSource({"ann:first,URL,ann:first@", "ann:p%2Fw,USER_INFO,basic.auth.user.info=ann:p/w"})
    void theyAreToldOfALoginInTheUrl(String login, String source, String given) throws Exception {
        Class<?> type = standIns.loadClass("io.confluent.kafka.schemaregistry.client.SchemaRegistryClient");
        withoutBrokers()
                .withClassLoader(standIns)
                .withPropertyValues("schema.registry.url=" + primary.url().replace("//", "//" + login + "@"))
                .run(context -> assertThat(context.getBean(type))
                        .asString()
                        .contains("basic.auth.credentials.source=" + source, given));
    }

    @Test
    void aManagedIdentitysTokensComeFromTheirProvider() {
        ApplicationContextRunner managed = withoutBrokers()
                .withPropertyValues(
                        "schema.registry.url=" + primary.url(),
                        "schema.registry.bearer.auth.credentials.source=UAMI",
                        "schema.registry.bearer.auth.uami.endpoint.url=" + primary.url(),
                        "schema.registry.bearer.auth.uami.endpoint.query=shop");

        managed.withClassLoader(standIns)
                .run(context -> context.getBean(SchemaRegistryClient.class).subjects());
        assertThat(Fixtures.logins(primary)).containsExactly("Bearer for-shop");
        managed.run(context -> assertThat(context).getFailure().hasMessageContaining("kafka-schema-registry-client"));
    }

    private ApplicationContextRunner application() {
        RecordingSerde.ANSWERS.put(primary.url(), call -> {
            calls.add(call);
            return answer.apply(call);
        });
        return withoutBrokers()
                .withClassLoader(standIns)
                .withPropertyValues(
                        "schema.registry.url=" + primary.url(),
                        "schema.registry.basic.auth.user.info=ann:first",
                        "schema.registry.serde." + RecordingSerde.KEY + "=" + primary.url(),
                        "secondary.schema.registry.url=" + secondary.url(),
                        "secondary.schema.registry.basic.auth.user.info=bob:second",
                        "secondary.schema.registry.serde." + RecordingSerde.KEY + "=" + primary.url());
    }

    private static byte[] encode(ApplicationContext context, String subject, Object value) {
        return context.getBean(Schemas.class)
                .codec(ClusterName.SECONDARY)
                .encode("any", new RecordHeaders(), subject, "latest", value);
    }

    public static class KeyNotFound extends Exception {

        private static final long serialVersionUID = 1L;

        public int getStatus() {
            return 404;
        }
    }

    private static final class RuleConditionException extends Exception {

        private static final long serialVersionUID = 1L;
    }
}
