package dev.twinkafka.schema.wire;

import java.nio.ByteBuffer;

/** Protobuf's variable-length integers. */
final class Varints {

    private Varints() {}

    /** @throws IllegalArgumentException if it does not fit 32 bits */
    static int unsigned(ByteBuffer in) {
        int value = 0;
        for (int shift = 0; shift < Integer.SIZE; shift += 7) {
            byte next = in.get();
            value |= (next & 0x7f) << shift;
            if (next >= 0) {
                return value;
            }
        }
        throw new IllegalArgumentException();
    }

    static int zigzag(ByteBuffer in) {
        int value = unsigned(in);
        return (value >>> 1) ^ -(value & 1);
    }
}
