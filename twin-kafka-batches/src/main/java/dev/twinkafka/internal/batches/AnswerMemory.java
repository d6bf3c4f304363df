package dev.twinkafka.internal.batches;

import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import org.apache.kafka.common.memory.MemoryPool;

/** Lets one large answer or batch after another use the same few arrays, so that the heap does not churn. */
final class AnswerMemory implements MemoryPool {
    private static final int STEP = 128 * 1024;

    private final Deque<byte[]> free = new ArrayDeque<>();
    private final int maxKept;

    AnswerMemory(int maxKept) {
        this.maxKept = maxKept;
    }

    @Override
    public synchronized ByteBuffer tryAllocate(int size) {
        if (size < STEP) {
            return ByteBuffer.allocate(size);
        }
        byte[] array = free.stream()
                .filter(each -> each.length >= size && each.length / 2 <= size)
                .findFirst()
                .orElseGet(() -> new byte[Math.max(size, size + STEP - size % STEP)]);
        free.remove(array);
        return ByteBuffer.wrap(array, 0, size).slice();
    }

    synchronized void recycle(byte[] array) {
        if (array.length >= STEP) {
            free.addFirst(array);
        }
        if (free.size() > maxKept) {
            free.removeLast();
        }
    }

    /** Kafka calls this for answers that may still be in use, so only {@link #recycle} takes an array back. */
    @Override
    public void release(ByteBuffer buffer) {}

    @Override
    public long size() {
        return Long.MAX_VALUE;
    }

    @Override
    public long availableMemory() {
        return Long.MAX_VALUE;
    }

    @Override
    public boolean isOutOfMemory() {
        return false;
    }
}
