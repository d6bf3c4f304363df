package dev.twinkafka.internal.support;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/** What differs between the consumers of Kafka 3.9, which Spring Boot 3.5 brings, and of Kafka 4.1 and later. */
@SuppressWarnings({"deprecation", "removal"})
public final class KafkaLine {

    public static final boolean KAFKA_4 = Consumer.class.getResource("CloseOptions.class") != null;

    private KafkaLine() {}

    public static void close(Consumer<?, ?> consumer, Duration timeout) {
        consumer.close(timeout);
    }

    /** Closes a consumer, and returns false if a static member is still in its group, as on Kafka 3. */
    public static boolean closeAndLeave(Consumer<?, ?> consumer, Duration timeout) {
        if (KAFKA_4) {
            Kafka4.leave(consumer, timeout);
        } else {
            close(consumer, timeout);
        }
        return KAFKA_4;
    }

    /** Where a poll has left each partition, past any transaction markers. Kafka 3 does not say. */
    public static Map<TopicPartition, OffsetAndMetadata> nextOffsets(ConsumerRecords<?, ?> records) {
        return KAFKA_4 ? Kafka4.nextOffsets(records) : Map.of();
    }

    public static <K, V> ConsumerRecords<K, V> records(
            Map<TopicPartition, List<ConsumerRecord<K, V>>> records, Map<TopicPartition, OffsetAndMetadata> next) {
        return KAFKA_4 ? Kafka4.records(records, next) : new ConsumerRecords<>(records);
    }

    /** A class of its own, which is never loaded on Kafka 3. */
    private static final class Kafka4 {

        static void leave(Consumer<?, ?> consumer, Duration timeout) {
            consumer.close(CloseOptions.timeout(timeout)
                    .withGroupMembershipOperation(CloseOptions.GroupMembershipOperation.LEAVE_GROUP));
        }

        static Map<TopicPartition, OffsetAndMetadata> nextOffsets(ConsumerRecords<?, ?> records) {
            return records.nextOffsets();
        }

        static <K, V> ConsumerRecords<K, V> records(
                Map<TopicPartition, List<ConsumerRecord<K, V>>> records, Map<TopicPartition, OffsetAndMetadata> next) {
            return new ConsumerRecords<>(records, next);
        }
    }
}
