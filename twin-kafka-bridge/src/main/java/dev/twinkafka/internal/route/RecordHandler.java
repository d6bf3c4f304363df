package dev.twinkafka.internal.route;

import dev.twinkafka.internal.schema.DecodedValue;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/** User code that transforms or filters records. It is called for several partitions at once. */
public interface RecordHandler {

    /** The records to write in place of the input: none filters it. */
    CompletableFuture<List<Draft>> handle(Input input);

    /** Whether a result may name its own topic. */
    boolean choosesTopic();

    /** Whether it takes an Avro type, which only a route that decodes can give it. */
    boolean needsSchema();

    /**
     * @param decoded the value as its schema reads it, on a route that decodes
     * @param encodes whether results will be encoded with a schema, and so are wanted as objects
     */
    record Input(
            ConsumerRecord<byte[], byte[]> record, @Nullable DecodedValue decoded, boolean encodes) {

        /** The value's bytes: plain JSON where it was decoded. */
        public byte @Nullable [] payload() {
            return decoded != null ? decoded.json() : record.value();
        }

        /** The record as it would be written with no handler. */
        public Draft unchanged() {
            return Draft.of(encodes && decoded != null ? decoded : payload());
        }
    }

    /**
     * One result. Each part that is null, except the value, carries over from the source record.
     *
     * @param value bytes, null for a tombstone, or an object where the input {@code encodes}
     * @param headers replace those of the same name
     * @param removedHeaders names that do not carry over
     */
    record Draft(
            @Nullable Object value,
            @Nullable String topic,
            @Nullable Integer partition,
            byte @Nullable [] key,
            @Nullable Long timestamp,
            List<Header> headers,
            Set<String> removedHeaders) {

        public static Draft of(@Nullable Object value) {
            return new Draft(value, null, null, null, null, List.of(), Set.of());
        }
    }
}
