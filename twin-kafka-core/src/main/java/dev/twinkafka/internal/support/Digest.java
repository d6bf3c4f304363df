package dev.twinkafka.internal.support;

import java.nio.ByteBuffer;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import java.util.zip.Checksum;
import org.jspecify.annotations.Nullable;

/** A quick 64-bit hash of a record's parts. It guards against accidents, not against forgery. */
public final class Digest {

    private final Checksum high = new CRC32C();

    private final Checksum low = new CRC32();

    public static long of(byte @Nullable [] bytes) {
        return new Digest().add(bytes).value();
    }

    public Digest add(byte @Nullable [] bytes) {
        add(bytes == null ? -1 : bytes.length);
        return bytes == null ? this : update(bytes);
    }

    public Digest add(long number) {
        return update(ByteBuffer.allocate(Long.BYTES).putLong(number).array());
    }

    public long value() {
        return high.getValue() << Integer.SIZE | low.getValue();
    }

    private Digest update(byte[] bytes) {
        high.update(bytes);
        low.update(bytes);
        return this;
    }
}
