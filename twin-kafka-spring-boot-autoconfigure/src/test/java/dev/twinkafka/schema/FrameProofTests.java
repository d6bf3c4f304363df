package dev.twinkafka.schema;

import static dev.twinkafka.schema.Fixtures.ORDER;
import static dev.twinkafka.schema.Fixtures.framed;
import static dev.twinkafka.schema.Fixtures.hex;
import static dev.twinkafka.schema.Fixtures.quoted;
import static dev.twinkafka.schema.Fixtures.reference;
import static dev.twinkafka.schema.Fixtures.translator;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatNoException;

import dev.twinkafka.internal.schema.IdTranslator;
import dev.twinkafka.internal.schema.wire.Part;
import dev.twinkafka.test.LocalRegistry;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A zero byte and an id that exists do not make a frame. */
class FrameProofTests {

    @AutoClose
    private final LocalRegistry source = LocalRegistry.builder().start();

    @AutoClose
    private final LocalRegistry target = LocalRegistry.builder().firstId(50).start();

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            AVRO|'string'|026b|000007
            AVRO|'boolean'|01|02
            AVRO|'int'|feffffff0f|feffffff7f
            AVRO|['null','double']|020000000000000000|04
            AVRO|{'type':'enum','name':'E','symbols':['A']}|00|02
            AVRO|{'type':'map','values':{'type':'fixed','name':'F','size':2}}|0108026b000000|02026b0000
            AVRO|{'type':'array','items':'null'}|0400|feffffffffffffff7f00
            AVRO|{'type':'record','name':'a.T','fields':[{'name':'c','type':['null','T']},{'name':'f','type':{'type':'float'}}]}|02000000000000000000|0200
            JSON|{'type':'object'}|7b7d|313233
            JSON|{}|313233|7b7d7b
            PROTOBUF|message A {}|000a016b0801|000007
            PROTOBUF|message A {}|00|0202
            PROTOBUF|message A {}|000b08010c|000a056b
            """)
    void underAnotherSubjectTheRestMustParse(String type, String schema, String good, String bad) {
        int id = source.register("in-value", type, quoted(schema));
        IdTranslator keys = translator(source, target, Part.KEY, "topic");
        ThrowingCallable notAFrame = () -> keys.translate("in", "out", new RecordHeaders(), framed(id, hex(bad)));

        assertThatExceptionOfType(SchemaException.class).isThrownBy(notAFrame).withMessageContaining("'in-key'");
        assertThat(target.subjects()).isEmpty();
        assertThat(keys.translate("in", "out", new RecordHeaders(), framed(id, hex(good))))
                .isEqualTo(framed(50, hex(good)));
        assertThatExceptionOfType(SchemaException.class).isThrownBy(notAFrame);
    }

    @Test
    void underItsOwnSubjectTheBodyIsNotRead() {
        source.register("elsewhere", ORDER);
        int id = source.register("in-value", ORDER);

        assertThat(translate(framed(id, hex("ff")))).isEqualTo(framed(50, hex("ff")));
    }

    @Test
    void referencedTypesCount() {
        source.register("order", ORDER);
        int id = source.register(
                "any",
                Map.of(
                        "schema",
                        quoted("['null','twin.test.Order']"),
                        "references",
                        List.of(reference("twin.test.Order", "order", 1))));

        assertThatExceptionOfType(SchemaException.class).isThrownBy(() -> translate(framed(id, hex("02066f"))));
        assertThatNoException().isThrownBy(() -> translate(framed(id, hex("02066f2d310600"))));
    }

    private byte[] translate(byte[] value) {
        return translator(source, target, Part.VALUE, "topic").translate("in", "out", new RecordHeaders(), value);
    }
}
