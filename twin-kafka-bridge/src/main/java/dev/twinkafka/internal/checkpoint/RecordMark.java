package dev.twinkafka.internal.checkpoint;

import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/**
 * One source record, by which a topic that has no id is recognised: a later topic of its name has another record there.
 *
 * @param checksum of its timestamp, key and value
 */
public record RecordMark(long offset, int checksum) {

    /** Says that the topic was found to have been made again. */
    public static final RecordMark REPLACED = new RecordMark(-1, 0);

    public static RecordMark of(ConsumerRecord<byte[], byte[]> record) {
        CRC32C crc = new CRC32C();
        crc.update(ByteBuffer.allocate(Long.BYTES).putLong(0, record.timestamp()));
        Stream.of(record.key(), record.value()).filter(Objects::nonNull).forEach(crc::update);
        return new RecordMark(record.offset(), (int) crc.getValue());
    }

    static RecordMark parse(String[] values) {
        return new RecordMark(Long.parseLong(values[0]), Integer.parseUnsignedInt(values[1], 16));
    }

    String format() {
        return offset + "," + Integer.toHexString(checksum);
    }
}
