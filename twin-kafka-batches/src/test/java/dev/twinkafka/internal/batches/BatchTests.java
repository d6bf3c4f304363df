package dev.twinkafka.internal.batches;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.Record;
import org.apache.kafka.common.record.internal.RecordBatch;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BatchTests {
    private static ByteBuffer batch(Random random, long baseOffset, String codec) {
        return bytes(
                baseOffset,
                codec,
                1_000,
                IntStream.range(0, 1 + random.nextInt(20))
                        .mapToObj(index -> ("value " + random.nextInt()).getBytes(UTF_8))
                        .toList());
    }

    @ParameterizedTest
    @ValueSource(strings = {"none", "gzip", "snappy", "lz4", "zstd"})
    void logThatIsCutOffAnywhereGivesItsWholeBatches(String codec) {
        Random random = new Random(1);
        ByteBuffer log = ByteBuffer.allocate(10_000);
        List<Integer> ends = IntStream.range(0, 4)
                .mapToObj(index -> log.put(batch(random, 100L * index, codec)).position())
                .toList();

        for (int cut = 0; cut <= log.position(); cut++) {
            int length = cut;
            assertThat(Batch.in(log.slice(0, cut)))
                    .hasSize((int) ends.stream().filter(end -> end <= length).count())
                    .allMatch(batch ->
                            batch.intact() && batch.plain() && batch.codec().equals(codec));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"none", "gzip", "snappy", "lz4", "zstd"})
    void anyFlippedBitUnderTheChecksumShows(String codec) {
        ByteBuffer bytes = batch(new Random(2), 7, codec);

        for (int at = 17; at < bytes.limit(); at++) {
            bytes.put(at, (byte) (bytes.get(at) ^ 1 << at % 8));
            assertThat(Batch.in(bytes).get(0).intact()).as("byte %d", at).isFalse();
            bytes.put(at, (byte) (bytes.get(at) ^ 1 << at % 8));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"none", "gzip", "snappy", "lz4", "zstd"})
    void expansionPastTheLimitIsFoundWhateverTheCodec(String codec) {
        Batch batch = Batch.in(bytes(0, codec, 1, List.of(new byte[3_000_000]))).get(0);

        assertThat(batch.expandsPast(2_999_999)).isTrue();
        assertThat(batch.expandsPast(3_001_000)).isFalse();
    }

    @Test
    void stampChangesTheProducerAndNoRecord() {
        Batch batch = Batch.in(batch(new Random(3), 500, "lz4")).get(0);
        List<ByteBuffer> values =
                decode(batch).stream().map(record -> record.value()).toList();

        batch.stamp(new Batch.Writer(9, (short) 2), 40);

        assertThat(batch.intact()).isTrue();
        assertThat(batch.baseOffset()).isEqualTo(500);
        RecordBatch stamped = batch.records().firstBatch();
        assertThat(List.of(stamped.baseOffset(), stamped.producerId(), stamped.baseSequence(), stamped.isValid()))
                .isEqualTo(List.of(0L, 9L, 40, true));
        assertThat(decode(batch).stream().map(record -> record.value())).isEqualTo(values);
    }

    @Test
    void impossibleLengthIsNamed() {
        assertThatThrownBy(() -> Batch.in(batch(new Random(4), 7, "lz4").putInt(8, -5)))
                .hasMessageContaining("The batch at offset 7 is damaged");
    }

    private static ByteBuffer bytes(long baseOffset, String codec, long timestamp, List<byte[]> values) {
        return MemoryRecords.withRecords(
                        baseOffset,
                        Compression.of(codec).build(),
                        values.stream()
                                .map(value -> new SimpleRecord(timestamp, value))
                                .toArray(SimpleRecord[]::new))
                .buffer();
    }

    private static List<Record> decode(Batch batch) {
        List<Record> records = new ArrayList<>();
        batch.records().records().forEach(records::add);
        return records;
    }
}
