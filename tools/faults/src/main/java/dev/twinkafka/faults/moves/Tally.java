package dev.twinkafka.faults.moves;

import dev.twinkafka.faults.lab.Brokers;
import java.time.Duration;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.StringDeserializer;

/**
 * What a plain consumer finds in one topic on one cluster.
 *
 * @param lost acknowledged orders that are not there
 * @param foreignIds records with a schema id of the other cluster's registry
 */
public record Tally(long records, long lost, long repeated, long reordered, long foreignIds) {

    private static final int KEYS = 8;

    static String keyOf(String sender, long number) {
        return sender + "/" + number % KEYS;
    }

    /** @param acknowledged by sender */
    static Tally of(Brokers cluster, String topic, IntPredicate ownId, Map<String, BitSet> acknowledged) {
        Map<String, BitSet> seen = new HashMap<>();
        Map<String, Long> highest = new HashMap<>();
        long repeated = 0;
        long reordered = 0;
        long foreignIds = 0;
        Map<String, Object> settings = Map.of(
                "bootstrap.servers",
                cluster.direct(),
                "isolation.level",
                "read_committed",
                "auto.offset.reset",
                "earliest",
                "max.poll.records",
                10_000);
        try (KafkaConsumer<String, byte[]> consumer =
                new KafkaConsumer<>(settings, new StringDeserializer(), new ByteArrayDeserializer())) {
            List<TopicPartition> partitions = Brokers.partitions(topic, Estate.PARTITIONS);
            consumer.assign(partitions);
            Map<TopicPartition, Long> ends = consumer.endOffsets(partitions);
            while (ends.entrySet().stream().anyMatch(end -> consumer.position(end.getKey()) < end.getValue())) {
                for (ConsumerRecord<String, byte[]> record : consumer.poll(Duration.ofMillis(100))) {
                    long number = Framed.numberOf(record.value());
                    BitSet numbers = seen.computeIfAbsent(record.key().split("/")[0], sender -> new BitSet());
                    boolean again = numbers.get((int) number);
                    repeated += again ? 1 : 0;
                    reordered += !again && highest.merge(record.key(), number, Math::max) > number ? 1 : 0;
                    foreignIds += ownId.test(Framed.idOf(record.value())) ? 0 : 1;
                    numbers.set((int) number);
                }
            }
        }
        long lost = acknowledged.entrySet().stream()
                .mapToLong(sender -> {
                    BitSet found = seen.getOrDefault(sender.getKey(), new BitSet());
                    return sender.getValue().stream()
                            .filter(number -> !found.get(number))
                            .count();
                })
                .sum();
        return new Tally(
                seen.values().stream().mapToLong(BitSet::cardinality).sum(), lost, repeated, reordered, foreignIds);
    }

    public boolean exact() {
        return lost + repeated + reordered + foreignIds == 0;
    }
}
