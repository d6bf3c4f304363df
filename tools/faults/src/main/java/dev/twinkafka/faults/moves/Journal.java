package dev.twinkafka.faults.moves;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.LongBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.BitSet;

/** What an instance and the suite tell each other, in a mapped file that outlasts a kill. */
final class Journal {

    enum Slot {
        /** The number of orders that were acknowledged. */
        ACKNOWLEDGED,
        FAILED,
        /** The longest that a call to send has taken, in nanoseconds. */
        LONGEST_SEND,
        /** One more than the ordinal of the phase in which the instance is to linger, once. */
        LINGER_IN,
        LINGERING,
        /** Set by the suite: 1 to stop sending. Then set by the instance: 2 once all is flushed. */
        STOP
    }

    /** After the slots comes one bit for each order. */
    private static final int BITS_AT = Slot.values().length;

    private static final int MOST_ORDERS = 1 << 26;

    private final LongBuffer slots;

    Journal(Path file) {
        try (FileChannel channel =
                FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            slots = channel.map(
                            FileChannel.MapMode.READ_WRITE, 0, (long) BITS_AT * Long.BYTES + MOST_ORDERS / Byte.SIZE)
                    .asLongBuffer();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    synchronized long get(Slot slot) {
        return slots.get(slot.ordinal());
    }

    synchronized void set(Slot slot, long value) {
        slots.put(slot.ordinal(), value);
    }

    synchronized void acknowledge(long number) {
        int index = BITS_AT + (int) (number / Long.SIZE);
        slots.put(index, slots.get(index) | 1L << number);
        add(Slot.ACKNOWLEDGED);
    }

    /** The numbers of the acknowledged orders. */
    synchronized BitSet acknowledged() {
        return BitSet.valueOf(slots.slice(BITS_AT, MOST_ORDERS / Long.SIZE));
    }

    synchronized void add(Slot slot) {
        set(slot, get(slot) + 1);
    }
}
