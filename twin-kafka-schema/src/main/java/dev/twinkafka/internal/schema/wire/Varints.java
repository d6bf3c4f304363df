package dev.twinkafka.internal.schema.wire;

import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;

/** The variable-length integers of Protobuf and Avro. */
final class Varints {

    private Varints() {}

    /** @throws IllegalArgumentException if it does not fit 32 bits */
    static int unsigned(ByteBuffer in) {
        return (int) read(in, Integer.SIZE);
    }

    /** @throws IllegalArgumentException if it does not fit 64 bits */
    static long unsignedLong(ByteBuffer in) {
        return read(in, Long.SIZE);
    }

    private static long read(ByteBuffer in, int bits) {
        long value = 0;
        for (int shift = 0; shift < bits; shift += 7) {
            byte next = in.get();
            value |= (next & 0x7fL) << shift;
            if (next >= 0) {
                return value;
            }
        }
        throw new IllegalArgumentException();
    }

    static long zigzagLong(ByteBuffer in) {
        long value = unsignedLong(in);
        return (value >>> 1) ^ -(value & 1);
    }

    /** Passes over as many bytes as a length claims, if there are that many. */
    static void skip(ByteBuffer in, long length) {
        if (length < 0 || length > in.remaining()) {
            throw new BufferUnderflowException();
        }
        in.position(in.position() + (int) length);
    }

    static int zigzag(ByteBuffer in) {
        int value = unsigned(in);
        return (value >>> 1) ^ -(value & 1);
    }
}
