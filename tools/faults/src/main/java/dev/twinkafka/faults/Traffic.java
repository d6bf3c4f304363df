package dev.twinkafka.faults;

import dev.twinkafka.faults.lab.Time;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;

/** Writes the samples to the source at a steady rate, clear of the proxies. */
final class Traffic implements AutoCloseable {

    private static final int BURSTS_PER_SECOND = 25;

    /** Where and when the source took one of the records that the checks of groups and lights go by. */
    record Mark(int number, long offset, long acknowledgedAt) {}

    private final Producer<byte[], byte[]> producer;

    private final AtomicIntegerArray written = new AtomicIntegerArray(Samples.PARTITIONS);

    private final AtomicIntegerArray ends = new AtomicIntegerArray(Samples.PARTITIONS);
    private final List<List<Mark>> marks = Stream.<List<Mark>>generate(CopyOnWriteArrayList::new)
            .limit(Samples.PARTITIONS)
            .toList();
    private final Future<Void> writing;

    private volatile boolean stopping;

    private volatile @Nullable Exception failure;

    Traffic(String servers, String topic, Samples samples, int perSecond) {
        producer = patientProducer(servers);
        writing = Time.background("traffic", () -> {
            long start = System.nanoTime();
            int number = 0;
            while (!stopping) {
                for (double due = Time.secondsSince(start) * perSecond / Samples.PARTITIONS; number < due; number++) {
                    for (int partition = 0; partition < Samples.PARTITIONS; partition++) {
                        send(samples.at(topic, partition, number), number);
                    }
                }
                Time.pause(Duration.ofSeconds(1).dividedBy(BURSTS_PER_SECOND));
            }
        });
    }

    /** It outwaits any outage, and stores no record twice. */
    static Producer<byte[], byte[]> patientProducer(String servers) {
        return new KafkaProducer<>(
                Map.of(
                        "bootstrap.servers",
                        servers,
                        "delivery.timeout.ms",
                        Integer.MAX_VALUE,
                        "max.block.ms",
                        600_000,
                        // After a clean restart a broker knows only a producer's last batch, so more in flight may be
                        // written twice.
                        "max.in.flight.requests.per.connection",
                        1,
                        "compression.type",
                        "lz4",
                        "batch.size",
                        65_536),
                new ByteArraySerializer(),
                new ByteArraySerializer());
    }

    private void send(ProducerRecord<byte[], byte[]> record, int number) {
        producer.send(record, (metadata, error) -> {
            if (error != null) {
                failure = error;
            } else {
                if (metadata.hasOffset()) {
                    ends.set(metadata.partition(), (int) metadata.offset() + 1);
                    if (number % Samples.MARK == 0) {
                        marks.get(metadata.partition())
                                .add(new Mark(number, metadata.offset(), System.currentTimeMillis()));
                    }
                }
                written.set(metadata.partition(), number + 1);
            }
        });
    }

    /** How many records of each partition the source has acknowledged. */
    int[] written() {
        return IntStream.range(0, written.length()).map(written::get).toArray();
    }

    /** The offset after each partition's last acknowledged record. */
    int[] ends() {
        return IntStream.range(0, ends.length()).map(ends::get).toArray();
    }

    /** In order. The list grows. */
    List<Mark> marks(int partition) {
        return marks.get(partition);
    }

    long total() {
        return IntStream.of(written()).asLongStream().sum();
    }

    void finish() {
        stopping = true;
        Time.result(writing);
        producer.flush();
        if (failure != null) {
            throw new IllegalStateException(
                    "The source does not hold what was written, so this run proves nothing.", failure);
        }
    }

    @Override
    public void close() {
        stopping = true;
        producer.close(Duration.ZERO);
    }
}
