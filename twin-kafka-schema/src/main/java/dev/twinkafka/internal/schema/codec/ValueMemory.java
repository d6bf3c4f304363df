package dev.twinkafka.internal.schema.codec;

import dev.twinkafka.schema.SchemaException;
import java.io.OutputStream;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;
import tools.jackson.core.util.ByteArrayBuilder;

/** Bounds the memory that decoding and encoding take: that of each value, and that of all large ones at once. */
public final class ValueMemory {

    /** For what the application has built itself. */
    static final ValueMemory UNBOUNDED = new ValueMemory(Long.MAX_VALUE, "");

    /** What a node of a tree takes, on average, beside its text. */
    private static final int BYTES_PER_TOKEN = 48;

    private static final int SMALL_DOCUMENT = 8 * 1024;

    private static final int PERMITS = 1_024;

    private static final int SMALL_TEXTS_IN_LIMIT = 64;

    private final long limit;

    private final String setting;

    private final Semaphore permits = new Semaphore(PERMITS, true);

    /** @param setting the key that raises the limit */
    public ValueMemory(long limit, String setting) {
        this.limit = limit;
        this.setting = setting;
    }

    public static long defaultLimit() {
        return Runtime.getRuntime().maxMemory() / 5 * 2;
    }

    /** Where the JSON of one value is gathered. It must be closed. */
    Text newText() {
        return new Text();
    }

    /** Runs work that builds a tree of this document, once there is room. The work must not call this again. */
    <T> T withTreeOf(byte[] json, Supplier<T> work) {
        if (this == UNBOUNDED || json.length <= SMALL_DOCUMENT) {
            return work.get();
        }
        long bytes = json.length + BYTES_PER_TOKEN * Json.countTokens(json);
        if (bytes > limit) {
            throw tooLarge();
        }
        int needed = (int) (bytes * PERMITS / limit);
        permits.acquireUninterruptibly(needed);
        try {
            return work.get();
        } finally {
            permits.release(needed);
        }
    }

    private SchemaException tooLarge() {
        return new SchemaException(
                "The value would take more memory than " + setting + " allows (" + limit + ").", null);
    }

    /** An Avro body holds no field names, so its JSON can be any number of times its size. */
    final class Text extends OutputStream {

        private final ByteArrayBuilder pieces = new ByteArrayBuilder();

        private long length;

        private boolean holdsAllPermits;

        @Override
        public void write(int single) {
            write(new byte[] {(byte) single}, 0, 1);
        }

        @Override
        public void write(byte[] bytes, int offset, int count) {
            length += count;
            // It is gathered in pieces and then joined, so it is held twice.
            if (length > Math.min(limit, Integer.MAX_VALUE) / 2) {
                throw tooLarge();
            }
            // Its final size is unknown, and two texts that each took a part could wait for each other.
            if (!holdsAllPermits && length > limit / SMALL_TEXTS_IN_LIMIT) {
                permits.acquireUninterruptibly(PERMITS);
                holdsAllPermits = true;
            }
            pieces.write(bytes, offset, count);
        }

        byte[] toByteArray() {
            return pieces.toByteArray();
        }

        @Override
        public void close() {
            if (holdsAllPermits) {
                holdsAllPermits = false;
                permits.release(PERMITS);
            }
        }
    }
}
