package dev.twinkafka.schema;

import static dev.twinkafka.schema.Fixtures.client;
import static dev.twinkafka.schema.Fixtures.codec;
import static dev.twinkafka.schema.Fixtures.framed;
import static dev.twinkafka.schema.Fixtures.hex;
import static dev.twinkafka.schema.Fixtures.quoted;
import static dev.twinkafka.schema.Fixtures.utf8;
import static dev.twinkafka.schema.Fixtures.withoutBrokers;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.twinkafka.internal.cluster.settings.ClusterName;
import dev.twinkafka.internal.schema.Schemas;
import dev.twinkafka.internal.schema.ValueCodec;
import dev.twinkafka.test.LocalRegistry;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.avro.generic.GenericRecord;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Answers, caches and decoded values are bounded in bytes. */
class SchemaLimitsTests {

    @AutoClose
    private final LocalRegistry registry = LocalRegistry.builder().start();

    @Test
    void anAnswerPastTheLimitIsAnOutage() {
        int id = registry.register("a", "PROTOBUF", "//" + "x".repeat(200_000));

        assertThatExceptionOfType(RegistryUnavailableException.class)
                .isThrownBy(() ->
                        client(registry.url(), "max.response.bytes", "100KB").schemaById(id))
                .withMessageContaining("schema.registry.max.response.bytes");
    }

    @Test
    void theCacheHoldsOnlyAsManySchemasAsFit() {
        SchemaRegistryClient client = client(registry.url(), "cache.max.bytes", "100KB");
        IntStream.rangeClosed(1, 12).forEach(id -> registry.register("a", "PROTOBUF", "//" + id + "x".repeat(20_000)));

        IntStream.range(0, 24).forEach(call -> client.schemaById(call % 12 + 1));

        assertThat(registry.requests()).hasSizeGreaterThanOrEqualTo(19);
    }

    @Test
    void aValueThatWouldTakeTooMuchMemoryIsRefused() {
        int avro = registry.register(
                "avro",
                quoted("{'type':'array','items':{'type':'record','name':'R','fields':[{'name':'" + "n".repeat(1_000)
                        + "','type':'null'}]}}"));
        int json = registry.register("json", "JSON", "{}");
        int ints = registry.register("ints", quoted("{'type':'array','items':'int'}"));
        byte[] many = utf8("[" + "1,".repeat(50_000) + "1]");
        byte[] manyInAvro = codec(client(registry.url())).encode("out", new RecordHeaders(), "ints", "1", many);

        withoutBrokers()
                .withPropertyValues("schema.registry.url=" + registry.url(), "schema.registry.max.decoded.bytes=1MB")
                .run(context -> {
                    ValueCodec codec = context.getBean(Schemas.class).codec(ClusterName.PRIMARY);
                    Headers none = new RecordHeaders();

                    assertThat(List.<ThrowingCallable>of(
                                    () -> codec.decode("in", none, framed(avro, hex("904e00"))),
                                    () -> codec.decode("in", none, framed(json, many)),
                                    () -> codec.decode("in", none, manyInAvro).asAvro(GenericRecord.class),
                                    () -> codec.encode("out", none, "ints", "1", many)))
                            .allSatisfy(step -> assertThatExceptionOfType(SchemaException.class)
                                    .isThrownBy(step)
                                    .withMessageContaining("schema.registry.max.decoded.bytes"));
                    assertThat(codec.decode("in", none, manyInAvro).json()).isEqualTo(many);
                    assertThat(codec.decode("in", none, framed(ints, hex("00"))).json())
                            .isEqualTo(utf8("[]"));
                });
    }
}
