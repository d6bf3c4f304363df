package dev.twinkafka.faults;

import java.nio.ByteBuffer;
import java.util.SplittableRandom;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/** The records of a run. Each follows from the seed and its place, so the checker needs no copy of the source. */
record Samples(long seed, long firstTimestamp) {

    static final int PARTITIONS = 6;

    static final String NUMBER = "number";

    ProducerRecord<byte[], byte[]> at(String topic, int partition, int number) {
        SplittableRandom random =
                new SplittableRandom(new SplittableRandom(seed).nextLong() + (long) number * PARTITIONS + partition);
        ProducerRecord<byte[], byte[]> record =
                new ProducerRecord<>(topic, partition, firstTimestamp + number, bytes(random, 8), bytes(random, 48));
        record.headers()
                .add(
                        NUMBER,
                        ByteBuffer.allocate(5)
                                .put((byte) partition)
                                .putInt(number)
                                .array());
        while (random.nextInt(8) == 0) {
            record.headers().add("extra", bytes(random, 4));
        }
        return record;
    }

    /** Now and then null or empty, which a copy must keep apart. */
    private static byte @Nullable [] bytes(SplittableRandom random, int longest) {
        int length = random.nextInt(-1, longest + 1);
        if (length < 0) {
            return null;
        }
        byte[] bytes = new byte[length];
        random.nextBytes(bytes);
        return bytes;
    }
}
