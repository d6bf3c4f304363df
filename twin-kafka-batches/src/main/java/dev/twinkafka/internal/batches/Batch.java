package dev.twinkafka.internal.batches;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.zip.CRC32C;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.CorruptRecordException;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.record.internal.DefaultRecordBatch;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.Record;
import org.apache.kafka.common.utils.internals.BufferSupplier;
import org.apache.kafka.common.utils.internals.CloseableIterator;
import org.jspecify.annotations.Nullable;

/**
 * One batch of records, still compressed: a view of the answer that brought it, or a {@link BatchRewriter rewritten} one. The places of its fields are those of
 * Kafka's message format, version 2.
 */
public final class Batch {
    private static final int LENGTH = 8;
    private static final int LEADER_EPOCH = 12;
    private static final int MAGIC = 16;
    private static final int CHECKSUM = 17;
    private static final int ATTRIBUTES = 21;
    private static final int LAST_OFFSET_DELTA = 23;
    private static final int BASE_TIMESTAMP = 27;
    private static final int MAX_TIMESTAMP = 35;
    private static final int PRODUCER_ID = 43;
    private static final int PRODUCER_EPOCH = 51;
    private static final int BASE_SEQUENCE = 53;
    private static final int COUNT = 57;
    private static final int HEADER_BYTES = 61;
    private static final int CODEC_BITS = 7;

    /** By the codec's number. */
    private static final List<String> CODECS = List.of("none", "gzip", "snappy", "lz4", "zstd");

    /** The most that each codec's format can make of one byte. */
    private static final int[] EXPANSION = {1, 1_100, 32, 256, 65_536};

    /** Who wrote a batch. Its id is -1 for a producer that is not idempotent. */
    public record Writer(long id, short epoch) {}

    /** Is shown one record's parts. */
    public interface RecordViewer {

        void see(@Nullable ByteBuffer key, @Nullable ByteBuffer value, Headers headers);
    }

    /** What the header of a new batch says, and the bytes of its keys and values. */
    record Summary(
            long baseOffset, int count, int leaderEpoch, long firstTimestamp, long maxTimestamp, int payloadBytes) {}

    private final ByteBuffer bytes;
    /** -1 unless it was rewritten. */
    private final int payloadBytes;

    private final boolean current;
    private final long baseOffset;
    private final long nextOffset;
    private final int leaderEpoch;

    private Batch(ByteBuffer bytes, int payloadBytes) {
        this.bytes = bytes;
        this.payloadBytes = payloadBytes;
        this.current = bytes.get(MAGIC) == 2;
        // The older formats give the last offset alone.
        this.baseOffset = current ? bytes.getLong(0) : -1;
        this.nextOffset = bytes.getLong(0) + (current ? bytes.getInt(LAST_OFFSET_DELTA) : 0) + 1;
        this.leaderEpoch = current ? bytes.getInt(LEADER_EPOCH) : -1;
    }

    /**
     * The whole batches in a stretch of a log. A broker cuts the last one off where the answer is full.
     *
     * @throws CorruptRecordException if one has an impossible length
     */
    public static List<Batch> in(ByteBuffer log) {
        List<Batch> batches = new ArrayList<>();
        for (int at = log.position(); log.limit() - at > MAGIC; ) {
            long size = LEADER_EPOCH + (long) log.getInt(at + LENGTH);
            if (size < (log.get(at + MAGIC) == 2 ? HEADER_BYTES : ATTRIBUTES)) {
                throw new CorruptRecordException(
                        "The batch at offset " + log.getLong(at) + " is damaged: it claims " + size + " bytes");
            }
            if (size > log.limit() - at) {
                break;
            }
            batches.add(new Batch(log.slice(at, (int) size), -1));
            at += (int) size;
        }
        return batches;
    }

    /** Puts the header before compressed records. It has no writer and no checksum until it is {@link #stamp stamped}. */
    static Batch rewritten(ByteBuffer bytes, Summary summary, int codec) {
        bytes.putLong(0, summary.baseOffset())
                .putInt(LENGTH, bytes.limit() - LEADER_EPOCH)
                .putInt(LEADER_EPOCH, summary.leaderEpoch())
                .put(MAGIC, (byte) 2)
                .putShort(ATTRIBUTES, (short) codec)
                .putInt(LAST_OFFSET_DELTA, summary.count() - 1)
                .putLong(BASE_TIMESTAMP, summary.firstTimestamp())
                .putLong(MAX_TIMESTAMP, summary.maxTimestamp())
                .putInt(COUNT, summary.count());
        return new Batch(bytes, summary.payloadBytes());
    }

    /** Whether its checksum is right. */
    public boolean intact() {
        return current && bytes.getInt(CHECKSUM) == checksum();
    }

    /**
     * Whether a broker would take it from a producer as it is: it has no gap, every record has its own timestamp, and it
     * belongs to no transaction and carries no mark of the log cleaner.
     */
    public boolean plain() {
        return current
                && bytes.getShort(ATTRIBUTES) >= 0
                && bytes.getShort(ATTRIBUTES) < CODECS.size()
                && count() > 0
                && count() == nextOffset - baseOffset
                && bytes.getLong(BASE_TIMESTAMP) >= 0
                && maxTimestamp() >= 0;
    }

    /**
     * Whether the records of a plain batch together take more than this. It decompresses them only where the codec
     * could get that far, and keeps none.
     *
     * @throws KafkaException if they cannot be decompressed
     */
    public boolean expandsPast(long limit) {
        if (mostExpanded() <= limit) {
            return false;
        }
        try (InputStream records = decompressed(BufferSupplier.NO_CACHING)) {
            byte[] scratch = new byte[16 * 1024];
            long total = 0;
            for (int read = 0; read >= 0 && total <= limit; read = records.read(scratch)) {
                total += read;
            }
            return total > limit;
        } catch (IOException | RuntimeException | Error e) {
            throw unreadable(e);
        }
    }

    /** @throws KafkaException if the first record of a plain batch cannot be read, or is larger than the limit */
    public boolean firstRecordHas(String header, long limit) {
        try (CloseableIterator<Record> records = open(limit)) {
            return Arrays.stream(records.next().headers())
                    .anyMatch(each -> each.key().equals(header));
        } catch (RuntimeException | Error e) {
            throw unreadable(e);
        }
    }

    /** @throws KafkaException if a record of a plain batch cannot be read, or is larger than the limit */
    public void forEachRecord(long limit, RecordViewer viewer) {
        try (CloseableIterator<Record> records = open(limit)) {
            records.forEachRemaining(each -> viewer.see(each.key(), each.value(), new RecordHeaders(each.headers())));
        } catch (RuntimeException | Error e) {
            throw unreadable(e);
        }
    }

    private CloseableIterator<Record> open(long limit) {
        return decoded().streamingIterator(BufferSupplier.NO_CACHING, (int)
                Math.min(Math.min(limit, Integer.MAX_VALUE), mostExpanded()));
    }

    InputStream decompressed(BufferSupplier buffers) {
        return decoded().recordInputStream(buffers);
    }

    private long mostExpanded() {
        return (long) size() * EXPANSION[codecNumber()];
    }

    /** Snappy reports bad data as an Error. */
    private KafkaException unreadable(Throwable cause) {
        return new CorruptRecordException("The batch at offset " + baseOffset + " cannot be read", cause);
    }

    private DefaultRecordBatch decoded() {
        return (DefaultRecordBatch) records().batches().iterator().next();
    }

    /** Makes it a producer's own. The new checksum would hide any damage, so it must be {@link #intact} first. */
    public void stamp(Writer writer, int sequence) {
        bytes.putLong(0, 0)
                .putInt(LEADER_EPOCH, -1)
                .putLong(PRODUCER_ID, writer.id())
                .putShort(PRODUCER_EPOCH, writer.epoch())
                .putInt(BASE_SEQUENCE, sequence);
        bytes.putInt(CHECKSUM, checksum());
    }

    private int checksum() {
        CRC32C crc = new CRC32C();
        crc.update(bytes.duplicate().position(ATTRIBUTES));
        return (int) crc.getValue();
    }

    MemoryRecords records() {
        return MemoryRecords.readableRecords(bytes.duplicate());
    }

    /** On the source, also after {@link #stamp}. It is -1 in the formats before version 2. */
    public long baseOffset() {
        return baseOffset;
    }

    public long nextOffset() {
        return nextOffset;
    }

    public Optional<Integer> leaderEpoch() {
        return leaderEpoch < 0 ? Optional.empty() : Optional.of(leaderEpoch);
    }

    public int count() {
        return current ? bytes.getInt(COUNT) : 1;
    }

    public int size() {
        return bytes.limit();
    }

    public boolean isRewritten() {
        return payloadBytes >= 0;
    }

    /** The bytes of its keys and values. Where it was never opened, its size stands for them. */
    public int payloadBytes() {
        return isRewritten() ? payloadBytes : size();
    }

    public long firstTimestamp() {
        return current ? bytes.getLong(BASE_TIMESTAMP) : -1;
    }

    public long maxTimestamp() {
        return current ? bytes.getLong(MAX_TIMESTAMP) : -1;
    }

    public Writer writer() {
        return current
                ? new Writer(bytes.getLong(PRODUCER_ID), bytes.getShort(PRODUCER_EPOCH))
                : new Writer(-1, (short) -1);
    }

    public int baseSequence() {
        return current ? bytes.getInt(BASE_SEQUENCE) : -1;
    }

    /** Of a plain batch, as {@code compression.type} names it. */
    public String codec() {
        return CODECS.get(codecNumber());
    }

    private int codecNumber() {
        return bytes.getShort(ATTRIBUTES) & CODEC_BITS;
    }

    /** The memory that it shares with the rest of its answer. */
    public byte[] memory() {
        return bytes.array();
    }
}
