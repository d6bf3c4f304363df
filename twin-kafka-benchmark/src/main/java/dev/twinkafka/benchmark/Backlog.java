package dev.twinkafka.benchmark;

/** A source topic and what it holds before a contender starts. */
record Backlog(String topic, int recordBytes, int partitions, int records) {

    /** Never below one record for each partition, so that every contender has something to show that it runs. */
    Backlog scaled(double factor) {
        return new Backlog(
                topic, recordBytes, partitions, Math.max(1, (int) (records * factor / partitions)) * partitions);
    }

    Backlog named(String name) {
        return new Backlog(name, recordBytes, partitions, records);
    }
}
