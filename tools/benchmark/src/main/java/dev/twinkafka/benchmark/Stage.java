package dev.twinkafka.benchmark;

import static java.util.Objects.requireNonNullElse;

import dev.twinkafka.faults.lab.Brokers;
import dev.twinkafka.faults.lab.Time;
import dev.twinkafka.test.LocalRegistry;
import java.io.InputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;

/** The two brokers and two registries that every contender meets, and the backlogs, each filled once. */
final class Stage implements AutoCloseable {

    private static final List<String> JVM = List.of("-Xms1g", "-Xmx1g");

    private static final Map<String, String> SETTINGS =
            Map.of("log.segment.delete.delay.ms", "0", "log.initial.task.delay.ms", "0");

    private final Brokers source;

    private final Brokers target;
    private final Path logs;
    private @Nullable Brokers replicated;

    private final LocalRegistry sourceRegistry =
            LocalRegistry.builder().firstId(Payloads.SOURCE_SCHEMA_ID).start();

    private final LocalRegistry targetRegistry =
            LocalRegistry.builder().firstId(Payloads.TARGET_SCHEMA_ID).start();

    private final Map<Integer, Payloads> payloads = new HashMap<>();

    private final Set<String> kept = new HashSet<>();

    Stage(Path logs) {
        this.logs = logs;
        Delay delay = new Delay(Duration.ofMillis(20));
        source = new Brokers("source", logs, 1, JVM, SETTINGS, delay, delay);
        target = new Brokers("target", logs, 1, JVM, SETTINGS, delay, delay);
    }

    void start() {
        sourceRegistry.register(Scenario.PLAIN.backlog.topic() + "-value", Payloads.SCHEMA);
        List.of(source.launch(), target.launch()).forEach(Brokers::awaitReady);
    }

    Brokers source() {
        return source;
    }

    Brokers target() {
        return requireNonNullElse(replicated, target);
    }

    /** Puts three brokers in the target's place. They run only while they are needed, since they share the cores. */
    void replicated(boolean wanted) {
        if (wanted && replicated == null) {
            replicated = new Brokers(
                            "replicated", logs, 3, JVM, SETTINGS, InputStream::transferTo, InputStream::transferTo)
                    .launch();
            replicated.awaitReady();
        } else if (!wanted && replicated != null) {
            replicated.close();
            replicated = null;
        }
    }

    List<String> registrySettings() {
        return List.of(
                "--schema.registry.url=" + sourceRegistry.url(),
                "--secondary.schema.registry.url=" + targetRegistry.url());
    }

    Payloads payloads(Backlog backlog) {
        return payloads.computeIfAbsent(backlog.recordBytes(), Payloads::new);
    }

    /** Fills the topic the first time, and keeps it for later runs. */
    void keep(Backlog backlog) {
        if (kept.add(backlog.topic())) {
            fill(backlog);
        }
    }

    void fill(Backlog backlog) {
        List<TopicPartition> partitions = source.createTopic(backlog.topic(), backlog.partitions());
        Payloads records = payloads(backlog);
        int each = backlog.records() / backlog.partitions();
        // A stretch for one partition at a time, so that batches are as full with 1,000 partitions as with 6.
        int stretch = Math.max(1, 2 * backlog.batchBytes() / backlog.recordBytes());
        long timestamp = System.currentTimeMillis() - backlog.age().toMillis();
        try (Producer<byte[], byte[]> producer =
                producer(Map.of("batch.size", backlog.batchBytes(), "linger.ms", 20))) {
            for (int first = 0; first < each; first += stretch) {
                for (int partition = 0; partition < backlog.partitions(); partition++) {
                    for (int number = first; number < Math.min(each, first + stretch); number++) {
                        producer.send(records.at(
                                backlog.topic(),
                                partition,
                                number,
                                backlog.age().isZero() ? null : timestamp));
                    }
                }
            }
        }
        if (!source.ends(partitions).values().stream().allMatch(end -> end == each)) {
            throw new IllegalStateException("The source did not take all of " + backlog);
        }
    }

    Producer<byte[], byte[]> producer(Map<String, Object> pace) {
        Map<String, Object> settings = new HashMap<>(pace);
        // One request at a time: a new partition may refuse the first and take the second.
        settings.putAll(Map.of(
                "bootstrap.servers",
                source.direct(),
                "compression.type",
                "lz4",
                "max.in.flight.requests.per.connection",
                1));
        return new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer());
    }

    KafkaConsumer<byte[], byte[]> reader(List<TopicPartition> copies) {
        KafkaConsumer<byte[], byte[]> consumer = new KafkaConsumer<>(
                Map.of(
                        "bootstrap.servers",
                        target().direct(),
                        "isolation.level",
                        "read_committed",
                        "max.poll.records",
                        5_000,
                        "receive.buffer.bytes",
                        -1),
                new ByteArrayDeserializer(),
                new ByteArrayDeserializer());
        consumer.assign(copies);
        copies.forEach(partition -> consumer.seek(partition, 0));
        return consumer;
    }

    void dropBacklogs() {
        kept.clear();
        sweep();
    }

    /** Deletes all that a run left on either side. */
    void sweep() {
        for (Brokers cluster : List.of(source, target())) {
            Set<String> topics =
                    new HashSet<>(Time.result(cluster.admin().listTopics().names()));
            topics.removeAll(kept);
            Time.result(cluster.admin().deleteTopics(topics).all());
        }
    }

    @Override
    public void close() {
        replicated(false);
        source.close();
        target.close();
        sourceRegistry.close();
        targetRegistry.close();
    }
}
