package dev.twinkafka.benchmark;

import dev.twinkafka.faults.lab.Child;
import dev.twinkafka.faults.lab.Time;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;

/** One contender at work, watched from outside: by the target's offsets, and by what the system says of its process. */
final class Run implements AutoCloseable {

    private final Stage stage;

    private final Contender contender;

    private final List<TopicPartition> copies = new ArrayList<>();

    private final long launchedAt;

    private final Child process;

    Run(Stage stage, Launcher launcher, Contender contender, Job job, int partitions) throws IOException {
        this.stage = stage;
        this.contender = contender;
        job.topics().forEach(topic -> copies.addAll(stage.target().createTopic(job.copyOf(topic), partitions)));
        launcher.prefetch(contender);
        this.launchedAt = System.nanoTime();
        this.process = launcher.start(contender, job);
    }

    List<TopicPartition> copies() {
        return copies;
    }

    /** Returns the seconds from the start of the process until the target held this many. */
    double awaitRecords(long records) {
        if (!Time.within(Duration.ofMinutes(2), () -> sample().records() >= records)) {
            throw new IllegalStateException(
                    "The target holds " + sample().records() + " records, not " + records + ".");
        }
        return Time.secondsSince(launchedAt);
    }

    Sample sample() {
        process.requireAlive();
        long records = stage.target().ends(copies).values().stream()
                .mapToLong(Long::longValue)
                .sum();
        return new Sample(
                Time.secondsSince(launchedAt),
                records,
                process.handle().info().totalCpuDuration().orElseThrow().toNanos() / 1e9);
    }

    double peakMebibytes() throws IOException {
        String peak = Files.readAllLines(
                        Path.of("/proc", String.valueOf(process.handle().pid()), "status"))
                .stream()
                .filter(line -> line.startsWith("VmHWM:"))
                .findFirst()
                .orElseThrow();
        return Long.parseLong(peak.replaceAll("\\D", "")) / 1024.0;
    }

    /** Stops the contender, and fails unless each partition's copy is the source's from its start, with nothing missing, repeated or changed. */
    void stopAndCheck(Payloads payloads, long counted) {
        // Ours may have a recording to write. The others keep nothing that matters here.
        process.stop(Duration.ofSeconds(contender.isOurs() ? 60 : 1));
        int readers = Math.min(copies.size(), Runtime.getRuntime().availableProcessors());
        long found = IntStream.range(0, readers)
                .parallel()
                .mapToLong(reader -> check(
                        payloads,
                        copies.subList(reader * copies.size() / readers, (reader + 1) * copies.size() / readers)))
                .sum();
        // Offsets also count transaction markers, and a last transaction that the stop cut short.
        if (found < counted * (contender.isTransactional() ? 0.98 : 1)) {
            throw new IllegalStateException(counted + " records were counted, but only " + found + " can be read.");
        }
    }

    /** Returns how many records the partitions hold. */
    private long check(Payloads payloads, List<TopicPartition> partitions) {
        int schemaId = contender == Contender.TWIN_TRANSLATE ? Payloads.TARGET_SCHEMA_ID : Payloads.SOURCE_SCHEMA_ID;
        long found = 0;
        try (KafkaConsumer<byte[], byte[]> reader = stage.reader(partitions)) {
            Map<TopicPartition, Long> ends = reader.endOffsets(partitions);
            Map<TopicPartition, Integer> numbers = new HashMap<>();
            while (ends.entrySet().stream().anyMatch(end -> reader.position(end.getKey()) < end.getValue())) {
                ConsumerRecords<byte[], byte[]> records = reader.poll(Duration.ofMillis(200));
                for (TopicPartition partition : records.partitions()) {
                    int number = numbers.getOrDefault(partition, 0);
                    for (ConsumerRecord<byte[], byte[]> copy : records.records(partition)) {
                        if (!payloads.matches(copy, number++, schemaId)) {
                            throw new IllegalStateException(
                                    partition + " differs from the source at offset " + copy.offset() + ".");
                        }
                    }
                    numbers.put(partition, number);
                }
                found += records.count();
            }
        }
        return found;
    }

    @Override
    public void close() {
        process.close();
    }

    record Sample(double seconds, long records, double cpuSeconds) {}
}
