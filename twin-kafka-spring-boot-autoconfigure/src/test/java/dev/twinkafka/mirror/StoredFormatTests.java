package dev.twinkafka.mirror;

import static org.assertj.core.api.Assertions.assertThat;

import dev.twinkafka.bridge.Rig;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.Uuid;
import org.junit.jupiter.api.Test;

/** What users have stored must stay readable, so these bytes may never change. */
class StoredFormatTests {

    private static final Place SOURCE = Place.of("on-prem", "orders");

    private static final Place TARGET = Place.of("cloud", "orders");

    private static final SourceTopic TOPIC = new SourceTopic("orders", new Uuid(3, 6), 4);

    private static final String PROVENANCE_V1 =
            "0100000000000000000500000002c8f0f70303d016f41c168adb00d208e4000000000000004d0f9ee31a";

    @Test
    void provenanceVersionOne() {
        byte[] header = Provenance.write(
                null,
                TOPIC,
                SOURCE,
                record(new byte[0]),
                Provenance.flags(false, 0),
                TARGET,
                Rig.bytes("k"),
                Rig.bytes("v"));
        assertThat(HexFormat.of().formatHex(header)).isEqualTo(PROVENANCE_V1);

        Provenance read = Provenance.of(record(HexFormat.of().parseHex(PROVENANCE_V1)));
        assertThat(List.of(
                        read.isCopyAt(TARGET),
                        read.isCopyAt(SOURCE),
                        read.cameFrom(SOURCE, TOPIC),
                        read.partition(),
                        read.offset()))
                .containsExactly(true, false, true, 2, 77L);
    }

    @Test
    void damagedProvenanceIsNeverTakenForACopy() {
        Random random = new Random(1);
        for (int i = 0; i < 5_000; i++) {
            byte[] header = HexFormat.of().parseHex(PROVENANCE_V1);
            header[random.nextInt(header.length)] ^= (byte) (1 + random.nextInt(255));
            Provenance read =
                    Provenance.of(record(random.nextBoolean() ? header : Arrays.copyOf(header, random.nextInt(80))));
            assertThat(read == null || !read.isCopyAt(TARGET)).isTrue();
        }
    }

    @Test
    void offsetNoteVersionOne() {
        OffsetNote note = new OffsetNote(
                TOPIC.id(),
                -2L,
                Map.of("orders", new OffsetNote.Pairing(true, -1), "all", new OffsetNote.Pairing(false, 0)));
        String stored = "twin1 AAAAAAAAAAMAAAAAAAAABg fffffffffffffffe all:k:0 orders:p:ffffffff";

        assertThat(note.format()).isEqualTo(stored);
        assertThat(OffsetNote.parse(stored)).isEqualTo(note);
        assertThat(Stream.of("", null, "other tool", "twin1 x y", stored + " broken")
                        .map(OffsetNote::parse))
                .containsOnly(OffsetNote.NONE);
    }

    private static ConsumerRecord<byte[], byte[]> record(byte[] provenance) {
        ConsumerRecord<byte[], byte[]> record = new ConsumerRecord<>("orders", 2, 77, Rig.bytes("k"), Rig.bytes("v"));
        record.headers().add(Provenance.HEADER, provenance);
        return record;
    }
}
