package dev.twinkafka.migrations.witness;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;

/** What a plain consumer has found committed on the clusters.  */
public final class Logs {

    private static final Duration PATIENCE = Duration.ofMinutes(1);

    /** @param original whether a client wrote it there, and no route */
    record Stored(String key, String value, long time, boolean original) {}

    private record Place(String cluster, String topic) {}

    private final Map<Place, List<Stored>> present = new ConcurrentHashMap<>();

    /** Reads topics again, up to their ends or their first open transaction. */
    public void read(String cluster, String address, List<String> topics) {
        Map<String, List<Stored>> found = new HashMap<>();
        Map<String, Object> settings = Map.of(
                "bootstrap.servers",
                address,
                "isolation.level",
                "read_committed",
                "auto.offset.reset",
                "earliest",
                "allow.auto.create.topics",
                false,
                "fetch.max.wait.ms",
                20,
                "max.poll.records",
                10_000);
        try (KafkaConsumer<String, String> consumer =
                new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer())) {
            List<TopicPartition> partitions = topics.stream()
                    .flatMap(topic -> consumer.partitionsFor(topic).stream())
                    .map(partition -> new TopicPartition(partition.topic(), partition.partition()))
                    .toList();
            consumer.assign(partitions);
            Map<TopicPartition, Long> ends = consumer.endOffsets(partitions);
            Instant deadline = Instant.now().plus(PATIENCE);
            while (ends.entrySet().stream().anyMatch(end -> consumer.position(end.getKey()) < end.getValue())) {
                if (Instant.now().isAfter(deadline)) {
                    throw new IllegalStateException("The witness cannot read " + topics + " on the " + cluster);
                }
                for (ConsumerRecord<String, String> record : consumer.poll(Duration.ofMillis(100))) {
                    found.computeIfAbsent(record.topic(), topic -> new ArrayList<>())
                            .add(new Stored(
                                    record.key(),
                                    record.value(),
                                    record.timestamp(),
                                    Journal.markOf(record.headers()).equals(Journal.ORIGINAL)));
                }
            }
        }
        topics.forEach(topic -> put(cluster, topic, found.getOrDefault(topic, List.of())));
    }

    void put(String cluster, String topic, List<Stored> records) {
        present.put(new Place(cluster, topic), records);
    }

    List<Stored> now(String cluster, String topic) {
        return present.getOrDefault(new Place(cluster, topic), List.of());
    }

    /** The ids that were acknowledged before some time, and that a cluster lacks. */
    public List<String> lacking(String cluster, String topic, List<Journal.Entry> entries, long before) {
        Set<String> there = now(cluster, topic).stream().map(Stored::value).collect(Collectors.toSet());
        return entries.stream()
                .filter(entry -> entry.kind() == Journal.Kind.ACKNOWLEDGED
                        && entry.subject().equals(topic)
                        && Long.parseLong(entry.detail()) < before)
                .map(Journal.Entry::value)
                .filter(id -> !there.contains(id))
                .toList();
    }
}
