package dev.twinkafka.test;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** Writes and reads a local cluster's records as text, through the listener that needs no login. */
final class ClusterRecords {

    private ClusterRecords() {}

    static RecordMetadata send(String address, ProducerRecord<String, String> record) {
        try (Producer<String, String> producer = new KafkaProducer<>(
                Map.of("bootstrap.servers", address), new StringSerializer(), new StringSerializer())) {
            return producer.send(record).get();
        } catch (ExecutionException ex) {
            throw new IllegalStateException("Cannot write to '" + record.topic() + "': " + ex.getMessage(), ex);
        } catch (InterruptedException ex) {
            throw new InterruptException(ex);
        }
    }

    static List<ConsumerRecord<String, String>> await(String address, String topic, int count, Duration timeout) {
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
                "metadata.max.age.ms",
                500);
        long deadline = System.nanoTime() + timeout.toNanos();
        List<ConsumerRecord<String, String>> records = new ArrayList<>();
        try (Consumer<String, String> consumer =
                new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer())) {
            // On to the end, so that a record too many shows.
            while (assignAll(consumer, topic) ? records.size() < count || !isAtEnd(consumer) : count > 0) {
                if (System.nanoTime() - deadline > 0) {
                    if (records.size() >= count) {
                        break;
                    }
                    throw new AssertionError("Expected " + count + " records in '" + topic + "' within "
                            + timeout.toMillis() + " ms, but "
                            + (consumer.assignment().isEmpty()
                                    ? "the topic does not exist."
                                    : "it has " + records.size() + "."));
                }
                if (consumer.assignment().isEmpty()) {
                    LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(50));
                } else {
                    consumer.poll(Duration.ofMillis(50)).forEach(records::add);
                }
            }
        }
        records.sort(Comparator.comparingInt(ConsumerRecord::partition));
        return records;
    }

    /** Returns whether the topic exists. */
    private static boolean assignAll(Consumer<?, ?> consumer, String topic) {
        List<TopicPartition> partitions = consumer.partitionsFor(topic).stream()
                .map(partition -> new TopicPartition(topic, partition.partition()))
                .toList();
        if (partitions.size() != consumer.assignment().size()) {
            consumer.assign(partitions);
        }
        return !partitions.isEmpty();
    }

    private static boolean isAtEnd(Consumer<?, ?> consumer) {
        return consumer.endOffsets(consumer.assignment()).entrySet().stream()
                .allMatch(end -> consumer.position(end.getKey()) >= end.getValue());
    }
}
