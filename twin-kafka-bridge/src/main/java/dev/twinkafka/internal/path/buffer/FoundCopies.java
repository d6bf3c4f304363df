package dev.twinkafka.internal.path.buffer;

import static java.util.Objects.requireNonNullElse;

import dev.twinkafka.internal.provenance.Provenance;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.zip.CRC32C;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.record.TimestampType;
import org.jspecify.annotations.Nullable;

/**
 * The copies of one source partition that were seen in a stretch of the target. Each is known by its content too, since
 * a source that was cut back uses its offsets again. One thread fills it, and then hands it on.
 */
public final class FoundCopies {

    /** The place of a replayed letter, which says nothing of where the copies around it are. */
    private static final long OUT_OF_ORDER = Long.MIN_VALUE;

    private static final int STRETCH_BYTES = 128;

    /** Copies that follow each other in both logs. */
    private static final class Stretch {
        final long targetOffset;
        int[] checksums = new int[1];
        int length;

        Stretch(long targetOffset) {
            this.targetOffset = targetOffset;
        }
    }

    /** By the source offset of each one's first copy. */
    private final NavigableMap<Long, Stretch> stretches = new TreeMap<>();

    private volatile long bytes;

    /** Of several copies with one source offset, the first counts. */
    public void add(Provenance origin, ConsumerRecord<byte[], byte[]> copy) {
        long targetOffset = origin.replayed() ? OUT_OF_ORDER : copy.offset();
        Map.Entry<Long, Stretch> before = stretches.floorEntry(origin.offset());
        Stretch stretch = before == null ? null : before.getValue();
        long index = before == null ? 0 : origin.offset() - before.getKey();
        if (stretch != null && index < stretch.length) {
            return;
        }
        if (stretch == null || index > stretch.length || stretch.targetOffset + index != targetOffset) {
            stretch = new Stretch(targetOffset);
            stretches.put(origin.offset(), stretch);
            bytes += STRETCH_BYTES;
        } else if (stretch.length == stretch.checksums.length) {
            stretch.checksums = Arrays.copyOf(stretch.checksums, 2 * stretch.length);
            bytes += (long) Integer.BYTES * stretch.length;
        }
        boolean restamped = copy.timestampType() == TimestampType.LOG_APPEND_TIME;
        stretch.checksums[stretch.length++] = checksum(restamped ? null : copy.timestamp(), copy.key(), copy.value());
    }

    /** Where the target has this very record, which is negative for a replayed letter; null if it was not seen. */
    @Nullable
    Long placeOf(long sourceOffset, TargetRecord.Content record) {
        Map.Entry<Long, Stretch> stretch = stretches.floorEntry(sourceOffset);
        if (stretch == null || sourceOffset - stretch.getKey() >= stretch.getValue().length) {
            return null;
        }
        int index = (int) (sourceOffset - stretch.getKey());
        int seen = stretch.getValue().checksums[index];
        return seen == checksum(record.timestamp(), record.key(), record.value())
                        || seen == checksum(null, record.key(), record.value())
                ? stretch.getValue().targetOffset + index
                : null;
    }

    private static int checksum(@Nullable Long timestamp, byte @Nullable [] key, byte @Nullable [] value) {
        CRC32C crc = new CRC32C();
        crc.update(ByteBuffer.allocate(Long.BYTES + 2 * Integer.BYTES)
                .putLong(requireNonNullElse(timestamp, -1L))
                .putInt(key == null ? -1 : key.length)
                .putInt(value == null ? -1 : value.length)
                .flip());
        if (key != null) {
            crc.update(key);
        }
        if (value != null) {
            crc.update(value);
        }
        return (int) crc.getValue();
    }

    /** The source offset after the highest. */
    long end() {
        Map.Entry<Long, Stretch> last = stretches.lastEntry();
        return last == null ? 0 : last.getKey() + last.getValue().length;
    }

    /** Roughly what it takes in memory. Any thread may ask. */
    public long bytes() {
        return bytes;
    }

    void clear() {
        stretches.clear();
        bytes = 0;
    }
}
