package dev.twinkafka.schema;

import static dev.twinkafka.schema.Fixtures.CUSTOMER;
import static dev.twinkafka.schema.Fixtures.ENCRYPTION;
import static dev.twinkafka.schema.Fixtures.JSON;
import static dev.twinkafka.schema.Fixtures.ORDER;
import static dev.twinkafka.schema.Fixtures.ORDER_BODY;
import static dev.twinkafka.schema.Fixtures.ORDER_JSON;
import static dev.twinkafka.schema.Fixtures.client;
import static dev.twinkafka.schema.Fixtures.codec;
import static dev.twinkafka.schema.Fixtures.framed;
import static dev.twinkafka.schema.Fixtures.hex;
import static dev.twinkafka.schema.Fixtures.quoted;
import static dev.twinkafka.schema.Fixtures.reference;
import static dev.twinkafka.schema.Fixtures.utf8;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.twinkafka.internal.schema.DecodedValue;
import dev.twinkafka.internal.schema.ValueCodec;
import dev.twinkafka.test.LocalRegistry;
import java.time.Instant;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CodecTests {

    private static final LocalRegistry REGISTRY = LocalRegistry.builder().start();

    private static final ValueCodec CODEC = codec(client(REGISTRY.url()));

    private static final String TREE =
            "{'type':'record','name':'Tree','fields':[{'name':'child','type':['null','Tree']}]}";

    @AfterAll
    static void stop() {
        REGISTRY.close();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            ['null','double','long']|9007199254740993|
            ['float','double']|0.123456789012|
            ['bytes','string']|'abcd'|
            'float'|3.4028235E38|
            'double'|'NaN'|
            'int'|3.0|3
            {'type':'map','values':{'type':'array','items':['null','int']}}|{'a':[1,null],'b':[]}|
            {'type':'fixed','name':'F','size':2}|'AAE='|
            {'type':'fixed','name':'F','size':16,'logicalType':'uuid'}|'123e4567-e89b-42d3-a456-426614174000'|
            {'type':'fixed','name':'F','size':16,'logicalType':'decimal','precision':30,'scale':2}|-1234567890123456789012.5|'-1234567890123456789012.50'
            {'type':'bytes','logicalType':'decimal','precision':2,'scale':2}|0|'0.00'
            {'type':'int','logicalType':'date'}|0|'1970-01-01'
            {'type':'int','logicalType':'time-millis'}|'23:59:00'|
            {'type':'long','logicalType':'time-micros'}|'00:00:01.000002'|
            {'type':'long','logicalType':'timestamp-micros'}|'1969-12-31T23:59:59.999999Z'|
            {'type':'long','logicalType':'timestamp-nanos'}|'2024-02-29T13:00:00.000000001+01:00'|'2024-02-29T12:00:00.000000001Z'
            {'type':'long','logicalType':'local-timestamp-millis'}|'2024-02-29T12:00:00'|
            [{'type':'record','name':'A','fields':[{'name':'a','type':'int'}]},{'type':'record','name':'B','fields':[{'name':'b','type':'int'}]}]|{'b':1}|
            {'type':'record','name':'A','fields':[{'name':'a','type':'int','default':7},{'name':'b','type':'int','aliases':['c']},{'name':'d','type':['int','null']}]}|{'c':1}|{'a':7,'b':1,'d':null}
            """)
    void avroFieldsSurviveAsPlainJson(String type, String json, String readBack) {
        byte[] framed = encode(avro(holderOf(type)), utf8(quoted("{'f':" + json + "}")));

        assertThat(decode(framed).json())
                .asString(UTF_8)
                .isEqualTo(quoted("{'f':" + (readBack == null ? json : readBack) + "}"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            [<Created>,<Deleted>]|[<Created>,<Deleted>,'null']|0202|0202
            [<Created>,<Deleted>]|[<Deleted>,<Created>]|0202|0002
            <Deleted>|[<Created>,<Deleted>]|02|0202
            [<Created>,<Deleted>]|[<Created>,<Removed>]|0202|0202
            [<a.Created>,<a.Deleted>]|[<b.Created>,<b.Deleted>]|0202|0202
            ['string','bytes']|['string','bytes','null']|020241|020241
            ['string',{'type':'enum','name':'E','symbols':['A']}]|['string',{'type':'enum','name':'E','symbols':['B','A']}]|0200|0202
            ['int','long']|['int','long','null']|0202|0202
            ['null','int']|['double','long','null']|0202|0202
            ['null','int']|['long','null']|00|02
            {'type':'array','items':['string','bytes']}|{'type':'array','items':['null','string','bytes']}|0202024100|0204024100
            {'type':'map','values':['string','bytes']}|{'type':'map','values':['null','string','bytes']}|02026b02024100|02026b04024100
            """)
    void anotherAvroSchemaKeepsTheUnionBranch(String from, String to, String body, String expected) {
        DecodedValue value = decodeHolder(from, body);
        String target = avro(holderOf(withRecords(to)));
        for (Object source : List.of(value, value.asAvro(GenericRecord.class))) {
            assertThat(HexFormat.of().formatHex(encode(target, source)).substring(10))
                    .isEqualTo(expected);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            [<Added>,<Removed>]|its Deleted fits both Added and Removed
            ['null',<Created>]|$.f: no branch of null or Created takes this Deleted
            <Created>|$.f: expected Created, found Deleted
            """)
    void aUnionBranchIsNeverGuessed(String to, String message) {
        DecodedValue deleted = decodeHolder("[<Created>,<Deleted>]", "0202");
        assertThatExceptionOfType(SchemaException.class)
                .isThrownBy(() -> encode(avro(holderOf(withRecords(to))), deleted))
                .withMessageContaining(message);
    }

    private static DecodedValue decodeHolder(String type, String hex) {
        return decode(framed(
                REGISTRY.latestId(avro(holderOf(withRecords(type)))),
                HexFormat.of().parseHex(hex)));
    }

    /** Each name in angle brackets becomes a record with one int. */
    private static String withRecords(String type) {
        return type.replaceAll("<(.+?)>", "{'type':'record','name':'$1','fields':[{'name':'id','type':'int'}]}");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            'int'|{'f':'private'}|$.f: expected int, found string
            'int'|{'f':2147483648}|$.f: this number is not a valid int
            'long'|{'f':1.5}|not a valid long
            'long'|{'f':1e999999999}|not a valid long
            'float'|{'f':1e39}|not a valid float
            'int'|{}|$.f: the field is missing
            'int'|{'f':1,'g':'private'}|$.g: Holder has no such field
            'int'|{'f':private}|not valid JSON (line 1
            'int'|{'f':1} 2|not valid JSON
            {'type':'array','items':['null','int']}|{'f':[1,true]}|$.f[1]: expected null or int, found boolean
            {'type':'enum','name':'E','symbols':['A']}|{'f':'private'}|not a valid symbol of E
            {'type':'bytes','logicalType':'decimal','precision':4,'scale':2}|{'f':1.234}|not a valid decimal(4,2)
            {'type':'bytes','logicalType':'decimal','precision':4,'scale':2}|{'f':'1e999999999'}|not a valid decimal(4,2)
            {'type':'int','logicalType':'date'}|{'f':'2023-02-29'}|not a valid date
            """)
    void namesThePlaceThatDoesNotFitAndNeverItsValue(String type, String json, String message) {
        assertThatExceptionOfType(SchemaException.class)
                .isThrownBy(() -> encode(avro(holderOf(type)), utf8(quoted(json))))
                .withMessageContaining(message)
                .withMessageNotContaining("private");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            'string'|feffffff0f|claims a length
            'bytes'|01|claims a length
            'string'|02ff|not UTF-8
            'double'|0000|cut short
            'int'|0200|bytes left over
            ['null','int']|04|union branch
            {'type':'array','items':'null'}|feffffff0f00|more items than it could hold
            {'type':'map','values':'int'}|ffffffffffffffffff0100|more items than it could hold
            {'type':'fixed','name':'F','size':2000000000}|00|claims a length
            {'type':'int','logicalType':'time-millis'}|01|out of its type's range
            """)
    void refusesABodyThatDoesNotFit(String type, String body, String message) {
        byte[] framed = framed(REGISTRY.latestId(avro(holderOf(type))), hex(body));

        assertThatExceptionOfType(SchemaException.class)
                .isThrownBy(() -> decode(framed))
                .withMessageContaining(message);
    }

    @ParameterizedTest
    @CsvSource({
        "'',it is empty",
        "7b7d,first byte is 0x7b",
        "000000,ends inside the schema id",
        "007fffffff00,has no schema id 2147483647"
    })
    void refusesABadFrame(String value, String message) {
        assertThatExceptionOfType(SchemaException.class)
                .isThrownBy(() -> decode(hex(value)))
                .withMessageContaining(message);
    }

    @Test
    void boundsNestingInBothDirections() {
        String subject = avro(TREE);

        assertThatExceptionOfType(SchemaException.class)
                .isThrownBy(() -> decode(framed(REGISTRY.latestId(subject), hex("02".repeat(100_000)))))
                .withMessageContaining("nests more than");
        assertThatExceptionOfType(SchemaException.class)
                .isThrownBy(() -> encode(subject, utf8("{\"child\":".repeat(300) + "null" + "}".repeat(300))))
                .withMessageContaining("nests more than");
    }

    @Test
    void triesEachBranchOfNestedUnionsOnce() {
        String subject = avro(
                "{'type':'record','name':'A','fields':[{'name':'c','type':['null','A',{'type':'record','name':'B','fields':[{'name':'c','type':['null','A','B']}]}]}]}");

        assertThatExceptionOfType(SchemaException.class)
                .isThrownBy(() -> encode(subject, utf8("{\"c\":".repeat(100) + "1" + "}".repeat(100))))
                .withMessageContaining("found number");
    }

    @Test
    void damagedBodiesDecodeOrAreRefusedAndNothingElse() {
        String subject = avro(holderOf(
                "{'type':'map','values':{'type':'array','items':['string',{'type':'long','logicalType':'timestamp-millis'},{'type':'bytes','logicalType':'decimal','precision':9},'double',"
                        + TREE + "]}}"));
        byte[] good = encode(subject, utf8(quoted("{'f':{'a':['é',5,1.5,{'child':{'child':null}}],'b':[]}}")));
        Random random = new Random(5);
        int refused = 0;
        for (int round = 0; round < 5_000; round++) {
            byte[] bad = Arrays.copyOf(good, good.length + random.nextInt(-2, 3));
            bad[random.nextInt(5, bad.length)] = (byte) random.nextInt();
            try {
                assertThat(JSON.readTree(decode(bad).json()).has("f")).isTrue();
            } catch (SchemaException expected) {
                refused++;
            }
        }
        assertThat(refused).isBetween(1, 4_999);
    }

    @Test
    void readsAndWritesGenericAndGeneratedRecords() {
        String subject = avro(ORDER);
        byte[] framed = framed(REGISTRY.latestId(subject), ORDER_BODY);
        DecodedValue value = decode(framed);

        GenericRecord generic = (GenericRecord) value.asAvro(GenericRecord.class);
        GeneratedOrder generated = (GeneratedOrder) value.asAvro(GeneratedOrder.class);

        assertThat(generic.get("quantity")).isEqualTo(3);
        assertThat(generated.get("id")).isEqualTo("o-1");
        assertThat(value.asAvro(Map.class)).isNull();
        assertThat(List.of(value, generic, generated, ORDER_JSON, Map.of("id", "o-1", "quantity", 3)))
                .allSatisfy(form -> assertThat(encode(subject, form)).isEqualTo(framed));
    }

    @Test
    void takesJavaValuesForLogicalTypesInAGenericRecord() {
        String schema = holderOf("{'type':'long','logicalType':'timestamp-millis'}");
        GenericRecord record = new GenericData.Record(new Schema.Parser().parse(quoted(schema)));
        record.put("f", Instant.EPOCH);

        assertThat(decode(encode(avro(schema), record)).json()).asString().contains("1970-01-01T00:00:00Z");
    }

    @Test
    void followsAvroReferencesEvenToADeletedSubject() {
        String order = avro(ORDER);
        REGISTRY.register(
                "line",
                Map.of(
                        "schema",
                        quoted("{'type':'record','name':'Line','fields':[{'name':'o','type':'twin.test.Order'}]}"),
                        "references",
                        List.of(reference("twin.test.Order", order, 1))));
        REGISTRY.register(
                "basket",
                Map.of(
                        "schema",
                        quoted(holderOf("['twin.test.Order','Line']")),
                        "references",
                        List.of(reference("Line", "line", 1), reference("twin.test.Order", order, 1))));
        REGISTRY.delete(order);
        String json = quoted("{'f':{'o':" + ORDER_JSON + "}}");

        assertThat(decode(encode("basket", json)).json()).asString().isEqualTo(json);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "'$id':'urn:shop:sale','$schema':'https://json-schema.org/draft/2020-12/schema',",
                "'$id':'http://127.0.0.1:1/shop/sale.json',"
            })
    void validatesJsonInBothDirectionsThroughReferences(String head) {
        REGISTRY.register("customer", "JSON", CUSTOMER);
        String subject = UUID.randomUUID().toString();
        int id = REGISTRY.register(
                subject,
                Map.of(
                        "schemaType",
                        "JSON",
                        "schema",
                        quoted("{" + head + "'properties':{'buyer':{'$ref':'customer.json'}}}"),
                        "references",
                        List.of(reference("customer.json", "customer", 1))));
        byte[] good = utf8(quoted("{'buyer': {'name':'Zoë'}, 'total':0.10}"));
        byte[] bad = utf8(quoted("{'buyer':{'name':'Zoë','age':'old'}}"));

        assertThat(decode(encode(subject, good)).json()).isEqualTo(good);
        assertThatExceptionOfType(SchemaException.class)
                .isThrownBy(() -> encode(subject, bad))
                .withMessageContaining("$.buyer.age");
        assertThatExceptionOfType(SchemaException.class)
                .isThrownBy(() -> decode(framed(id, bad)))
                .withMessageContaining("$.buyer.age");
    }

    @ParameterizedTest
    @ValueSource(strings = {"$ref", "$schema"})
    void fetchesNothingThatASchemaPointsAt(String keyword) {
        try (LocalRegistry elsewhere = LocalRegistry.builder().start()) {
            REGISTRY.register(keyword, "JSON", quoted("{'" + keyword + "':'" + elsewhere.url() + "/config'}"));

            assertThatExceptionOfType(RegistryUnavailableException.class)
                    .isThrownBy(() -> encode(keyword, Map.of()))
                    .withMessageContaining("nothing else is fetched");
            assertThat(elsewhere.requests()).isEmpty();
        }
    }

    @Test
    void aValueThatBreaksTheValidatorIsItsOwnFault() {
        REGISTRY.register("strained", "JSON", quoted("{'pattern':'^(a|bc)*$','multipleOf':0.7}"));

        for (String json : List.of(quoted("'" + "abc".repeat(100_000) + "'"), "1e999999999")) {
            assertThatExceptionOfType(SchemaException.class).isThrownBy(() -> encode("strained", utf8(json)));
        }
    }

    @Test
    void neverWritesOrReadsAnEncryptedFieldWithoutItsRules() {
        int id = REGISTRY.register("encrypted", Map.of("schema", ORDER, "ruleSet", ENCRYPTION));

        assertThatExceptionOfType(RegistryUnavailableException.class)
                .isThrownBy(() -> encode("encrypted", ORDER_JSON))
                .withMessageContaining("kafka-avro-serializer");
        assertThatExceptionOfType(RegistryUnavailableException.class)
                .isThrownBy(() -> decode(framed(id, ORDER_BODY)))
                .withMessageContaining("encryption rules");
    }

    @Test
    void aSubjectThatIsNotRegisteredIsNoFaultOfTheRecord() {
        assertThatExceptionOfType(RegistryUnavailableException.class)
                .isThrownBy(() -> encode("absent", ORDER_JSON))
                .withMessageContaining("no subject 'absent'");
        assertThat(REGISTRY.subjects()).doesNotContain("absent");
    }

    private static String holderOf(String type) {
        return "{'type':'record','name':'Holder','fields':[{'name':'f','type':" + type + "}]}";
    }

    private static String avro(String schema) {
        String subject = UUID.randomUUID().toString();
        REGISTRY.register(subject, quoted(schema));
        return subject;
    }

    private static byte[] encode(String subject, Object value) {
        return CODEC.encode("topic", new RecordHeaders(), subject, "latest", value);
    }

    private static DecodedValue decode(byte[] value) {
        return CODEC.decode("topic", new RecordHeaders(), value);
    }
}
