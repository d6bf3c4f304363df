package dev.twinkafka.internal.path.buffer;

import dev.twinkafka.internal.log.PollBudget;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/** Sizes as Kafka counts them. */
public final class RecordSize {

    /** The most that a batch's header and a record's own fields add. */
    static final int FRAMING_BYTES = 61 + 21 + 15;

    private static final int HEADER_FRAMING_BYTES = 10;

    private RecordSize() {}

    /** An upper bound, without {@link #FRAMING_BYTES}. */
    static int of(byte @Nullable [] key, byte @Nullable [] value, Iterable<Header> headers) {
        int size = length(key) + length(value);
        for (Header header : headers) {
            size += HEADER_FRAMING_BYTES + header.key().length() * 3 + length(header.value());
        }
        return size;
    }

    /** What a source record's bytes and its headers' objects take in memory. */
    public static int inMemory(ConsumerRecord<byte[], byte[]> record) {
        int size = length(record.key()) + length(record.value());
        for (Header header : record.headers()) {
            size += PollBudget.HEADER_OVERHEAD_BYTES + header.key().length() + length(header.value());
        }
        return size;
    }

    static int length(byte @Nullable [] bytes) {
        return bytes == null ? 0 : bytes.length;
    }
}
