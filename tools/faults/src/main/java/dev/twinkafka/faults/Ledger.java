package dev.twinkafka.faults;

import dev.twinkafka.faults.lab.Time;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Judges one target topic as it is read, with one bit of memory for each record. */
final class Ledger {

    private static final Logger LOG = LoggerFactory.getLogger(Ledger.class);

    private static final int MAX_FINDINGS = 20;

    /** The offsets of a record's first and last copy. */
    record Place(long first, long last) {}

    private final Kind kind;

    private final Samples samples;

    private final List<BitSet> seen =
            Stream.generate(BitSet::new).limit(Samples.PARTITIONS).toList();

    private final Map<List<Integer>, Place> places = new HashMap<>();
    private long headerless;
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
        if (copy.headers().lastHeader(Noise.HEADER) != null) {
            return;
        }
        Header header = copy.headers().lastHeader(Samples.NUMBER);
        int number = header == null || header.value() == null || header.value().length != 5
                ? -1
                : ByteBuffer.wrap(header.value()).getInt(1);
        if (number < 0
                || copy.partition() >= Samples.PARTITIONS
                || fateOf(number).leftOut()
                || !same(expected(copy, number), copy)) {
            altered++;
            find("is altered", number, copy);
            return;
        }
        if (number % Samples.MARK == 0) {
            places.merge(
                    List.of(copy.partition(), number),
                    new Place(copy.offset(), copy.offset()),
                    (earlier, now) -> new Place(earlier.first(), now.last()));
        }
        BitSet numbers = seen.get(copy.partition());
        if (numbers.get(number)) {
            repeated++;
            if (kind == Kind.EXACTLY_ONCE) {
                find("is repeated", number, copy);
            }
            return;
        }
        if (number < numbers.length() && fateOf(number) != Fates.Fate.FAIL) {
            reordered++;
            find("comes after a later one", number, copy);
        } else if (number > numbers.length() && kind != Kind.TRANSFORMED && !samples.keyed()) {
            find("comes straight after " + (numbers.length() - 1), number, copy);
        }
        numbers.set(number);
        headerless += copy.headers().lastHeader("twin.provenance") == null ? 1 : 0;
        advancedAt = System.nanoTime();
    }

    private Fates.Fate fateOf(int number) {
        return kind == Kind.TRANSFORMED ? Fates.Fate.of(number) : Fates.Fate.COPY;
    }

    private ProducerRecord<byte[], byte[]> expected(ConsumerRecord<byte[], byte[]> copy, int number) {
        ProducerRecord<byte[], byte[]> original = samples.at(copy.topic(), copy.partition(), number);
        if (kind == Kind.TRANSFORMED && original.value() != null) {
            ByteBuffer.wrap(original.value()).putInt(1, Registries.TARGET_ID);
        }
        return original;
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

    /** Which of a partition's first records have not arrived. */
    synchronized BitSet missing(int partition, int count) {
        BitSet missing = seen.get(partition).get(0, count);
        missing.flip(0, count);
        return missing;
    }

    /** Null until a marked record has arrived. */
    synchronized @Nullable Place placeOf(int partition, int number) {
        return places.get(List.of(partition, number));
    }

    /** How many records first arrived in a forwarded batch, which adds no header. */
    synchronized long forwarded() {
        return headerless;
    }

    boolean flowing() {
        return Time.secondsSince(advancedAt) < 0.5;
    }

    /** Until the bridges have caught up, "lost" includes what is still to come. */
    synchronized Counts counts(int[] written) {
        long records = IntStream.of(written)
                .mapToLong(count -> IntStream.range(0, count)
                        .filter(number -> !fateOf(number).leftOut())
                        .count())
                .sum();
        long arrived = IntStream.range(0, written.length)
                .mapToLong(partition ->
                        seen.get(partition).get(0, written[partition]).cardinality())
                .sum();
        return new Counts(records, records - arrived, repeated, altered, reordered);
    }
}
