package dev.twinkafka.internal.path.failure;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.twinkafka.internal.route.TopicNames;
import dev.twinkafka.internal.support.Printable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.record.TimestampType;
import org.jspecify.annotations.Nullable;

/** A dead letter: the original record, and headers that say where it was and why it failed. See docs/internals/formats.md. */
public final class DeadLetterFormat {

    private static final String VERSION = "dlq.version";

    private static final String TOPIC = "dlq.origin.topic";

    private static final String PARTITION = "dlq.origin.partition";

    private static final String OFFSET = "dlq.origin.offset";

    private static final String TIMESTAMP = "dlq.origin.timestamp";

    private static final String ROUTE = "dlq.route";

    private static final String ERROR = "dlq.error";

    private static final List<String> HEADERS = List.of(VERSION, TOPIC, PARTITION, OFFSET, TIMESTAMP, ROUTE, ERROR);

    /** Older records would be near their topic's retention on arrival, and newer ones may be refused. */
    private static final long MAX_KEPT_AGE_MS = TimeUnit.MINUTES.toMillis(30);

    private DeadLetterFormat() {}

    static ProducerRecord<byte[], byte[]> wrap(
            String topic, String route, ConsumerRecord<byte[], byte[]> record, String error, boolean keepTimestamp) {
        List<Header> headers = new ArrayList<>(List.of(record.headers().toArray()));
        List<Object> values =
                List.of(1, record.topic(), record.partition(), record.offset(), record.timestamp(), route, error);
        for (int i = 0; i < HEADERS.size(); i++) {
            headers.add(
                    new RecordHeader(HEADERS.get(i), values.get(i).toString().getBytes(UTF_8)));
        }
        long age = System.currentTimeMillis() - record.timestamp();
        Long timestamp = keepTimestamp && age >= 0 && age < MAX_KEPT_AGE_MS ? record.timestamp() : null;
        return new ProducerRecord<>(topic, null, timestamp, record.key(), record.value(), headers);
    }

    /** Why it failed, as one bounded line. */
    public static String causeOf(ConsumerRecord<byte[], byte[]> letter) {
        Header header = letter.headers().lastHeader(ERROR);
        byte[] value = header == null ? null : header.value();
        return value == null ? "" : Printable.of(new String(value, UTF_8), 1_000);
    }

    /** The record as the route first read it; null if this is not one of that route's dead letters. */
    public static @Nullable ConsumerRecord<byte[], byte[]> unwrap(ConsumerRecord<byte[], byte[]> letter, String route) {
        // The last of each name is ours: the original may be a dead letter itself.
        List<Header> headers = new ArrayList<>(List.of(letter.headers().toArray()));
        Map<String, String> own = new HashMap<>();
        for (int i = headers.size() - 1; i >= 0; i--) {
            Header header = headers.get(i);
            if (HEADERS.contains(header.key())
                    && header.value() != null
                    && own.putIfAbsent(header.key(), new String(header.value(), UTF_8)) == null) {
                headers.remove(i);
            }
        }
        String topic = own.getOrDefault(TOPIC, "");
        if (!route.equals(own.get(ROUTE)) || !TopicNames.isLegal(topic)) {
            return null;
        }
        try {
            long timestamp = Long.parseLong(own.getOrDefault(TIMESTAMP, Long.toString(letter.timestamp())));
            int partition = Integer.parseInt(own.get(PARTITION));
            return partition < 0
                    ? null
                    : new ConsumerRecord<>(
                            topic,
                            partition,
                            Long.parseLong(own.get(OFFSET)),
                            timestamp,
                            TimestampType.CREATE_TIME,
                            letter.serializedKeySize(),
                            letter.serializedValueSize(),
                            letter.key(),
                            letter.value(),
                            new RecordHeaders(headers),
                            Optional.empty());
        } catch (NumberFormatException damaged) {
            return null;
        }
    }
}
