package dev.twinkafka.schema;

import static dev.twinkafka.schema.Fixtures.JSON;
import static dev.twinkafka.schema.Fixtures.client;
import static dev.twinkafka.schema.Fixtures.codec;
import static dev.twinkafka.schema.Fixtures.framed;
import static dev.twinkafka.schema.Fixtures.hex;
import static org.assertj.core.api.Assertions.assertThat;

import dev.twinkafka.internal.schema.ValueCodec;
import dev.twinkafka.internal.schema.translate.CachingIdTranslator;
import dev.twinkafka.internal.schema.translate.SchemaCarrier;
import dev.twinkafka.internal.schema.translate.SubjectStrategy;
import dev.twinkafka.internal.schema.wire.Frame;
import dev.twinkafka.internal.schema.wire.Part;
import dev.twinkafka.internal.schema.wire.RecordNames;
import dev.twinkafka.internal.schema.wire.SchemaId;
import dev.twinkafka.test.LocalRegistry;
import java.time.Duration;
import java.util.Arrays;
import java.util.Base64;
import java.util.Locale;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.JsonNode;

/** Bytes that Confluent's Python client wrote. */
class WireVectorsTests {

    static Stream<Named<JsonNode>> vectors() {
        return JSON.readTree(WireVectorsTests.class.getResourceAsStream("wire-vectors.json"))
                .get("vectors")
                .valueStream()
                // A tombstone has no bytes to hand a codec: the route and publisher tests cover it.
                .filter(vector -> !vector.get("hex").isNull())
                .map(vector -> Named.of(vector.get("name").asString(), vector));
    }

    static Stream<Named<JsonNode>> decodable() {
        return vectors()
                .filter(vector ->
                        !vector.getPayload().get("schemaType").asString().equals("PROTOBUF"));
    }

    @ParameterizedTest
    @MethodSource("decodable")
    void decodesAndEncodes(JsonNode vector) {
        try (LocalRegistry registry = registryOf(vector)) {
            ValueCodec codec = codec(client(registry.url()));
            byte[] data = hex(vector.get("hex").asString());
            boolean raw = vector.get("schema").asString().equals("\"bytes\"");
            JsonNode value = raw
                    ? JSON.valueToTree(Base64.getEncoder()
                            .encodeToString(hex(vector.get("value").asString())))
                    : vector.get("value");
            Headers headers = headers(vector, Part.VALUE, registry);

            assertThat(JSON.readTree(codec.decode("in", headers, data).json())).isEqualTo(value);

            byte[] encoded = codec.encode(
                    "out",
                    headers,
                    "source",
                    "1",
                    raw ? hex(vector.get("value").asString()) : JSON.writeValueAsBytes(value));
            assertThat(encoded).isEqualTo(vector.has("guid") ? framed(1, data) : data);
            assertThat(headers)
                    .as("a stale id header would win over the prefix")
                    .isEmpty();
        }
    }

    @ParameterizedTest
    @MethodSource("vectors")
    void translatesTheIdAlone(JsonNode vector) {
        try (LocalRegistry source = registryOf(vector);
                LocalRegistry target =
                        LocalRegistry.builder().firstId(0x01020304).start()) {
            Part part = Part.valueOf(vector.get("part").asString().toUpperCase(Locale.ROOT));
            byte[] data = hex(vector.get("hex").asString());
            Headers headers = headers(vector, part, source);
            Headers before = new RecordHeaders(headers.toArray());
            SchemaCarrier carrier = new SchemaCarrier(client(source.url()), client(target.url()), true);

            byte[] translated = new CachingIdTranslator(carrier, part, SubjectStrategy.TOPIC, Duration.ofMinutes(1))
                    .translate("in", "out", headers, data);

            assertThat(translated)
                    .isEqualTo(
                            vector.has("guid") ? data : framed(0x01020304, Arrays.copyOfRange(data, 5, data.length)));
            assertThat(headers).isEqualTo(before);
            assertThat(client(target.url()).latest("out-" + part).definition())
                    .isEqualTo(client(source.url()).latest("source").definition());
        }
    }

    @ParameterizedTest
    @MethodSource("vectors")
    void readsTheIdAndTheMessage(JsonNode vector) {
        Part part = Part.valueOf(vector.get("part").asString().toUpperCase(Locale.ROOT));
        Headers headers = new RecordHeaders();
        vector.path("headers")
                .properties()
                .forEach(header ->
                        headers.add(header.getKey(), hex(header.getValue().asString())));

        Frame frame = Frame.read(part, headers, hex(vector.get("hex").asString()));

        assertThat(frame.id())
                .isEqualTo(
                        vector.has("guid")
                                ? new SchemaId.Guid(
                                        UUID.fromString(vector.get("guid").asString()))
                                : new SchemaId.Numeric(vector.get("id").asInt()));
        if (vector.has("message")) {
            assertThat(RecordNames.of(
                            SchemaDefinition.of(
                                    SchemaType.PROTOBUF, vector.get("schema").asString()),
                            frame.messageIndexes()))
                    .hasValue(vector.get("message").asString());
        }
    }

    private static LocalRegistry registryOf(JsonNode vector) {
        LocalRegistry registry = LocalRegistry.builder()
                .firstId(vector.has("guid") ? 1 : vector.get("id").asInt())
                .start();
        registry.register(
                "source",
                vector.get("schemaType").asString(),
                vector.get("schema").asString());
        return registry;
    }

    /** The vector's header, with the GUID that this registry derives in place of the vector's random one. */
    private static Headers headers(JsonNode vector, Part part, LocalRegistry registry) {
        Headers headers = new RecordHeaders();
        vector.path("headers").forEach(header -> {
            String guid = client(registry.url()).latest("source").guid().toString();
            headers.add(
                    part.header(),
                    hex(header.asString()
                            .replace(vector.get("guid").asString().replace("-", ""), guid.replace("-", ""))));
        });
        return headers;
    }
}
