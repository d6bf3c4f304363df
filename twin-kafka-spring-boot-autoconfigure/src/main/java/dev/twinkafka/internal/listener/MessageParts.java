package dev.twinkafka.internal.listener;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;
import org.springframework.kafka.support.KafkaHeaders;
import org.springframework.messaging.MessageHeaders;

/** A record's metadata and headers under the names that Spring's messages use. */
final class MessageParts {

    private static final Map<String, Function<ConsumerRecord<byte[], byte[]>, @Nullable Object>> METADATA = Map.of(
            KafkaHeaders.RECEIVED_TOPIC, ConsumerRecord::topic,
            KafkaHeaders.RECEIVED_PARTITION, ConsumerRecord::partition,
            KafkaHeaders.OFFSET, ConsumerRecord::offset,
            KafkaHeaders.RECEIVED_TIMESTAMP, ConsumerRecord::timestamp,
            KafkaHeaders.TIMESTAMP_TYPE, record -> record.timestampType().name(),
            KafkaHeaders.RECEIVED_KEY, ConsumerRecord::key);

    private static final Set<String> ADDRESSING = Set.of(
            KafkaHeaders.TOPIC,
            KafkaHeaders.KEY,
            KafkaHeaders.PARTITION,
            KafkaHeaders.TIMESTAMP,
            MessageHeaders.ID,
            MessageHeaders.TIMESTAMP);

    private MessageParts() {}

    static @Nullable Object header(ConsumerRecord<byte[], byte[]> record, String name) {
        Function<ConsumerRecord<byte[], byte[]>, @Nullable Object> metadata = METADATA.get(name);
        if (metadata != null) {
            return metadata.apply(record);
        }
        Header header = record.headers().lastHeader(name);
        return header == null ? null : header.value();
    }

    /** Names that address a message are left out, so that no record can steer its own copy. */
    static Map<String, Object> headersOf(ConsumerRecord<byte[], byte[]> record) {
        Map<String, Object> headers = new HashMap<>();
        Stream.concat(Arrays.stream(record.headers().toArray()).map(Header::key), METADATA.keySet().stream())
                .filter(name -> !ADDRESSING.contains(name))
                .forEach(name -> {
                    Object value = header(record, name);
                    if (value != null) {
                        headers.put(name, value instanceof byte[] bytes ? bytes.clone() : value);
                    }
                });
        return headers;
    }

    /** Whether a message's header belongs on the record that it becomes. */
    static boolean isRecordHeader(String name) {
        return !ADDRESSING.contains(name) && !METADATA.containsKey(name);
    }
}
