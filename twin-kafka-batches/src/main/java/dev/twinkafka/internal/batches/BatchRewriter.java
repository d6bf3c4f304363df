package dev.twinkafka.internal.batches;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.record.internal.CompressionType;
import org.apache.kafka.common.record.internal.DefaultRecordBatch;
import org.apache.kafka.common.record.internal.RecordBatch;
import org.apache.kafka.common.utils.internals.ByteBufferOutputStream;
import org.apache.kafka.common.utils.internals.ByteUtils;
import org.jspecify.annotations.Nullable;

/** Joins the records of fetched batches into a new batch in one pass, and adds a header to each. One thread uses it. */
public final class BatchRewriter {

    /** Bounds the time of one call, and what a reader of the new batch has to decompress. */
    private static final int MAX_RAW_BYTES = 4 << 20;

    /** A batch that is rewritten in parts is read from its start for each. */
    private static final int MAX_PASSED_BYTES = 16 << 20;

    /** Room for a record's own fields, and for the end of a codec's frame. */
    private static final int FRAMING_BYTES = 64;

    private static final int STAGED_BYTES = 8 * 1024;

    /** The value of the added header. The array may be used again for the next record. */
    public interface HeaderValue {
        byte[] of(long offset, @Nullable ByteBuffer key, @Nullable ByteBuffer value);
    }

    /** The header that each record gets, after its own. */
    public record AddedHeader(String name, HeaderValue value) {}

    private final Compression compression;
    private final RecordCursor cursor;

    /** The most that the codec takes in before it writes anything. */
    private final int heldBytes;

    private final ByteBufferOutputStream compressed = new ByteBufferOutputStream(64 * 1024);
    private final AnswerMemory memory = new AnswerMemory(12);
    private ByteBuffer staged = ByteBuffer.allocate(2 * STAGED_BYTES);

    /**
     * @param compression a producer's settings, of which the codec and its level count
     * @param barredHeaders a record with one of these is not rewritten
     */
    public BatchRewriter(Map<String, Object> compression, Collection<String> barredHeaders, long maxRecordBytes) {
        this.compression = compressionOf(compression);
        this.cursor = new RecordCursor(barredHeaders, maxRecordBytes);
        this.heldBytes = (this.compression.type() == CompressionType.ZSTD ? 192 : 64) * 1024;
    }

    private static Compression compressionOf(Map<String, Object> settings) {
        String name = String.valueOf(settings.get(ProducerConfig.COMPRESSION_TYPE_CONFIG))
                .strip()
                .toLowerCase(Locale.ROOT);
        CompressionType type = CompressionType.forName(name);
        Optional<Integer> level = Optional.ofNullable(settings.get("compression." + name + ".level"))
                .map(set -> Integer.valueOf(set.toString().strip()));
        return switch (type) {
            case GZIP ->
                Compression.gzip().level(level.orElseGet(type::defaultLevel)).build();
            case LZ4 ->
                Compression.lz4().level(level.orElseGet(type::defaultLevel)).build();
            case ZSTD ->
                Compression.zstd().level(level.orElseGet(type::defaultLevel)).build();
            default -> Compression.of(type).build();
        };
    }

    /**
     * Rewrites as many records as fit. It stops before one that is damaged, is too large or has a barred header.
     *
     * @param batches intact and plain, with no gap between them
     * @param from an offset in the first
     * @return a batch with the source's offsets, or null if not even the first record could be rewritten
     */
    public @Nullable Batch rewrite(Iterable<Batch> batches, long from, int maxBytes, @Nullable AddedHeader header) {
        compressed.buffer().clear().position(DefaultRecordBatch.RECORD_BATCH_OVERHEAD);
        staged.clear();
        Pass pass;
        try (OutputStream out = compression.wrapForOutput(compressed, RecordBatch.MAGIC_VALUE_V2)) {
            pass = new Pass(out, from, maxBytes, header);
            pass.takeAll(batches);
        } catch (IOException | RuntimeException | Error e) {
            // A codec that does not work here, or no memory. Kafka's own clients meet the same next, and report it.
            return null;
        }
        return pass.count == 0
                ? null
                : Batch.rewritten(
                        memory.tryAllocate(compressed.position())
                                .put(compressed.buffer().array(), 0, compressed.position())
                                .flip(),
                        new Batch.Summary(
                                from,
                                pass.count,
                                pass.leaderEpoch,
                                pass.firstTimestamp,
                                pass.maxTimestamp,
                                pass.payloadBytes),
                        compression.type().id);
    }

    /** Takes back the memory of one of its batches, which may not be used again, or be on its way. */
    public void recycle(Batch batch) {
        memory.recycle(batch.memory());
    }

    /** The making of one batch. */
    private final class Pass {

        private final OutputStream out;
        private final long from;
        private final int maxBytes;
        private final @Nullable HeaderValue added;
        private final byte[] addedName;

        private int count;
        private int leaderEpoch;
        private long firstTimestamp;
        private long maxTimestamp;
        private int payloadBytes;
        private int rawBytes;
        private int passedBytes;

        Pass(OutputStream out, long from, int maxBytes, @Nullable AddedHeader header) {
            this.out = out;
            this.from = from;
            this.maxBytes = maxBytes;
            this.added = header == null ? null : header.value();
            this.addedName = header == null ? new byte[0] : header.name().getBytes(UTF_8);
        }

        void takeAll(Iterable<Batch> batches) throws IOException {
            try {
                for (Batch batch : batches) {
                    if (!take(batch)) {
                        break;
                    }
                }
                flush();
            } finally {
                cursor.close();
            }
        }

        /** Returns whether all of it went in. */
        private boolean take(Batch batch) throws IOException {
            cursor.open(batch);
            int epoch = batch.leaderEpoch().orElse(-1);
            for (int left = batch.count(); left > 0; left--) {
                if (passedBytes > MAX_PASSED_BYTES || !cursor.next()) {
                    return false;
                }
                if (cursor.offset() < from) {
                    passedBytes += cursor.size();
                } else if (cursor.offset() == from + count && !cursor.hasBarredHeader() && append()) {
                    leaderEpoch = epoch;
                } else {
                    return false;
                }
            }
            return true;
        }

        private boolean append() throws IOException {
            int payload = cursor.payloadBytes();
            byte[] value = added == null ? null : added.of(cursor.offset(), cursor.key(), cursor.value());
            firstTimestamp = count == 0 ? cursor.timestamp() : firstTimestamp;
            long delay = cursor.timestamp() - firstTimestamp;
            int headers = cursor.headerCount() + (value == null ? 0 : 1);
            int length = 1
                    + ByteUtils.sizeOfVarlong(delay)
                    + ByteUtils.sizeOfVarint(count)
                    + cursor.storedBytes()
                    + ByteUtils.sizeOfVarint(headers)
                    + (value == null ? 0 : sizeOf(addedName) + sizeOf(value));
            if (!makeRoom(length + FRAMING_BYTES)) {
                return false;
            }
            ByteUtils.writeVarint(length, staged);
            staged.put((byte) 0);
            ByteUtils.writeVarlong(delay, staged);
            ByteUtils.writeVarint(count, staged);
            cursor.copyKeyAndValueTo(staged);
            ByteUtils.writeVarint(headers, staged);
            cursor.copyHeadersTo(staged);
            if (value != null) {
                put(addedName);
                put(value);
            }
            count++;
            rawBytes += length + ByteUtils.sizeOfVarint(length);
            payloadBytes += payload;
            maxTimestamp = Math.max(maxTimestamp, cursor.timestamp());
            return true;
        }

        /** What the codec has not written yet counts as if it did not shrink. */
        private boolean makeRoom(int bytes) throws IOException {
            int unwritten = Math.min(rawBytes, heldBytes + staged.position()) + bytes;
            if (compressed.position() + unwritten + unwritten / 256 > maxBytes || rawBytes + bytes > MAX_RAW_BYTES) {
                return false;
            }
            if (staged.position() >= STAGED_BYTES || staged.remaining() < bytes) {
                flush();
                staged = staged.remaining() < bytes ? ByteBuffer.allocate(bytes + STAGED_BYTES) : staged;
            }
            return true;
        }

        private void flush() throws IOException {
            out.write(staged.array(), 0, staged.position());
            staged.clear();
        }

        private void put(byte[] field) {
            ByteUtils.writeVarint(field.length, staged);
            staged.put(field);
        }

        private static int sizeOf(byte[] field) {
            return ByteUtils.sizeOfVarint(field.length) + field.length;
        }
    }
}
