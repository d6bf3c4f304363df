package dev.twinkafka.internal.batches;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.Record;
import org.apache.kafka.common.record.internal.SimpleRecord;

/** Batches as a broker would store them. */
public final class Batches {
    private Batches() {}

    public static ByteBuffer bytes(long baseOffset, String codec, long timestamp, List<byte[]> values) {
        return MemoryRecords.withRecords(
                        baseOffset,
                        Compression.of(codec).build(),
                        values.stream()
                                .map(value -> new SimpleRecord(timestamp, value))
                                .toArray(SimpleRecord[]::new))
                .buffer();
    }

    static List<Record> decode(Batch batch) {
        List<Record> records = new ArrayList<>();
        batch.records().records().forEach(records::add);
        return records;
    }
}
