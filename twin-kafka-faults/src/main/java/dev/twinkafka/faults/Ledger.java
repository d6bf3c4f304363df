package dev.twinkafka.faults;

import dev.twinkafka.faults.lab.Time;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Judges one target topic as it is read, with one bit of memory for each record. */
final class Ledger {

    private static final Logger LOG = LoggerFactory.getLogger(Ledger.class);

    private static final int MAX_FINDINGS = 20;

    private final Kind kind;

    private final Samples samples;

    private final List<BitSet> seen =
            Stream.generate(BitSet::new).limit(Samples.PARTITIONS).toList();

    private long repeated;

    private long altered;

    private long reordered;

    private int findings;

    private volatile long advancedAt = System.nanoTime() - TimeUnit.HOURS.toNanos(1);

    Ledger(Kind kind, Samples samples) {
        this.kind = kind;
        this.samples = samples;
    }

    synchronized void add(ConsumerRecord<byte[], byte[]> copy) {
        Header header = copy.headers().lastHeader(Samples.NUMBER);
        int number = header == null || header.value() == null || header.value().length != 5
                ? -1
                : ByteBuffer.wrap(header.value()).getInt(1);
        if (number < 0
                || copy.partition() >= Samples.PARTITIONS
                || !same(samples.at(copy.topic(), copy.partition(), number), copy)) {
            altered++;
            find("is altered", number, copy);
            return;
        }
        BitSet numbers = seen.get(copy.partition());
        if (numbers.get(number)) {
            repeated++;
            if (kind == Kind.EXACTLY_ONCE) {
                find("is repeated", number, copy);
            }
            return;
        }
        if (number < numbers.length()) {
            reordered++;
            find("comes after a later one", number, copy);
        } else if (number > numbers.length()) {
            find("comes straight after " + (numbers.length() - 1), number, copy);
        }
        numbers.set(number);
        advancedAt = System.nanoTime();
    }

    private static boolean same(ProducerRecord<byte[], byte[]> original, ConsumerRecord<byte[], byte[]> copy) {
        return Arrays.equals(original.key(), copy.key())
                && Arrays.equals(original.value(), copy.value())
                && original.timestamp() == copy.timestamp()
                && Arrays.equals(
                        original.headers().toArray(),
                        Arrays.stream(copy.headers().toArray())
                                .filter(header -> !header.key().startsWith("twin."))
                                .toArray());
    }

    private void find(String what, int number, ConsumerRecord<byte[], byte[]> copy) {
        if (findings++ < MAX_FINDINGS) {
            LOG.warn("{}-{} at offset {}: record {} {}", copy.topic(), copy.partition(), copy.offset(), number, what);
        }
    }

    /** How many partitions have shown a record at or past their mark. */
    synchronized long partitionsPast(int[] marks) {
        return IntStream.range(0, marks.length)
                .filter(partition -> seen.get(partition).length() > marks[partition])
                .count();
    }

    boolean flowing() {
        return Time.secondsSince(advancedAt) < 0.5;
    }

    /** Until the bridges have caught up, "lost" includes what is still to come. */
    synchronized Counts counts(int[] written) {
        long records = IntStream.of(written).asLongStream().sum();
        long arrived = IntStream.range(0, written.length)
                .mapToLong(partition ->
                        seen.get(partition).get(0, written[partition]).cardinality())
                .sum();
        return new Counts(records, records - arrived, repeated, altered, reordered);
    }
}
