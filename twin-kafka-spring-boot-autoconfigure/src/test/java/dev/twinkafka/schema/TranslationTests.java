package dev.twinkafka.schema;

import static dev.twinkafka.schema.Fixtures.CUSTOMER;
import static dev.twinkafka.schema.Fixtures.ENCRYPTION;
import static dev.twinkafka.schema.Fixtures.ORDER;
import static dev.twinkafka.schema.Fixtures.ORDER_BODY;
import static dev.twinkafka.schema.Fixtures.ORDER_JSON;
import static dev.twinkafka.schema.Fixtures.PROTO;
import static dev.twinkafka.schema.Fixtures.client;
import static dev.twinkafka.schema.Fixtures.codec;
import static dev.twinkafka.schema.Fixtures.framed;
import static dev.twinkafka.schema.Fixtures.hex;
import static dev.twinkafka.schema.Fixtures.quoted;
import static dev.twinkafka.schema.Fixtures.reference;
import static dev.twinkafka.schema.Fixtures.utf8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatNoException;

import dev.twinkafka.internal.schema.IdTranslator;
import dev.twinkafka.internal.schema.Schemas;
import dev.twinkafka.internal.schema.translate.CachingIdTranslator;
import dev.twinkafka.internal.schema.translate.SchemaCarrier;
import dev.twinkafka.internal.schema.translate.SubjectStrategy;
import dev.twinkafka.internal.schema.wire.Part;
import dev.twinkafka.internal.schema.wire.RecordNames;
import dev.twinkafka.test.LocalRegistry;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.UUID;
import java.util.function.Function;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TranslationTests {

    @AutoClose
    private final LocalRegistry source = LocalRegistry.builder().start();

    @AutoClose
    private final LocalRegistry target = LocalRegistry.builder().firstId(50).start();

    @ParameterizedTest
    @CsvSource({
        "topic,a-value b-value",
        "record,Customer twin.test.Order twin.test.Shipment twin.test.Shipment.Parcel",
        "topic-record,a-Customer a-twin.test.Order a-twin.test.Shipment a-twin.test.Shipment.Parcel b-Customer b-twin.test.Order b-twin.test.Shipment b-twin.test.Shipment.Parcel"
    })
    void everyTargetTopicGetsItsSubjectsEvenOnACacheHit(String strategy, String subjects) {
        int proto = source.register("proto", "PROTOBUF", PROTO);
        List<byte[]> records = List.of(
                framed(source.register("avro", ORDER), ORDER_BODY),
                framed(source.register("json", "JSON", CUSTOMER), utf8("{}")),
                framed(proto, hex("0202")),
                framed(proto, hex("040202")));
        IdTranslator translator = translator(strategy, true, target);

        for (String topic : List.of("a", "b")) {
            records.forEach(record -> translator.translate("in", topic, new RecordHeaders(), record));
        }

        assertThat(target.subjects()).containsExactly(subjects.split(" "));
    }

    @Test
    void aWarmTranslatorNeedsNoRegistry() {
        byte[] record = framed(source.register("in-value", ORDER), ORDER_BODY);
        IdTranslator translator = translator("topic", true, target);
        translate(translator, record);
        source.stop();
        target.stop();

        assertThat(translate(translator, record)).isEqualTo(framed(50, ORDER_BODY));
        assertThat(record).isEqualTo(framed(1, ORDER_BODY));
    }

    @Test
    void referencesGoFirstAndTakeTheTargetsVersions() {
        source.register("shop/order.avsc", ORDER);
        target.register("shop/order.avsc", "\"long\"");
        Map<String, Object> metadata = Map.of("properties", Map.of("owner", "shop"));
        int id = source.register(
                "in-value",
                Map.of(
                        "schema",
                        quoted("['null','twin.test.Order']"),
                        "metadata",
                        metadata,
                        "references",
                        List.of(reference("twin.test.Order", "shop/order.avsc", 1))));

        byte[] translated = translate(translator("topic", true, target), framed(id, hex("02066f2d310600")));

        SchemaDefinition carried = client(target.url()).latest("out-value").definition();
        assertThat(carried.references()).containsExactly(new SchemaReference("twin.test.Order", "shop/order.avsc", 2));
        assertThat(carried.metadata()).isEqualTo(metadata);
        assertThat(codec(client(target.url()))
                        .decode("out", new RecordHeaders(), translated)
                        .json())
                .asString()
                .isEqualTo(ORDER_JSON);
    }

    @Test
    void oneIdInTwoContextsIsTwoSchemas() {
        assertThat(source.register(":.east:a-value", "\"long\""))
                .isEqualTo(source.register(":.west:b-value", "\"string\""));
        IdTranslator translator = translator("topic", true, target);

        assertThat(translator.translate("a", "out", new RecordHeaders(), framed(1, hex("00"))))
                .isEqualTo(framed(50, hex("00")));
        assertThat(translator.translate("b", "out", new RecordHeaders(), framed(1, hex("00"))))
                .isEqualTo(framed(51, hex("00")));
        assertThat(client(target.url()).schemaById(51).definition().text()).isEqualTo("\"string\"");
    }

    @Test
    void lookUpOnlyWaitsAndSaysWhatIsMissing() {
        byte[] record = framed(source.register("in-value", ORDER), ORDER_BODY);
        IdTranslator translator = translator("topic", false, target);

        assertThatExceptionOfType(RegistryUnavailableException.class)
                .isThrownBy(() -> translate(translator, record))
                .withMessageContainingAll("'out-value'", "AVRO schema 1", "schema.register");
        assertThat(target.subjects()).isEmpty();

        target.register("out-value", ORDER);
        assertThat(translate(translator, record)).isEqualTo(framed(50, ORDER_BODY));
    }

    @Test
    void refusesEncryptionRulesEvenInAReference() {
        source.register("secret", Map.of("schema", ORDER, "ruleSet", ENCRYPTION));
        int id = source.register(
                "in-value",
                Map.of(
                        "schema",
                        "[\"twin.test.Order\"]",
                        "references",
                        List.of(reference("twin.test.Order", "secret", 1))));

        assertThatExceptionOfType(RegistryUnavailableException.class)
                .isThrownBy(() -> translate(translator("topic", true, target), framed(id, ORDER_BODY)))
                .withMessageContaining("keys stay in the source's registry");
        assertThat(target.subjects()).isEmpty();
    }

    @Test
    void refusesATargetThatAddsEncryptionRules() {
        byte[] record = framed(source.register("in-value", ORDER), ORDER_BODY);
        target.register("out-value", Map.of("schema", ORDER, "ruleSet", ENCRYPTION));
        IdTranslator translator = translator("topic", true, target);

        assertThatExceptionOfType(RegistryUnavailableException.class)
                .isThrownBy(() -> translate(translator, record))
                .withMessageContaining("in the clear");
    }

    @Test
    void anIdInAHeaderIsRewrittenInPlace() {
        Headers headers = new RecordHeaders()
                .add("a", null)
                .add(Schemas.VALUE_ID_HEADER, framed(source.register("in-value", ORDER), hex("")))
                .add("a", hex("01"));

        assertThat(translator("topic", true, target).translate("in", "out", headers, ORDER_BODY))
                .isEqualTo(ORDER_BODY);
        assertThat(headers)
                .isEqualTo(new RecordHeaders()
                        .add("a", null)
                        .add(Schemas.VALUE_ID_HEADER, framed(50, hex("")))
                        .add("a", hex("01")));
    }

    @Test
    void aGuidBecomesAPrefixWhereTheTargetHasNoGuids() {
        source.register("in-value", "PROTOBUF", PROTO);
        String guid = client(source.url()).latest("in-value").guid().toString().replace("-", "");
        Headers headers = new RecordHeaders().add(Schemas.VALUE_ID_HEADER, hex("01" + guid + "040202"));
        try (LocalRegistry older = LocalRegistry.builder().guids(false).start()) {
            assertThat(translator("topic", true, older).translate("in", "out", headers, hex("08ac02")))
                    .isEqualTo(framed(1, hex("04020208ac02")));
            assertThat(headers).isEmpty();
            assertThatExceptionOfType(SchemaNotFoundException.class)
                    .isThrownBy(() -> client(older.url()).schemaByGuid(UUID.randomUUID()))
                    .withMessageContaining("does not support GUIDs");
        }
    }

    @ParameterizedTest
    @CsvSource({
        "feffffff0f,cut short or malformed",
        "01,cut short or malformed",
        "'',cut short or malformed",
        "0214,name no message",
        "0201,name no message"
    })
    void refusesBadMessageIndexes(String indexes, String message) {
        byte[] record = framed(source.register("in-value", "PROTOBUF", PROTO), hex(indexes));

        assertThatExceptionOfType(SchemaException.class)
                .isThrownBy(() -> translate(translator("record", true, target), record))
                .withMessageContaining(message);
    }

    @Test
    void namesMessagesInADescriptorAndSurvivesADamagedOne() {
        // package p; message A {} message B { message C {} }
        byte[] descriptor = hex("120170" + "22030a0141" + "22080a01421a030a0143");
        Function<byte[], Optional<String>> name = bytes -> RecordNames.of(
                SchemaDefinition.of(SchemaType.PROTOBUF, Base64.getEncoder().encodeToString(bytes)), List.of(1, 0));

        assertThat(name.apply(descriptor)).hasValue("p.B.C");
        Random random = new Random(5);
        for (int round = 0; round < 2_000; round++) {
            byte[] damaged = descriptor.clone();
            damaged[random.nextInt(damaged.length)] = (byte) random.nextInt();
            assertThatNoException().isThrownBy(() -> name.apply(damaged));
        }
    }

    private IdTranslator translator(String strategy, boolean register, LocalRegistry to) {
        return new CachingIdTranslator(
                new SchemaCarrier(client(source.url()), client(to.url()), register),
                Part.VALUE,
                SubjectStrategy.named(strategy),
                Duration.ofMinutes(5));
    }

    private static byte[] translate(IdTranslator translator, byte[] record) {
        return translator.translate("in", "out", new RecordHeaders(), record);
    }
}
