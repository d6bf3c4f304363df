package dev.twinkafka.faults;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/** The records of a run. Each follows from the seed and its place, so the checker needs no copy of the source. */
record Samples(long seed, long startMillis, int site, boolean keyed) {

    static final int PARTITIONS = 6;

    static final String NUMBER = "number";

    /** Every so many records, the suite notes where one lies. */
    static final int MARK = 500;

    private static final long OLD_MILLIS = TimeUnit.DAYS.toMillis(2);

    private static final int RUN_LENGTH = 5_000;

    private static final int OWN_KEY = 10;

    private static final int SHARED_KEYS = 1_000;

    Samples(long seed, long startMillis) {
        this(seed, startMillis, 0, false);
    }

    /** For a compacted topic. Most records take turns at a few keys, and the rest have a key of their own. */
    Samples withKeys() {
        return new Samples(seed, startMillis, site, true);
    }

    /** Whether a later one of that many keyed records has the same key. */
    static boolean isSuperseded(int number, int count) {
        return number % OWN_KEY != 0 && number + SHARED_KEYS < count;
    }

    /** Where a record was written, in a mesh. */
    static int siteOf(ConsumerRecord<byte[], byte[]> record) {
        return record.headers().lastHeader(NUMBER).value()[0] / PARTITIONS;
    }

    ProducerRecord<byte[], byte[]> at(String topic, int partition, int number) {
        SplittableRandom random =
                new SplittableRandom(new SplittableRandom(seed).nextLong() + (long) number * PARTITIONS + partition);
        ProducerRecord<byte[], byte[]> record = new ProducerRecord<>(
                topic,
                partition,
                timestamp(partition, number),
                keyed ? keyOf(number) : bytes(random, 8),
                framed(bytes(random, 48)));
        if (Fates.Fate.of(number) != Fates.Fate.COPY) {
            record.headers().add(Fates.HEADER, Fates.Fate.of(number).name().getBytes(UTF_8));
        }
        record.headers()
                .add(
                        NUMBER,
                        ByteBuffer.allocate(5)
                                .put((byte) (site * PARTITIONS + partition))
                                .putInt(number)
                                .array());
        while (random.nextInt(8) == 0) {
            record.headers().add("extra", bytes(random, 4));
        }
        return record;
    }

    /**
     * A broker forgets a producer by its records' timestamps, and the engine sends old records in another way. So a third
     * of the partitions are recent, a third old, and a third change between the two.
     */
    private long timestamp(int partition, int number) {
        if (keyed) {
            // A broker starts a new segment, which lets it compact the last, by the records' timestamps.
            return startMillis - TimeUnit.HOURS.toMillis(12) + number;
        }
        boolean old = partition % 3 == 1 || (partition % 3 == 2 && number / RUN_LENGTH % 2 == 1);
        return startMillis - (old ? OLD_MILLIS : 0) - number % TimeUnit.HOURS.toMillis(1);
    }

    private static byte[] keyOf(int number) {
        return (number % OWN_KEY == 0 ? "own-" + number : "shared-" + number % SHARED_KEYS).getBytes(UTF_8);
    }

    private static byte @Nullable [] framed(byte @Nullable [] body) {
        return body == null
                ? null
                : ByteBuffer.allocate(5 + body.length)
                        .put((byte) 0)
                        .putInt(Registries.SOURCE_ID)
                        .put(body)
                        .array();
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
