package dev.twinkafka.internal.path.forward;

import dev.twinkafka.internal.batches.Batch;
import java.util.Arrays;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;

/** A batch of one-byte records, as a broker would store it. */
final class PlainBatch {

    private PlainBatch() {}

    static Batch of(long baseOffset, int count, long timestamp) {
        SimpleRecord[] records = new SimpleRecord[count];
        Arrays.fill(records, new SimpleRecord(timestamp, new byte[1]));
        return Batch.in(MemoryRecords.withRecords(baseOffset, Compression.NONE, records)
                        .buffer())
                .get(0);
    }
}
