package dev.twinkafka.internal.batches;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import org.apache.kafka.common.utils.internals.BufferSupplier;
import org.apache.kafka.common.utils.internals.ByteUtils;
import org.jspecify.annotations.Nullable;

/**
 * Walks through the records of plain batches as they are decompressed, and makes no object for any. What it shows of a
 * record holds until the next. One thread uses it.
 */
final class RecordCursor {

    private static final int MAX_RECORD_BYTES = 256 * 1024;
    private static final int READ_BYTES = 64 * 1024;
    private static final int MAX_VARINT_BYTES = 5;

    private final ByteBuffer window = ByteBuffer.allocate(MAX_RECORD_BYTES + READ_BYTES);
    private final ByteBuffer key = window.duplicate();
    private final ByteBuffer value = window.duplicate();
    private final BufferSupplier buffers = BufferSupplier.create();
    private final List<byte[]> barredHeaders;
    private final int maxRecordBytes;

    private InputStream records = InputStream.nullInputStream();
    private long baseOffset;
    private long baseTimestamp;
    private int index;

    private int size;
    private long timestamp;
    private int keyLength;
    private int valueLength;
    private int contentAt;
    private int contentEnd;
    private int headerCount;
    private int headersAt;

    RecordCursor(Collection<String> barredHeaders, long maxRecordBytes) {
        this.barredHeaders =
                barredHeaders.stream().map(name -> name.getBytes(UTF_8)).toList();
        this.maxRecordBytes = (int) Math.min(maxRecordBytes, MAX_RECORD_BYTES);
    }

    /** Goes to just before a batch's first record. */
    void open(Batch batch) throws IOException {
        close();
        records = batch.decompressed(buffers);
        baseOffset = batch.baseOffset();
        baseTimestamp = batch.firstTimestamp();
        index = -1;
        window.clear().flip();
    }

    /** Goes to the next record, which the batch must have. Returns false if that is damaged or too large. */
    boolean next() {
        try {
            fill(MAX_VARINT_BYTES);
            size = ByteUtils.readVarint(window);
            return size > 0 && size <= maxRecordBytes && fill(size) && parse(window.position() + size);
        } catch (IOException | RuntimeException | Error damaged) {
            // Snappy reports bad data as an Error. Kafka's own consumer meets the record next, and says what is wrong.
            return false;
        }
    }

    private boolean fill(int needed) throws IOException {
        if (window.remaining() < needed) {
            int kept = window.compact().position();
            window.position(kept + records.readNBytes(window.array(), kept, Math.max(needed - kept, READ_BYTES)))
                    .flip();
        }
        return window.remaining() >= needed;
    }

    private boolean parse(int end) {
        byte attributes = window.get();
        timestamp = baseTimestamp + ByteUtils.readVarlong(window);
        boolean inPlace = ByteUtils.readVarint(window) == ++index;
        contentAt = window.position();
        keyLength = pass(key);
        valueLength = pass(value);
        contentEnd = window.position();
        headerCount = ByteUtils.readVarint(window);
        headersAt = window.position();
        for (int header = 0; header < headerCount && window.position() <= end; header++) {
            if (skipField(window) < 0) {
                return false;
            }
            skipField(window);
        }
        return attributes == 0 && inPlace && timestamp >= 0 && headerCount >= 0 && window.position() == end;
    }

    private int pass(ByteBuffer view) {
        int length = skipField(window);
        view.limit(window.position()).position(window.position() - Math.max(0, length));
        return length;
    }

    /** Returns its length, or -1 for null. */
    private static int skipField(ByteBuffer bytes) {
        int length = ByteUtils.readVarint(bytes);
        bytes.position(Math.addExact(bytes.position(), Math.max(0, length)));
        return Math.max(-1, length);
    }

    boolean hasBarredHeader() {
        if (headerCount == 0) {
            return false;
        }
        ByteBuffer headers = window.duplicate().position(headersAt);
        for (int header = 0; header < headerCount; header++) {
            int length = skipField(headers);
            int end = headers.position();
            for (byte[] name : barredHeaders) {
                if (Arrays.equals(name, 0, name.length, window.array(), end - length, end)) {
                    return true;
                }
            }
            skipField(headers);
        }
        return false;
    }

    long offset() {
        return baseOffset + index;
    }

    long timestamp() {
        return timestamp;
    }

    /** Its bytes after decompression. */
    int size() {
        return size;
    }

    @Nullable
    ByteBuffer key() {
        return keyLength < 0 ? null : key;
    }

    @Nullable
    ByteBuffer value() {
        return valueLength < 0 ? null : value;
    }

    int payloadBytes() {
        return Math.max(0, keyLength) + Math.max(0, valueLength);
    }

    int headerCount() {
        return headerCount;
    }

    /** Of its key, value and headers as they are stored, without the count of the headers. */
    int storedBytes() {
        return contentEnd - contentAt + window.position() - headersAt;
    }

    void copyKeyAndValueTo(ByteBuffer out) {
        out.put(window.array(), contentAt, contentEnd - contentAt);
    }

    void copyHeadersTo(ByteBuffer out) {
        out.put(window.array(), headersAt, window.position() - headersAt);
    }

    /** Ends the present batch, which frees a codec's native memory. */
    void close() throws IOException {
        InputStream open = records;
        records = InputStream.nullInputStream();
        open.close();
    }
}
