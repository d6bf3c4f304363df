package dev.twinkafka.internal.checkpoint;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.twinkafka.internal.cluster.admin.LogPosition;
import dev.twinkafka.internal.cluster.admin.TopicInfo;
import dev.twinkafka.internal.place.SyncMark;
import dev.twinkafka.internal.provenance.ForwardedRun;
import dev.twinkafka.internal.provenance.Provenance;
import dev.twinkafka.internal.provenance.TopicLocation;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.junit.jupiter.api.Test;

/** What users have stored must stay readable, so these bytes may never change. */
class StoredFormatTests {
    @Test
    void runOfVersionOneOpensWhole() {
        ForwardedRun.Key key = ForwardedRun.Key.parse(bytes("twin1 run AAAAAAAAAAAAAAAAAAAAAQ 3 1007 0"));
        String value = "ffffffffffffffff 0000000000000002 0000000000000010 3 500 77";

        ForwardedRun run = ForwardedRun.parse(key, bytes(value));

        assertThat(run)
                .isEqualTo(new ForwardedRun(
                        new ForwardedRun.Key(Uuid.ONE_UUID, 3, 1007, 0),
                        new Provenance.Log(new TopicLocation(-1, 2), 16, 3),
                        500,
                        77));
        assertThat(new String(run.formatValue(), UTF_8)).isEqualTo(value);
        assertThat(ForwardedRun.Key.parse(key.format())).isEqualTo(key);
    }

    private static final TopicLocation SOURCE = TopicLocation.of("on-prem", "orders");

    private static final TopicLocation TARGET = TopicLocation.of("cloud", "orders");

    private static final TopicInfo TOPIC = new TopicInfo("orders", new Uuid(3, 6), 4);

    private static final String PROVENANCE_V1 =
            "0100000000000000000500000002c8f0f70303d016f41c168adb00d208e4000000000000004d0f9ee31a";

    @Test
    void provenanceVersionOne() {
        byte[] header = Provenance.write(
                null, TOPIC, SOURCE, record(new byte[0]), Provenance.flags(false, 0), TARGET, bytes("k"), bytes("v"));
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
                Map.of("orders", new OffsetNote.Pairing(true, -1, 0), "all", new OffsetNote.Pairing(false, 0, 0)));
        String stored = "twin1 AAAAAAAAAAMAAAAAAAAABg fffffffffffffffe all:k:0 orders:p:ffffffff";

        assertThat(OffsetNote.parse(stored)).isEqualTo(note);
        assertThat(Stream.of("", null, "other tool", "twin1 x y", stored + " broken")
                        .map(OffsetNote::parse))
                .containsOnly(OffsetNote.NONE);
    }

    @Test
    void offsetNoteVersionTwo() {
        OffsetNote note = new OffsetNote(
                TOPIC.id(),
                null,
                Map.of("orders", new OffsetNote.Pairing(true, 1, 10)),
                new TargetCluster(-1, 0),
                new LastCopy(new TopicPartition("orders", 2), 10, 78, 0),
                new OffsetNote.ReplayOwner("r", 4),
                Set.of(1, -1),
                -1,
                CopyState.UNKNOWN,
                null);
        String stored =
                "twin1 AAAAAAAAAAMAAAAAAAAABg - orders:p:1:a __twin2:k:0:ffffffffffffffff,0:orders,2,a,78,0:r,4://///wAAAAE=";

        assertThat(note.format()).isEqualTo(stored);
        assertThat(OffsetNote.parse(stored)).isEqualTo(note);
        assertThat(OffsetNote.parse("twin1 AAAAAAAAAAMAAAAAAAAABg - __twin2:k:0 orders:p:1"))
                .as("as the first release writes it back")
                .isEqualTo(new OffsetNote(TOPIC.id(), null, Map.of("orders", new OffsetNote.Pairing(true, 1, 0))));
    }

    @Test
    void offsetNoteWithItsLaterParts() {
        CopyState state = new CopyState(
                5,
                new CopyState.Gap(7, 9),
                new CopyState.Refill(80, Map.of(1, 0L, 2, 30L)),
                new RecordMark(60, -2),
                CopyState.Beyond.UNKNOWN);
        OffsetNote note = new OffsetNote(
                TOPIC.id(), null, Map.of(), null, null, null, Set.of(), -1, state, new OffsetNote.Traits(true, false));
        String stored =
                "twin1 AAAAAAAAAAMAAAAAAAAABg - __twin2:k:0:-:-:-:-:-:5:7,9:80,0,AAAAAQ==,30,AAAAAg==:60,fffffffe:1,0";
        Map.of(":n", CopyState.Beyond.NOTHING, ":d", CopyState.Beyond.DISREGARDED)
                .forEach((part, beyond) -> {
                    assertThat(OffsetNote.parse(stored + part).state()).isEqualTo(state.withBeyond(beyond));
                    assertThat(OffsetNote.parse(stored + part).format()).isEqualTo(stored + part);
                });

        assertThat(note.format()).isEqualTo(stored);
        assertThat(OffsetNote.parse(stored)).isEqualTo(note);
    }

    @Test
    void offsetNoteFitsABrokerAndNoDamageThrows() {
        for (int seed = 0; seed < 300; seed++) {
            Random random = new Random(seed);
            Map<String, OffsetNote.Pairing> pairings = random.ints(random.nextInt(300))
                    .boxed()
                    .collect(Collectors.toMap(
                            name -> "t" + name, name -> new OffsetNote.Pairing(true, name, random.nextLong())));
            OffsetNote note = new OffsetNote(
                    Uuid.randomUuid(),
                    random.nextLong(),
                    pairings,
                    new TargetCluster(random.nextLong(), random.nextLong()),
                    new LastCopy(new TopicPartition("x".repeat(249), 1), random.nextLong(), Long.MAX_VALUE, 1),
                    null,
                    random.ints(random.nextInt(1_000)).boxed().collect(Collectors.toSet()),
                    -1,
                    CopyState.UNKNOWN,
                    null);
            String stored = note.format();

            OffsetNote read = OffsetNote.parse(stored);
            assertThat(stored).hasSizeLessThanOrEqualTo(4096);
            assertThat(Arrays.asList(read.target(), read.lastCopy(), read.checkpointEpoch()))
                    .containsExactly(note.target(), note.lastCopy(), note.checkpointEpoch());
            assertThat(note.carried()).containsAll(read.carried());
            assertThat(OffsetNote.parse(stored.substring(0, random.nextInt(stored.length()))))
                    .isNotNull();
        }
    }

    @Test
    void positionIsForOneClusterIdAndForOneIdentityWhereBothHaveOne() {
        Function<TargetCluster, OffsetNote> notedFor = target ->
                new OffsetNote(TOPIC.id(), null, Map.of(), target, null, null, Set.of(), -1, CopyState.UNKNOWN, null);
        Predicate<TargetCluster> adopts =
                stored -> TargetCluster.mayAdopt(new TargetCluster(1, 5), notedFor.apply(stored));

        assertThat(Arrays.asList(null, new TargetCluster(1, 5), new TargetCluster(1, 0)))
                .allMatch(adopts);
        assertThat(List.of(new TargetCluster(2, 5), new TargetCluster(1, 6))).noneMatch(adopts);
        assertThat(TargetCluster.mayAdopt(null, notedFor.apply(new TargetCluster(1, 5))))
                .isFalse();
    }

    @Test
    void syncMarkVersionOne() {
        SyncMark mark = new SyncMark(10, List.of(-1L, 2L), Map.of(0, 77L, 3, 5L));
        String stored = "twin-sync1 80 a ffffffffffffffff,2 0:77 3:5";

        assertThat(mark.at(new LogPosition(80, null))).isEqualTo(new OffsetAndMetadata(80, stored));
        assertThat(SyncMark.of(new OffsetAndMetadata(80, stored))).isEqualTo(mark);
        assertThat(Stream.of(
                                new OffsetAndMetadata(81, stored),
                                new OffsetAndMetadata(80, stored + " x"),
                                new OffsetAndMetadata(80, "twin-sync1 80 a ,"),
                                new OffsetAndMetadata(80))
                        .map(SyncMark::of))
                .containsOnlyNulls();
    }

    private static ConsumerRecord<byte[], byte[]> record(byte[] provenance) {
        ConsumerRecord<byte[], byte[]> record = new ConsumerRecord<>("orders", 2, 77, bytes("k"), bytes("v"));
        record.headers().add(Provenance.HEADER, provenance);
        return record;
    }

    private static byte[] bytes(String text) {
        return text.getBytes(UTF_8);
    }
}
