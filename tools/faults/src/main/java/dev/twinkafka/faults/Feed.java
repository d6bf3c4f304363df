package dev.twinkafka.faults;

import dev.twinkafka.faults.lab.Time;
import java.time.Duration;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.Producer;
import org.jspecify.annotations.Nullable;

/** Writes samples at a steady rate to a topic that changes. Each partition's numbers run on through every change. */
final class Feed implements AutoCloseable {
    private static final int BURSTS_PER_SECOND = 25;

    private final String servers;
    private final String topic;
    private final Samples samples;
    private final int[] next = new int[Samples.PARTITIONS];
    private final AtomicIntegerArray written = new AtomicIntegerArray(Samples.PARTITIONS);
    private final Lock pen = new ReentrantLock(true);
    private final Future<Void> writing;
    private Producer<byte[], byte[]> producer;
    private volatile int partitions;
    private volatile boolean stopping;
    private volatile @Nullable Exception failure;

    Feed(String servers, String topic, int partitions, Samples samples, int perSecond) {
        this.servers = servers;
        this.topic = topic;
        this.partitions = partitions;
        this.samples = samples;
        this.producer = Traffic.patientProducer(servers);
        this.writing = Time.background("feed", () -> {
            for (long due = System.nanoTime(); !stopping; Time.pauseUntil(due)) {
                write(Math.max(1, perSecond / BURSTS_PER_SECOND / this.partitions));
                due = Math.max(System.nanoTime(), due + TimeUnit.SECONDS.toNanos(1) / BURSTS_PER_SECOND);
            }
        });
    }

    /** Sends so many more to each partition. */
    void write(int count) {
        pen.lock();
        try {
            for (int partition = 0; partition < partitions; partition++) {
                for (int i = 0; i < count; i++) {
                    int number = next[partition]++;
                    producer.send(samples.at(topic, partition, number), (metadata, error) -> {
                        if (error == null) {
                            written.set(metadata.partition(), number + 1);
                        } else {
                            failure = error;
                        }
                    });
                }
            }
        } finally {
            pen.unlock();
        }
    }

    /**
     * Changes the topic with nothing in flight. The producer is then replaced, since the brokers may have forgotten it.
     *
     * @return how many records each partition had been given by then
     */
    int[] holdDuring(int partitionsAfter, Runnable change) {
        pen.lock();
        try {
            producer.close();
            change.run();
            partitions = partitionsAfter;
            producer = Traffic.patientProducer(servers);
            return written();
        } finally {
            pen.unlock();
        }
    }

    String topic() {
        return topic;
    }

    int partitions() {
        return partitions;
    }

    /** How many records of each partition the source has acknowledged. */
    int[] written() {
        return IntStream.range(0, written.length()).map(written::get).toArray();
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
