package dev.twinkafka.schema;

import static dev.twinkafka.schema.Fixtures.client;
import static dev.twinkafka.schema.Fixtures.codec;
import static dev.twinkafka.schema.Fixtures.quoted;
import static dev.twinkafka.schema.Fixtures.utf8;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.twinkafka.internal.schema.ValueCodec;
import dev.twinkafka.test.LocalRegistry;
import java.nio.ByteBuffer;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** An error names the field and the type. Neither it nor a cause holds the record's content. */
class CodecMessagesTests {

    private static final String CARD = "4111111111111111";

    @AutoClose
    private final LocalRegistry registry = LocalRegistry.builder().start();

    private final ValueCodec codec = codec(client(registry.url()));

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            'int'|$.card
            ['null','int']|$.card
            {'type':'enum','name':'E','symbols':['A']}|$.card
            """)
    void ofAnAvroRecord(String type, String place) {
        GenericRecord record = new GenericData.Record(new Schema.Parser().parse(holderOf(type)));
        record.put("card", CARD);
        registry.register("s", holderOf(type));

        assertNames(place, () -> encode(record));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            AVRO|{'type':'map','values':'int'}|{'CARD':'x'}|$.*: expected int
            AVRO|{'type':'record','name':'R','fields':[]}|{'CARD':1}|R has no such field
            JSON|{'properties':{'cards':{'additionalProperties':{'type':'integer'}}}}|{'cards':{'CARD':'x'}}|$.cards.*
            JSON|{'additionalProperties':false}|{'CARD':1}|additionalProperties
            JSON|{'propertyNames':{'maxLength':3}}|{'CARD':1}|propertyNames
            JSON|{'properties':{'card':{'format':'date'}}}|{'card':'CARD'}|$.card
            JSON|{'items':{'maximum':3}}|[CARD]|$.0
            """)
    void ofJson(String type, String schema, String json, String place) {
        registry.register("s", type, quoted(schema));

        assertNames(place, () -> encode(utf8(quoted(json).replace("CARD", CARD))));
    }

    @Test
    void ofAnObjectThatCannotBeWritten() {
        registry.register("s", "JSON", "{}");

        assertNames("$.card", () -> encode(new Payment()));
    }

    @Test
    void ofANumberThatIsTakenForALength() {
        registry.register("s", "\"long\"");
        byte[] value = encode(Long.valueOf(CARD));
        ByteBuffer.wrap(value).putInt(1, registry.register("other", "\"string\""));

        assertNames("cut short", () -> codec.decode("in", new RecordHeaders(), value));
    }

    private byte[] encode(Object value) {
        return codec.encode("out", new RecordHeaders(), "s", "1", value);
    }

    private static void assertNames(String place, ThrowingCallable step) {
        assertThatExceptionOfType(SchemaException.class)
                .isThrownBy(step)
                .withMessageNotContaining(CARD)
                .withMessageContaining(place)
                .withNoCause();
    }

    private static String holderOf(String type) {
        return quoted("{'type':'record','name':'Holder','fields':[{'name':'card','type':" + type + "}]}");
    }

    static class Payment {

        public int getCard() {
            return Integer.parseInt(CARD);
        }
    }
}
