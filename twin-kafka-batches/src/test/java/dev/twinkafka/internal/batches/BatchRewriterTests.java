package dev.twinkafka.internal.batches;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.RecordBatch;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.junit.jupiter.api.Test;

class BatchRewriterTests {

    private static final List<String> CODECS = List.of("none", "gzip", "snappy", "lz4", "zstd");
    private static final BatchRewriter.AddedHeader ADDED =
            new BatchRewriter.AddedHeader("added", BatchRewriterTests::describe);

    private static byte[] describe(long offset, ByteBuffer key, ByteBuffer value) {
        return (offset + " " + Objects.hashCode(key) + " " + Objects.hashCode(value)).getBytes(UTF_8);
    }

    @Test
    void anyLogComesOutAsKafkaReadsItWithTheHeaderAdded() {
        for (int seed = 0; seed < 60; seed++) {
            Random random = new Random(seed);
            String codec = CODECS.get(seed % CODECS.size());
            BatchRewriter rewriter = rewriter(codec);
            List<SimpleRecord> records = new ArrayList<>();
            List<Batch> log = new ArrayList<>();
            for (int left = 1 + random.nextInt(8); left > 0; left--) {
                SimpleRecord[] more = Stream.generate(() -> anyRecord(random))
                        .limit(1 + random.nextInt(150))
                        .toArray(SimpleRecord[]::new);
                log.add(batch(1_000 + records.size(), CODECS.get(random.nextInt(CODECS.size())), more));
                records.addAll(List.of(more));
            }
            int maxBytes = 80_000 + random.nextInt(400_000);
            for (long from = 1_000 + random.nextInt(log.get(0).count()); !log.isEmpty(); ) {
                Batch made = rewriter.rewrite(log, from, maxBytes, ADDED);
                assertThat(made).as("seed %d", seed).isNotNull();
                assertThat(List.of(made.baseOffset(), made.codec(), made.size() <= maxBytes))
                        .as("seed %d", seed)
                        .isEqualTo(List.of(from, codec, true));
                assertCopies(made, records.subList((int) from - 1_000, (int) made.nextOffset() - 1_000));
                log.removeIf(batch -> batch.nextOffset() <= made.nextOffset());
                from = made.nextOffset();
            }
        }
    }

    private static void assertCopies(Batch made, List<SimpleRecord> originals) {
        made.stamp(new Batch.Writer(1, (short) 0), 0);
        RecordBatch read = made.records().firstBatch();
        read.ensureValid();
        List<SimpleRecord> copies = new ArrayList<>();
        read.forEach(record -> {
            assertThat(record.offset()).isEqualTo(copies.size());
            copies.add(new SimpleRecord(record));
        });
        assertThat(copies)
                .isEqualTo(IntStream.range(0, originals.size())
                        .mapToObj(index -> withHeader(originals.get(index), made.baseOffset() + index))
                        .toList());
        assertThat(read.maxTimestamp())
                .isEqualTo(originals.stream()
                        .mapToLong(SimpleRecord::timestamp)
                        .max()
                        .orElseThrow());
        assertThat(made.payloadBytes())
                .isEqualTo(originals.stream()
                        .flatMap(each -> Stream.of(each.key(), each.value()))
                        .filter(Objects::nonNull)
                        .mapToInt(ByteBuffer::remaining)
                        .sum());
    }

    private static SimpleRecord withHeader(SimpleRecord record, long offset) {
        Header added = new RecordHeader("added", describe(offset, record.key(), record.value()));
        return new SimpleRecord(
                record.timestamp(),
                record.key(),
                record.value(),
                Stream.concat(Stream.of(record.headers()), Stream.of(added)).toArray(Header[]::new));
    }

    private static SimpleRecord anyRecord(Random random) {
        Header[] headers = IntStream.range(0, random.nextInt(40) == 0 ? 63 : random.nextInt(3))
                .mapToObj(index -> new RecordHeader("h\u00e9".repeat(index % 3), anyBytes(random, 20)))
                .toArray(Header[]::new);
        return new SimpleRecord(
                random.nextBoolean() ? 1_000 : random.nextLong(1L << 42),
                anyBytes(random, 30),
                anyBytes(random, random.nextInt(30) == 0 ? 70_000 : 300),
                headers);
    }

    private static byte[] anyBytes(Random random, int most) {
        byte[] bytes = new byte[random.nextInt(5) == 0 ? 0 : random.nextInt(most)];
        if (random.nextBoolean()) {
            random.nextBytes(bytes);
        }
        return random.nextInt(6) == 0 ? null : bytes;
    }

    @Test
    void itStopsBeforeARecordThatIsNotForIt() {
        SimpleRecord plain = new SimpleRecord(1, new byte[10]);
        for (SimpleRecord odd : List.of(
                new SimpleRecord(1, null, new byte[1], new Header[] {
                    new RecordHeader("own", null), new RecordHeader("barred", null)
                }),
                new SimpleRecord(1, new byte[100_001]),
                new SimpleRecord(RecordBatch.NO_TIMESTAMP, new byte[1]))) {
            List<Batch> log = List.of(batch(5, "lz4", plain, plain, odd, plain));
            assertThat(rewriter("lz4").rewrite(log, 5, 1 << 20, null).nextOffset())
                    .isEqualTo(7);
            assertThat(rewriter("lz4").rewrite(log, 7, 1 << 20, null)).isNull();
        }
    }

    @Test
    void itNeverPassesAGapBetweenBatches() {
        SimpleRecord plain = new SimpleRecord(1, new byte[10]);
        assertThat(rewriter("lz4")
                        .rewrite(List.of(batch(0, "lz4", plain), batch(2, "lz4", plain)), 0, 1 << 20, null)
                        .nextOffset())
                .isEqualTo(1);
    }

    @Test
    void batchThatExpandsWithoutEndIsTakenInBoundedStepsAndThenLeft() {
        List<Batch> log = List.of(batch(
                0,
                "zstd",
                Collections.nCopies(1_000, new SimpleRecord(1, new byte[90_000]))
                        .toArray(SimpleRecord[]::new)));
        assertThat(rewriter("lz4").rewrite(log, 0, 1 << 20, ADDED).payloadBytes())
                .isBetween(4_000_000, 4 << 20);
        assertThat(rewriter("lz4").rewrite(log, 500, 1 << 20, ADDED)).isNull();
    }

    @Test
    void damagedRecordsGiveNoBatchThatKafkaCannotRead() {
        Random random = new Random(1);
        int shortened = 0;
        for (int round = 0; round < 2_000; round++) {
            Batch batch = batch(
                    0,
                    "none",
                    Stream.generate(() -> new SimpleRecord(1, anyBytes(random, 9), anyBytes(random, 9), new Header[] {
                                new RecordHeader("h", anyBytes(random, 9))
                            }))
                            .limit(4)
                            .toArray(SimpleRecord[]::new));
            batch.memory()[61 + random.nextInt(batch.size() - 61)] = (byte) random.nextInt();
            Batch made = rewriter("none").rewrite(List.of(batch), 0, 1 << 20, ADDED);
            if (made != null) {
                assertThat(made.records().records()).hasSize(made.count());
            }
            shortened += made == null || made.count() < 4 ? 1 : 0;
        }
        assertThat(shortened).isGreaterThan(500);
    }

    private static BatchRewriter rewriter(String codec) {
        return new BatchRewriter(
                Map.of("compression.type", codec, "compression.gzip.level", "1"), List.of("barred"), 100_000);
    }

    private static Batch batch(long baseOffset, String codec, SimpleRecord... records) {
        return Batch.in(MemoryRecords.withRecords(
                                baseOffset, Compression.of(codec).build(), records)
                        .buffer())
                .get(0);
    }
}
