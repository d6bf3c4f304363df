package dev.twinkafka.internal.log;

import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.serialization.Deserializer;
import org.jspecify.annotations.Nullable;

/**
 * Holds a consumer's polls to a number of bytes after decompression. Kafka itself counts only records, and a batch of
 * one megabyte may hold hundreds. The consumer decompresses one record at a time, ends a poll with what it has when a
 * deserializer throws, and offers the same record again in the next. The polling thread owns this.
 */
public final class PollBudget {

    /** Roughly what the objects around a header take, so that many small ones are bounded too. */
    private static final int HEADER_OVERHEAD_BYTES = 100;

    private static final String SETTING = "twin.poll.budget";

    /** A record that is not read at all. It comes as the cause of Kafka's exception, which names the record. */
    public static final class RecordTooLarge extends RuntimeException {

        private static final long serialVersionUID = 1L;

        private RecordTooLarge(String message) {
            super(message, null, false, false);
        }
    }

    /** Gives the bytes as they are, within a budget. Kafka builds it by name. */
    public static final class BoundedDeserializer implements Deserializer<byte @Nullable []> {

        private @Nullable PollBudget budget;

        @Override
        public void configure(Map<String, ?> settings, boolean isKey) {
            budget = (PollBudget) settings.get(SETTING);
        }

        @Override
        public byte @Nullable [] deserialize(String topic, byte @Nullable [] data) {
            return data;
        }

        @Override
        public byte @Nullable [] deserialize(String topic, Headers headers, @Nullable ByteBuffer data) {
            return data == null ? null : requireNonNull(budget).take(headers, data);
        }
    }

    private final long maxRecordBytes;

    private long left;

    /** The key and the value of one record come with the same headers. */
    private @Nullable Headers current;

    private long recordBytes;

    public PollBudget(long maxRecordBytes) {
        this.maxRecordBytes = maxRecordBytes;
    }

    public void addTo(Map<String, Object> consumerSettings) {
        consumerSettings.put(ConsumerConfig.KEY_DESERIALIZER_CLASS_CONFIG, BoundedDeserializer.class);
        consumerSettings.put(ConsumerConfig.VALUE_DESERIALIZER_CLASS_CONFIG, BoundedDeserializer.class);
        consumerSettings.put(SETTING, this);
    }

    /** Begins a poll, which ends with the record that uses these bytes up. */
    public void allow(long bytes) {
        left = Math.max(1, bytes);
        current = null;
    }

    byte[] take(Headers headers, ByteBuffer data) {
        if (headers != current) {
            if (left <= 0) {
                throw new SerializationException("The poll is full");
            }
            current = headers;
            recordBytes = 0;
            for (Header header : headers) {
                recordBytes += header.key().length() + length(header.value());
                left -= HEADER_OVERHEAD_BYTES;
            }
            left -= recordBytes;
        }
        recordBytes += data.remaining();
        if (recordBytes > maxRecordBytes) {
            throw new RecordTooLarge(pastLimit(recordBytes, maxRecordBytes));
        }
        left -= data.remaining();
        try {
            byte[] bytes = new byte[data.remaining()];
            data.get(data.position(), bytes);
            return bytes;
        } catch (OutOfMemoryError e) {
            throw new RecordTooLarge("has " + recordBytes + " bytes, for which the heap has no room");
        }
    }

    /** What a record's bytes and its headers' objects take in memory. */
    public static int inMemory(ConsumerRecord<byte[], byte[]> record) {
        int size = length(record.key()) + length(record.value());
        for (Header header : record.headers()) {
            size += HEADER_OVERHEAD_BYTES + header.key().length() + length(header.value());
        }
        return size;
    }

    public static int length(byte @Nullable [] bytes) {
        return bytes == null ? 0 : bytes.length;
    }

    public static String pastLimit(long recordBytes, long maxRecordBytes) {
        return "has " + recordBytes + " bytes after decompression, and the route's max-record-size is "
                + maxRecordBytes;
    }
}
