package dev.twinkafka;

import static org.assertj.core.api.Assertions.assertThat;

import dev.twinkafka.bridge.Rig;
import dev.twinkafka.internal.batches.Batch;
import dev.twinkafka.internal.batches.Batches;
import dev.twinkafka.internal.checkpoint.CheckpointFormat;
import dev.twinkafka.internal.checkpoint.OffsetNote;
import dev.twinkafka.internal.cluster.admin.TopicInfo;
import dev.twinkafka.internal.config.InvalidSettingException;
import dev.twinkafka.internal.control.ControlRecord;
import dev.twinkafka.internal.environment.PropertyFile;
import dev.twinkafka.internal.environment.TextFile;
import dev.twinkafka.internal.place.SyncMark;
import dev.twinkafka.internal.provenance.ForwardedRun;
import dev.twinkafka.internal.provenance.Provenance;
import dev.twinkafka.internal.provenance.TopicLocation;
import dev.twinkafka.internal.route.RuleSyntax;
import dev.twinkafka.internal.route.SyntaxException;
import dev.twinkafka.internal.route.Template;
import dev.twinkafka.internal.schema.wire.BodyCheck;
import dev.twinkafka.internal.schema.wire.Frame;
import dev.twinkafka.internal.schema.wire.Part;
import dev.twinkafka.internal.switchover.protocol.MoveLog;
import dev.twinkafka.internal.switchover.protocol.MoveLogs;
import dev.twinkafka.schema.SchemaDefinition;
import dev.twinkafka.schema.SchemaException;
import dev.twinkafka.schema.SchemaType;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.CorruptRecordException;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.utils.Utils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.mock.env.MockEnvironment;

/** Where an input is a key and a value, a bar divides them. */
class ParserFuzzTests {
    private static final String ID = Uuid.ONE_UUID.toString();

    private static ConsumerRecord<byte[], byte[]> record(String text) {
        String[] parts = text.split("\\|", 2);
        return new ConsumerRecord<>("t", 0, 0, Rig.bytes(parts[0]), parts.length > 1 ? Rig.bytes(parts[1]) : null);
    }

    @Test
    void provenance() {
        TopicLocation place = new TopicLocation(1, 2);
        byte[] good = Provenance.write(
                null, new TopicInfo("in", new Uuid(1, 1), 4), place, record("k|v"), (byte) 0, place, null, null);
        Fuzzer.bytes(List.of(good), header -> {
            ConsumerRecord<byte[], byte[]> record = record("k|v");
            record.headers().add(Provenance.HEADER, header);
            Provenance read = Provenance.of(record);
            if (read != null) {
                read.hasBeenIn(read.log().place(), read.isCopyAt(place));
                assertThat(Provenance.write(
                                        read,
                                        new TopicInfo("in", new Uuid(1, 1), 4),
                                        place,
                                        record,
                                        (byte) 0,
                                        place,
                                        null,
                                        null)
                                .length)
                        .isLessThan(1_100);
            }
        });
    }

    @Test
    void offsetNotesAndSyncMarks() {
        Fuzzer.texts(
                List.of(
                        "twin1 " + ID + " 1f out:p:ab:cd:AAAAAQ __twin2:k:0:1,2:out,0,7,100,0,5-100:r,3:AAAAAQ:12",
                        "twin-sync1 8420 f9c2 a454 3:8420"),
                text -> {
                    OffsetNote.parse(OffsetNote.parse(text).format());
                    SyncMark.of(new OffsetAndMetadata(8420, text));
                });
    }

    @Test
    void checkpoints() {
        CheckpointFormat format = new CheckpointFormat("t", "source");
        String source = Long.toHexString(TopicLocation.hash("source"));
        Fuzzer.texts(
                List.of(
                        "twin1 position " + source + " in 3|" + ID + " 1f 500 2",
                        "twin1 claim " + source + " in 3 tx|"),
                text -> {
                    format.readClaim(record(text), new HashSet<>());
                    format.readPosition(record(text), new HashMap<>());
                },
                KafkaException.class);
    }

    @Test
    void runs() {
        Fuzzer.texts(
                List.of("twin1 run " + ID + " 3 1007 0|ffffffffffffffff 0000000000000002 0000000000000010 3 500 77"),
                text -> Optional.ofNullable(ForwardedRun.Key.parse(record(text).key()))
                        .map(key -> ForwardedRun.parse(key, record(text).value()))
                        .ifPresent(run -> assertThat(ForwardedRun.parse(run.key(), run.formatValue()))
                                .isEqualTo(run)));
    }

    @Test
    void controlRecordsOfTheSwitchover() {
        List<String> good = List.of(
                "twin1 move shop m CHECK|1 c 30000 false",
                "twin1 move shop m COMMIT|5 a%3D1%2Cb%3D2",
                "twin1 move shop m OFF x|why",
                "twin1 active shop 1 5|here planned 5 a%3D1",
                "twin1 member shop i|1 app instance 0 m HOLD a%0Ab",
                "twin1 clients shop i|a false a%3A0%3A5 g a%2Cb m true false",
                "twin1 active shop 1 6|here planned 5 a%3D1 m",
                "twin1 place shop m g a|1f%3A3 2e%3A4 0 5%3A7%3A9%3A10-12",
                "twin1 passed shop m g a 0|");
        Fuzzer.texts(good, text -> {
            MoveLogs logs = new MoveLogs("shop");
            MoveLog log = logs.primary();
            Stream.of(good.get(0), text)
                    .map(ParserFuzzTests::record)
                    .map(each -> ControlRecord.parse(each.key(), each.value(), 0))
                    .filter(Objects::nonNull)
                    .forEach(each -> log.apply(each, false, 0));
            log.instances(0).forEach(member -> log.usesOf(member.id()).topics());
            logs.missingOn(false, true);
            logs.arrival();
        });
    }

    /** With the checksum made right again. Snappy is left out: its library allocates what a chunk claims, up to 512 MiB. */
    @ParameterizedTest
    @ValueSource(strings = {"none", "gzip", "lz4", "zstd"})
    void batches(String codec) {
        ByteBuffer good = Batches.bytes(0, codec, 1, Collections.nCopies(20, Rig.bytes("a value that repeats")));
        Fuzzer.bytes(
                List.of(Utils.toArray(good)),
                bytes -> {
                    for (Batch batch : Batch.in(ByteBuffer.wrap(bytes))) {
                        if (batch.plain()) {
                            batch.stamp(batch.writer(), batch.baseSequence());
                            assertThat(batch.intact()).isTrue();
                            batch.expandsPast(100);
                            batch.firstRecordHas("h", 1 << 20);
                        }
                    }
                },
                CorruptRecordException.class);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            AVRO|{"type":"record","name":"T","fields":[{"name":"c","type":["null","T"]},{"name":"m","type":{"type":"map","values":{"type":"array","items":"null"}}}]}|0000000001020002026b04000000
            JSON|{"type":"object"}|00000000017b2261223a5b312c7b7d5d7d
            PROTOBUF|message A { message B {} }|00000000010400000a016b0b08010c
            """)
    void schemaFrames(SchemaType type, String schema, String good) {
        BodyCheck check = new BodyCheck(SchemaDefinition.of(type, schema), List.of());
        Fuzzer.bytes(
                List.of(HexFormat.of().parseHex(good)),
                bytes -> {
                    Frame frame = Frame.read(Part.VALUE, new RecordHeaders(), bytes);
                    check.passes(frame);
                    if (type == SchemaType.PROTOBUF) {
                        frame.messageIndexes();
                    }
                },
                SchemaException.class);
    }

    @Test
    void clientAndMirrorMakerFiles() {
        Fuzzer.bytes(
                Stream.of(
                                "bootstrap.servers=a:1\nsasl.jaas.config=a.PlainLoginModule required \\\n username=\"${USER_NAME:u}\"\n password='p';\nssl.truststore.location=C:\\a\\b.jks",
                                "clusters = A, B\nA->B.topics = shop.*, pay\\u0041\n# a comment\nconfig.providers=file\nk=${file:a:b}")
                        .map(Rig::bytes)
                        .toList(),
                bytes -> PropertyFile.parse(TextFile.of("f", bytes), new MockEnvironment()),
                InvalidSettingException.class);
    }

    @Test
    void templatesAndRules() {
        Fuzzer.texts(
                List.of("a.{topic}-{a}"),
                text -> Template.parseTopic(text, Set.of("a", "topic")),
                SyntaxException.class);
        Fuzzer.texts(
                List.of(
                        "input.body.items[0].kind(regex: ^(?<k>a|b)$) -> flow://f",
                        "input.key(mqtt: s/+d/#) -> topic://r.{d}",
                        "input.header.t(o-*) -> drop"),
                RuleSyntax::parse,
                SyntaxException.class);
    }
}
