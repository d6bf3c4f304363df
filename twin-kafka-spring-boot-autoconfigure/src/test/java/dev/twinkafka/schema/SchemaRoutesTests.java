package dev.twinkafka.schema;

import static dev.twinkafka.schema.Fixtures.CUSTOMER;
import static dev.twinkafka.schema.Fixtures.ORDER;
import static dev.twinkafka.schema.Fixtures.ORDER_BODY;
import static dev.twinkafka.schema.Fixtures.ORDER_JSON;
import static dev.twinkafka.schema.Fixtures.PROTO;
import static dev.twinkafka.schema.Fixtures.client;
import static dev.twinkafka.schema.Fixtures.framed;
import static dev.twinkafka.schema.Fixtures.hex;
import static dev.twinkafka.schema.Fixtures.route;
import static dev.twinkafka.schema.Fixtures.utf8;
import static dev.twinkafka.schema.Fixtures.withRoutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.twinkafka.internal.config.InvalidSettingException;
import dev.twinkafka.internal.schema.Schemas;
import dev.twinkafka.listener.BridgeListener;
import dev.twinkafka.test.LocalRegistry;
import dev.twinkafka.test.TwinClusters;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.apache.avro.generic.GenericRecord;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Header;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ApplicationContext;

/** Routes between two real clusters whose registries give the same ids to different schemas. */
@ExtendWith(OutputCaptureExtension.class)
class SchemaRoutesTests {

    private static final Duration TIMEOUT = Duration.ofSeconds(60);

    private final TwinClusters clusters = TwinClusters.shared();

    @AutoClose
    private final LocalRegistry source = LocalRegistry.builder().start();

    @AutoClose
    private final LocalRegistry target = LocalRegistry.builder().start();

    private final String in = Topics.create(clusters.primary());

    private final String out = in + ".out";

    private final String deadLetters = Topics.create(clusters.primary());

    private final byte[] order = framed(source.register(in + "-value", ORDER), ORDER_BODY);

    @BeforeEach
    void takeTheTargetsFirstId() {
        target.register("filler", "\"boolean\"");
    }

    @ParameterizedTest
    @ValueSource(strings = {"at-least-once", "exactly-once"})
    void translationChangesOnlyTheIdsOfEachTypeAndOfATombstonesKey(String delivery) {
        byte[] key = framed(source.register(in + "-key", "\"string\""), hex("026b"));
        byte[] json = framed(source.register("json", "JSON", CUSTOMER), utf8("{ \"name\": \"Ann\" }"));
        byte[] proto = framed(source.register("proto", "PROTOBUF", PROTO), hex("04020208ac02"));
        write(record(key, order), record(null, json), record(null, proto), record(key, null));

        application("schema.translate=key,value", "delivery=" + delivery)
                .run(context -> assertThat(copied(4))
                        .satisfiesExactly(
                                avro -> assertTranslated(avro.value(), order, out + "-value", 1),
                                customer -> assertTranslated(customer.value(), json, out + "-value", 2),
                                parcel -> assertTranslated(parcel.value(), proto, out + "-value", 3),
                                tombstone -> {
                                    assertTranslated(tombstone.key(), key, out + "-key", 1);
                                    assertThat(tombstone.value()).isNull();
                                }));
    }

    @Test
    void aWarmRouteAsksNoRegistry() {
        write(record(null, order));
        application("schema.translate=value", "schema.subject-strategy=topic-record")
                .run(context -> {
                    copied(1);
                    int requests = source.requests().size() + target.requests().size();
                    Topics.write(clusters.primary(), Collections.nCopies(500, record(null, order)));

                    assertThat(copied(501)).hasSize(501);
                    assertThat(source.requests().size() + target.requests().size())
                            .isEqualTo(requests);
                    assertThat(target.subjects()).contains(out + "-twin.test.Order");
                });
    }

    @ParameterizedTest
    @ValueSource(strings = {"auto", "preserve"})
    void aTranslatedKeyIsHashedAgainUnlessPartitionsArePreserved(String partitioning) {
        String wide = in + ".wide";
        clusters.primary().createTopic(wide, 2);
        byte[] body = hex("026b");
        byte[] key = framed(source.register("key", "\"string\""), body);
        target.register("shift", "\"int\"");
        int targetId = target.register(out + "-key", "\"string\"");
        int nativePartition = org.apache.kafka.common.utils.Utils.toPositive(
                        org.apache.kafka.common.utils.Utils.murmur2(framed(targetId, body)))
                % 2;
        write(new ProducerRecord<>(wide, 1 - nativePartition, key, utf8("v")));

        application("topics=" + wide, "schema.translate=key", "partitioning=" + partitioning)
                .run(context -> {
                    TopicPartition expected = new TopicPartition(
                            out, partitioning.equals("auto") ? nativePartition : 1 - nativePartition);
                    await().atMost(TIMEOUT)
                            .ignoreExceptions()
                            .until(() -> clusters.secondary()
                                            .admin()
                                            .listOffsets(Map.of(expected, OffsetSpec.latest()))
                                            .partitionResult(expected)
                                            .get()
                                            .offset()
                                    == 1);
                });
    }

    @Test
    void idsInHeadersSurviveAWaitBetweenTheKeyAndTheValue() {
        ProducerRecord<byte[], byte[]> record = record(hex("026b"), ORDER_BODY);
        record.headers()
                .add(Schemas.KEY_ID_HEADER, framed(source.register("key", "\"string\""), hex("")))
                .add(Schemas.VALUE_ID_HEADER, guidHeader());
        write(record);
        target.register("shift", "\"int\"");
        int keyId = target.register(out + "-key", "\"string\"");

        application("schema.translate=key,value", "schema.register=false").run(context -> {
            awaitHealthMentions(context, out + "-value");
            target.register(out + "-value", ORDER);

            assertThat(copied(1)).singleElement().satisfies(copy -> {
                assertThat(copy.value()).isEqualTo(ORDER_BODY);
                assertThat(copy.headers().headers(Schemas.KEY_ID_HEADER))
                        .map(Header::value)
                        .containsExactly(framed(keyId, hex("")));
                assertThat(copy.headers().headers(Schemas.VALUE_ID_HEADER))
                        .map(Header::value)
                        .containsExactly(guidHeader());
            });
        });
    }

    @Test
    void decodingGivesPlainJsonAndNeedsNoRegistryOnTheTarget() {
        ProducerRecord<byte[], byte[]> bare = record(null, ORDER_BODY);
        bare.headers().add(Schemas.VALUE_ID_HEADER, guidHeader());
        write(record(null, order), bare, record(utf8("k"), null));

        application("schema.enabled=true")
                .withPropertyValues("secondary.schema.registry.url=")
                .run(context -> {
                    List<ConsumerRecord<byte[], byte[]>> copies = copied(3);
                    assertThat(copies)
                            .map(ConsumerRecord::value)
                            .containsExactly(utf8(ORDER_JSON), utf8(ORDER_JSON), null);
                    assertThat(copies.get(1).headers().lastHeader(Schemas.VALUE_ID_HEADER))
                            .isNull();
                });
    }

    @Test
    void encodingWaitsForItsSubjectAndDeadLettersWhatDoesNotFit() {
        write(record(null, utf8("{\"id\":1}")), record(null, utf8(ORDER_JSON)), record(utf8("k"), null));

        application("schema.subject=orders", "schema.version=1")
                .withPropertyValues("schema.registry.url=")
                .run(context -> {
                    awaitHealthMentions(context, "no subject 'orders'");
                    int id = target.register("orders", ORDER);

                    assertThat(copied(2)).map(ConsumerRecord::value).containsExactly(framed(id, ORDER_BODY), null);
                    assertThat(errors(1)).singleElement().asString().contains("$.id: expected string");
                });
    }

    @ParameterizedTest
    @ValueSource(classes = {TakesMap.class, TakesType.class, TakesGeneric.class, TakesGenerated.class})
    void aHandlerTransformsBetweenTwoRegistries(Class<?> handler) {
        int id = target.register("orders", ORDER);
        write(record(null, order), record(utf8("k"), null));

        application("schema.enabled=true", "schema.subject=orders")
                .withBean(handler)
                .run(context -> assertThat(copied(2))
                        .map(ConsumerRecord::value)
                        .containsExactly(framed(id, hex("066f2d310800")), null));
    }

    @Test
    void aHandlersAvroRecordBecomesPlainJsonWithoutASubject() {
        write(record(null, order));

        application("schema.enabled=true")
                .withBean(TakesGeneric.class)
                .run(context ->
                        assertThat(copied(1).get(0).value()).asString().isEqualTo(ORDER_JSON.replace('3', '4')));
    }

    @Test
    void badInputIsDeadLetteredAtOnceWithItsBytesAndTheReason() {
        List<byte[]> bad = List.of(
                utf8("plain"),
                new byte[0],
                framed(99, ORDER_BODY),
                Arrays.copyOf(order, 7),
                framed(1, hex("feffffff0f")));
        bad.forEach(value -> write(record(null, value)));
        write(record(null, order));

        application("schema.enabled=true", "retry-backoff=1h").run(context -> {
            assertThat(copied(1)).hasSize(1);
            assertThat(errors(5))
                    .zipSatisfy(
                            List.of(
                                    "no schema frame",
                                    "it is empty",
                                    "no schema id 99",
                                    "cut short",
                                    "claims a length"),
                            (error, reason) -> assertThat(error).contains(reason));
            assertThat(Topics.read(clusters.primary(), deadLetters, 5))
                    .map(ConsumerRecord::value)
                    .containsExactlyElementsOf(bad);
        });
    }

    @Test
    void anOutageWaitsVisiblyAndOnlyAnIncompatibleSchemaIsDeadLettered() {
        write(record(null, framed(source.register("other", "\"long\""), hex("00"))));
        source.stop();
        target.failWith(503);

        application("schema.translate=value", "max-retries=0", "ttl=200ms").run(context -> {
            awaitHealthMentions(context, "cannot connect");
            source.start();
            awaitHealthMentions(context, "HTTP 503");
            target.failWith(429);
            awaitHealthMentions(context, "throttling");
            target.failWith(401);
            awaitHealthMentions(context, "refuses the credentials");
            assertThat(errors(0)).isEmpty();

            target.failWith(request -> request.target().endsWith("/versions") ? 40901 : 0);
            assertThat(errors(1)).singleElement().asString().contains("incompatible");
            target.recover();
            write(record(null, order));
            assertThat(copied(1))
                    .singleElement()
                    .satisfies(copy -> assertTranslated(copy.value(), order, out + "-value", 1));
        });
    }

    @Test
    void aPlainCopyOfFramedRecordsBetweenTwoRegistriesIsWarnedOf(CapturedOutput output) {
        write(record(null, order));

        application().run(context -> assertThat(copied(1).get(0).value()).isEqualTo(order));

        assertThat(output.getAll().lines()).anySatisfy(line -> assertThat(line).contains("WARN", "schema.translate"));
    }

    @ParameterizedTest
    @CsvSource({
        "schema.enabled=true,schema.registry.url",
        "schema.subject=s,secondary.schema.registry.url",
        "schema.translate=value,secondary.schema.registry.url"
    })
    void aRouteThatNeedsAMissingRegistryFailsStartUpNamingItsKey(String setting, String key) {
        application(setting)
                .withPropertyValues(key + "=")
                .run(context -> assertThat(context)
                        .getFailure()
                        .isInstanceOf(InvalidSettingException.class)
                        .hasMessageContainingAll("orders", " " + key + " is not set"));
    }

    private ApplicationContextRunner application(String... settings) {
        return withRoutes(clusters)
                .withPropertyValues(
                        "schema.registry.url=" + source.url(),
                        "secondary.schema.registry.url=" + target.url(),
                        "schema.registry.max.retries=0",
                        "secondary.schema.registry.max.retries=0")
                .withPropertyValues(route("orders", "topics=" + in, "target-topic=" + out, "dlq-topic=" + deadLetters))
                .withPropertyValues(route("orders", settings));
    }

    private void assertTranslated(byte[] copy, byte[] original, String subject, int version) {
        RegisteredSchema carried = client(target.url()).schemaByVersion(subject, String.valueOf(version));
        assertThat(copy).isEqualTo(framed(carried.id(), Arrays.copyOfRange(original, 5, original.length)));
        assertThat(carried.definition())
                .isEqualTo(client(source.url())
                        .schemaById(ByteBuffer.wrap(original).getInt(1))
                        .definition());
    }

    private static void awaitHealthMentions(ApplicationContext context, String text) {
        HealthIndicator bridges = context.getBean("bridgesHealthIndicator", HealthIndicator.class);
        await().atMost(TIMEOUT)
                .untilAsserted(() -> assertThat(bridges.health()).asString().contains(text));
    }

    private byte[] guidHeader() {
        return hex("01" + client(source.url()).schemaById(1).guid().toString().replace("-", ""));
    }

    private ProducerRecord<byte[], byte[]> record(byte[] key, byte[] value) {
        return new ProducerRecord<>(in, key, value);
    }

    @SafeVarargs
    private void write(ProducerRecord<byte[], byte[]>... records) {
        Topics.write(clusters.primary(), List.of(records));
    }

    private List<ConsumerRecord<byte[], byte[]>> copied(int count) {
        return Topics.read(clusters.secondary(), out, count);
    }

    private List<String> errors(int count) {
        return Topics.read(clusters.primary(), deadLetters, count).stream()
                .flatMap(record -> Topics.headers(record, "dlq.error").stream())
                .toList();
    }

    record Sale(String id, int quantity, String note) {}

    static class TakesMap {

        @BridgeListener(id = "orders")
        Map<String, Object> addOne(Map<String, Object> order) {
            return Map.of("id", order.get("id"), "quantity", (int) order.get("quantity") + 1);
        }
    }

    static class TakesType {

        @BridgeListener(id = "orders")
        Sale addOne(Sale order) {
            return new Sale(order.id(), order.quantity() + 1, order.note());
        }
    }

    static class TakesGeneric {

        @BridgeListener(id = "orders")
        GenericRecord addOne(GenericRecord order) {
            order.put("quantity", (int) order.get("quantity") + 1);
            return order;
        }
    }

    static class TakesGenerated {

        @BridgeListener(id = "orders")
        GeneratedOrder addOne(GeneratedOrder order) {
            order.put("quantity", (int) order.get("quantity") + 1);
            return order;
        }
    }
}
