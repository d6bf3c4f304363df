package dev.twinkafka.benchmark;

import java.time.Duration;

/**
 * A source topic and what it holds before a contender starts.
 *
 * @param batchBytes its producer's {@code batch.size}; with 0, each record has a batch of its own
 * @param age of its records' timestamps
 */
record Backlog(String topic, int recordBytes, int partitions, int records, int batchBytes, Duration age) {
    Backlog(String topic, int recordBytes, int partitions, int records) {
        this(topic, recordBytes, partitions, records, 64 * 1024, Duration.ZERO);
    }

    /** Never below one record for each partition, so that every contender has something to show that it runs. */
    Backlog scaled(double factor) {
        return new Backlog(
                topic,
                recordBytes,
                partitions,
                Math.max(1, (int) (records * factor / partitions)) * partitions,
                batchBytes,
                age);
    }

    Backlog named(String name) {
        return new Backlog(name, recordBytes, partitions, records, batchBytes, age);
    }
}
