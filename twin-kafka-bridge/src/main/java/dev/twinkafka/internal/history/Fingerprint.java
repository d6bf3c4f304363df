package dev.twinkafka.internal.history;

import dev.twinkafka.internal.support.Digest;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.record.TimestampType;

/**
 * What MirrorMaker keeps of a record, by which a copy with no provenance is matched to its original.
 *
 * @param restamped whether the broker stamped it, so that it may not have its original's time
 */
public record Fingerprint(long offset, long content, long timestamp, boolean restamped) {

    public static Fingerprint of(ConsumerRecord<byte[], byte[]> record) {
        return new Fingerprint(
                record.offset(),
                new Digest().add(record.key()).add(record.value()).value(),
                record.timestamp(),
                record.timestampType() == TimestampType.LOG_APPEND_TIME);
    }

    public boolean isCopyOf(Fingerprint original) {
        return content == original.content && (timestamp == original.timestamp || restamped || original.timestamp < 0);
    }
}
