package dev.twinkafka.internal.provenance;

import dev.twinkafka.internal.cluster.admin.TopicInfo;
import java.nio.ByteBuffer;
import java.util.zip.CRC32C;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/**
 * The header that says where a copy came from. The layout, version 1, is in docs/internals/formats.md; users
 * have it stored, so a change needs a new version.
 */
public final class Provenance {

    public static final String HEADER = "twin.provenance";

    private static final byte VERSION = 1;

    private static final int FLAGS = 1;

    private static final int TOPIC_ID = 2;

    private static final int PARTITION = 10;

    private static final int PLACES = 14;

    private static final int PLACE_BYTES = 16;

    /** The offset and the checksum come last, so that all before them compresses away. */
    private static final int TAIL_BYTES = 12;

    private static final int MAX_PLACES = 64;

    private static final byte REPLAYED = 1;

    /** The other seven bits of the flags number the results of one record; this stands for all later ones too. */
    private static final int LAST_RESULT = 127;

    /** In place of a result's number: the route has no handler, and forwards other records of the partition in runs. */
    private static final int BESIDE_RUNS = 126;

    private final ByteBuffer bytes;

    private final int contentChecksum;

    private Provenance(byte[] header, ConsumerRecord<byte[], byte[]> record) {
        this.bytes = ByteBuffer.wrap(header);
        this.contentChecksum = checksum(header, record.key(), record.value());
    }

    /** The record's header, which may be inherited: see {@link #isCopyAt}. Null if absent, damaged or foreign. */
    public static @Nullable Provenance of(ConsumerRecord<byte[], byte[]> record) {
        Header header = record.headers().lastHeader(HEADER);
        byte[] value = header == null ? null : header.value();
        if (value == null
                || value.length < PLACES + PLACE_BYTES + TAIL_BYTES
                || value[0] != VERSION
                || (value.length - PLACES - TAIL_BYTES) % PLACE_BYTES != 0) {
            return null;
        }
        return new Provenance(value, record);
    }

    /** The record's header, if a bridge wrote this very record to that place. */
    public static @Nullable Provenance ofCopyAt(TopicLocation place, ConsumerRecord<byte[], byte[]> record) {
        Provenance provenance = of(record);
        return provenance != null && provenance.isCopyAt(place) ? provenance : null;
    }

    /**
     * The header for a copy of a record.
     *
     * @param earlier the record's own provenance, if it is a copy itself
     */
    public static byte[] write(
            @Nullable Provenance earlier,
            TopicInfo topic,
            TopicLocation source,
            ConsumerRecord<byte[], byte[]> record,
            byte flags,
            TopicLocation target,
            byte @Nullable [] key,
            byte @Nullable [] value) {
        return write(
                earlier,
                new Log(source, topic.shortId(), record.partition()),
                record.offset(),
                flags,
                target,
                key,
                value);
    }

    static byte[] write(
            @Nullable Provenance earlier,
            Log source,
            long offset,
            byte flags,
            TopicLocation target,
            byte @Nullable [] key,
            byte @Nullable [] value) {
        int kept = earlier == null ? 0 : Math.min(earlier.places(), MAX_PLACES - 1) * PLACE_BYTES;
        ByteBuffer out = ByteBuffer.allocate(PLACES + kept + PLACE_BYTES + TAIL_BYTES);
        out.put(VERSION).put(flags).putLong(source.topicId()).putInt(source.partition());
        if (earlier != null) {
            out.put(earlier.bytes.array(), earlier.tail() - kept, kept);
        }
        out.putLong(source.place().cluster()).putLong(source.place().topic()).putLong(offset);
        return out.putInt(checksum(out.array(), key, value) ^ target.checksumMask())
                .array();
    }

    /** Gives the headers for copies of one log's new records, each in the same array. One thread uses it. */
    public static final class Series {

        private final ByteBuffer header;
        private final int mask;

        public Series(Log source, TopicLocation target) {
            this.header = ByteBuffer.wrap(write(null, source, 0, flags(false, 0), target, null, null));
            this.mask = target.checksumMask();
        }

        public byte[] headerFor(long offset, @Nullable ByteBuffer key, @Nullable ByteBuffer value) {
            int tail = header.capacity() - TAIL_BYTES;
            header.putLong(tail, offset);
            return header.putInt(tail + Long.BYTES, checksum(header.array(), key, value) ^ mask)
                    .array();
        }
    }

    /** @param result which of its source record's results a copy is, from 0 */
    public static byte flags(boolean replayed, int result) {
        return (byte) ((result < BESIDE_RUNS ? result : LAST_RESULT) << 1 | (replayed ? REPLAYED : 0));
    }

    /** For a copy by a route that stores runs. */
    public static byte flagsBesideRuns(boolean replayed) {
        return (byte) (BESIDE_RUNS << 1 | (replayed ? REPLAYED : 0));
    }

    private static int checksum(byte[] header, byte @Nullable [] key, byte @Nullable [] value) {
        return checksum(
                header, key == null ? null : ByteBuffer.wrap(key), value == null ? null : ByteBuffer.wrap(value));
    }

    /** It reads both buffers to their ends. */
    private static int checksum(byte[] header, @Nullable ByteBuffer key, @Nullable ByteBuffer value) {
        int lengths = 31 * (key == null ? -1 : key.remaining()) + (value == null ? -1 : value.remaining());
        CRC32C crc = new CRC32C();
        crc.update(header, 0, header.length - Integer.BYTES);
        if (key != null) {
            crc.update(key);
        }
        if (value != null) {
            crc.update(value);
        }
        return (int) crc.getValue() ^ lengths;
    }

    /** Whether a bridge wrote this very record to that place. If not, the header was inherited from another. */
    public boolean isCopyAt(TopicLocation place) {
        return storedChecksum() == (contentChecksum ^ place.checksumMask());
    }

    /**
     * Whether writing the record to the target would be a loop.
     *
     * @param anyTopic whether any earlier stay on the target's cluster counts, as it does for a pattern route
     */
    public boolean hasBeenIn(TopicLocation target, boolean anyTopic) {
        for (int i = 0; i < places(); i++) {
            TopicLocation place = place(i);
            if (place.cluster() == target.cluster() && (anyTopic || place.topic() == target.topic())) {
                return true;
            }
        }
        return false;
    }

    /** Whether the record was last copied from this incarnation of that topic. */
    public boolean cameFrom(TopicLocation place, TopicInfo topic) {
        return source().equals(place) && bytes.getLong(TOPIC_ID) == topic.shortId();
    }

    /** A partition of one incarnation of a topic. */
    public record Log(TopicLocation place, long topicId, int partition) {}

    /** Where the record was last copied from. */
    public Log log() {
        return new Log(source(), bytes.getLong(TOPIC_ID), partition());
    }

    TopicLocation source() {
        return place(places() - 1);
    }

    public int partition() {
        return bytes.getInt(PARTITION);
    }

    public long offset() {
        return bytes.getLong(tail());
    }

    /** Whether it came by way of the dead-letter topic, and so out of order. */
    public boolean replayed() {
        return (bytes.get(FLAGS) & REPLAYED) != 0;
    }

    /** Whether it can be told from an equal result of the same source record. */
    public boolean isNumbered() {
        return Byte.toUnsignedInt(bytes.get(FLAGS)) >> 1 < LAST_RESULT;
    }

    /** Whether its route also writes copies that have no header. */
    public boolean isBesideRuns() {
        return Byte.toUnsignedInt(bytes.get(FLAGS)) >> 1 == BESIDE_RUNS;
    }

    public int storedChecksum() {
        return bytes.getInt(tail() + Long.BYTES);
    }

    private TopicLocation place(int index) {
        int at = PLACES + index * PLACE_BYTES;
        return new TopicLocation(bytes.getLong(at), bytes.getLong(at + Long.BYTES));
    }

    /** How many bridges the record has crossed, as far as the header has room. */
    public int places() {
        return (tail() - PLACES) / PLACE_BYTES;
    }

    private int tail() {
        return bytes.capacity() - TAIL_BYTES;
    }
}
