package dev.twinkafka.internal.operations;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.log.PartitionReader;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.support.Printable;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/**
 * One record of a route's source or dead-letter topic, as text that is safe to print and bounded in length.
 *
 * @param key null where the record has none, and likewise its value
 * @param valueStart the first bytes of the value in hex, for one that is not text
 */
public record RecordContent(
        String record,
        Instant timestamp,
        @Nullable String key,
        List<String> headers,
        @Nullable String value,
        int valueBytes,
        String valueStart) {

    private static final int MAX_VALUE = 4_000;
    private static final int MAX_PART = 300;
    private static final int MAX_HEADERS = 50;
    private static final int HEX_BYTES = 32;

    /** @throws KafkaException if the source does not answer, or the record is too large to read */
    public static RecordContent of(Route route, Cluster source, RecordName name) {
        if (name.topic().equals(route.failures().deadLetterTopic())) {
            name.existingTopic(source);
        } else {
            name.topicOf(route, source);
        }
        TopicPartition partition = name.topicPartition();
        long end = source.readingAdmin().stableEnds(List.of(partition)).get(partition);
        try (PartitionReader reader = new PartitionReader(
                source, "twin-kafka-show-" + Uuid.randomUuid(), IsolationLevel.READ_COMMITTED, route.limits())) {
            return reader.cursor(partition, name.offset(), Math.min(end, name.offset() + 1)).stream()
                    .findFirst()
                    .map(RecordContent::of)
                    .orElseThrow(() -> new WrongRequestException(
                            "There is no committed record at " + name + ". The partition holds the offsets from "
                                    + source.readingAdmin()
                                            .beginnings(List.of(partition))
                                            .get(partition) + " up to " + end + "."));
        }
    }

    private static RecordContent of(ConsumerRecord<byte[], byte[]> record) {
        Header[] all = record.headers().toArray();
        List<String> headers = Stream.of(all)
                .limit(MAX_HEADERS)
                .map(header -> Printable.of(header.key(), MAX_PART) + ": " + text(header.value(), MAX_PART))
                .collect(Collectors.toList());
        if (all.length > MAX_HEADERS) {
            headers.add("and " + (all.length - MAX_HEADERS) + " more");
        }
        byte[] value = requireNonNullElse(record.value(), new byte[0]);
        return new RecordContent(
                RecordName.of(record).toString(),
                Instant.ofEpochMilli(record.timestamp()),
                text(record.key(), MAX_PART),
                headers,
                text(record.value(), MAX_VALUE),
                value.length,
                HexFormat.ofDelimiter(" ").formatHex(value, 0, Math.min(HEX_BYTES, value.length)));
    }

    private static @Nullable String text(byte @Nullable [] bytes, int limit) {
        return bytes == null
                ? null
                : Printable.of(new String(bytes, 0, Math.min(bytes.length, 4 * (limit + 1)), UTF_8), limit);
    }
}
