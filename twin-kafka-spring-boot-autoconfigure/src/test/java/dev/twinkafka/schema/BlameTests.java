package dev.twinkafka.schema;

import static dev.twinkafka.schema.Fixtures.CUSTOMER;
import static dev.twinkafka.schema.Fixtures.ORDER;
import static dev.twinkafka.schema.Fixtures.ORDER_BODY;
import static dev.twinkafka.schema.Fixtures.client;
import static dev.twinkafka.schema.Fixtures.codec;
import static dev.twinkafka.schema.Fixtures.framed;
import static dev.twinkafka.schema.Fixtures.hex;
import static dev.twinkafka.schema.Fixtures.quoted;
import static dev.twinkafka.schema.Fixtures.reference;
import static dev.twinkafka.schema.Fixtures.translator;
import static dev.twinkafka.schema.Fixtures.utf8;
import static dev.twinkafka.schema.Fixtures.withoutBrokers;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.twinkafka.internal.cluster.settings.ClusterName;
import dev.twinkafka.internal.schema.RegistryLag;
import dev.twinkafka.internal.schema.Schemas;
import dev.twinkafka.internal.schema.ValueCodec;
import dev.twinkafka.internal.schema.wire.Part;
import dev.twinkafka.test.LocalRegistry;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a good record meets must make it wait. */
class BlameTests {

    @AutoClose
    private final LocalRegistry source = LocalRegistry.builder().start();

    @AutoClose
    private final LocalRegistry target = LocalRegistry.builder().firstId(50).start();

    @ParameterizedTest
    @ValueSource(ints = {400, 40301, 40403, 40904, 413, 422, 42202, 42205, 42207, 42208, 42210, 50001})
    void aRegistrationRefusedForAnotherReasonThanItsSchema(int code) {
        int id = source.register("in-value", ORDER);
        target.failWith(request ->
                request.target().endsWith("/versions") && request.method().equals("POST") ? code : 0);

        assertWaits(() -> translate("topic", framed(id, ORDER_BODY)));
    }

    @ParameterizedTest
    @ValueSource(ints = {409, 40901, 42201, 42208})
    void aRefusedRead(int code) {
        source.failWith(code);

        assertWaits(() -> translate("topic", framed(1, ORDER_BODY)));
        assertWaits(() -> decode(framed(1, ORDER_BODY)));
    }

    @Test
    void aReferenceThatEitherRegistryHasLost() {
        source.register("order", ORDER);
        byte[] value = framed(
                source.register(
                        "in-value",
                        Map.of(
                                "schema",
                                quoted("['twin.test.Order']"),
                                "references",
                                List.of(reference("twin.test.Order", "order", 1)))),
                hex("00066f2d310600"));

        target.failWith(request -> request.target().equals("/subjects/out-value") ? 42201 : 0);
        assertWaits(() -> translate("topic", value));

        source.failWith(request -> request.target().startsWith("/subjects/order") ? 40402 : 0);
        assertWaits(() -> translate("topic", value));
        assertWaits(() -> decode(value));
    }

    @Test
    void anIdThatTheRegistryHasYetToHearOf() {
        AtomicInteger asked = new AtomicInteger();
        Supplier<Integer> knownOnSecondTry = () -> {
            if (asked.incrementAndGet() % 2 == 1) {
                throw new SchemaNotFoundException("No such id.");
            }
            return asked.get();
        };

        assertThat(RegistryLag.allowFor(System.currentTimeMillis() - 1_500, knownOnSecondTry))
                .isEqualTo(2);
        assertThatExceptionOfType(SchemaNotFoundException.class)
                .isThrownBy(() -> RegistryLag.allowFor(System.currentTimeMillis() - 60_000, knownOnSecondTry));
    }

    @Test
    void aStrategyThatCannotNameTheSchema() {
        assertWaits(() -> translate("record", framed(source.register("in-value", "\"string\""), hex("00"))));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            PROTOBUF|message A {}
            AVRO|{'type':'nonsense'}
            JSON|{'$ref':'absent.json'}
            JSON|{'$ref':'#'}
            XML|{}
            """)
    void aSchemaThatCannotBeUsed(String type, String schema) {
        int id = source.register("in-value", type, quoted(schema));

        assertWaits(() -> decode(framed(id, utf8("{}"))));
        assertWaits(() -> codec(client(source.url())).encode("out", new RecordHeaders(), "in-value", "1", Map.of()));
    }

    @ParameterizedTest
    @CsvSource({"..,1", "orders,newest"})
    void aMistypedSubjectOrVersion(String subject, String version) {
        assertWaits(() -> codec(client(source.url())).encode("out", new RecordHeaders(), subject, version, Map.of()));
    }

    @ParameterizedTest
    @ValueSource(strings = {"schema.registry.serde.", "schema.registry.", "spring.kafka.consumer.properties."})
    void validationCanBeTurnedOffAsForConfluentsDeserializer(String prefix) {
        int id = source.register("in-value", "JSON", CUSTOMER);

        withoutBrokers()
                .withPropertyValues("schema.registry.url=" + source.url(), prefix + "json.fail.invalid.schema=false")
                .run(context -> {
                    ValueCodec codec = context.getBean(Schemas.class).codec(ClusterName.PRIMARY);

                    assertThat(codec.decode("in", new RecordHeaders(), framed(id, utf8("{}")))
                                    .json())
                            .isEqualTo(utf8("{}"));
                    assertThatExceptionOfType(SchemaException.class)
                            .isThrownBy(() -> codec.decode("in", new RecordHeaders(), framed(id, utf8("{}{"))));
                });
    }

    private void translate(String strategy, byte[] value) {
        translator(source, target, Part.VALUE, strategy).translate("in", "out", new RecordHeaders(), value);
    }

    private void decode(byte[] value) {
        codec(client(source.url())).decode("in", new RecordHeaders(), value);
    }

    private static void assertWaits(ThrowingCallable step) {
        assertThatExceptionOfType(RegistryUnavailableException.class).isThrownBy(step);
    }
}
