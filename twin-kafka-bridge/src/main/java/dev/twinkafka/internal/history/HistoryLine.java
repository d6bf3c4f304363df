package dev.twinkafka.internal.history;

import dev.twinkafka.internal.cluster.admin.TopicInfo;
import dev.twinkafka.internal.control.ControlRecord;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.common.TopicPartition;

/**
 * Where MirrorMaker's history ends in one target partition, and how much of its source that history holds. Its copies
 * carry no provenance, so this stands in for it.
 *
 * @param targetId the target topic's short id
 * @param targetEnd the offset after MirrorMaker's last copy; 0 if it made none
 * @param sourceCluster the hash of the source's identity
 * @param sourceEnd the offset after the last source record that it copied
 */
public record HistoryLine(
        TopicPartition target,
        long targetId,
        long targetEnd,
        long sourceCluster,
        String sourceTopic,
        long sourceId,
        long sourceEnd) {

    static final String KIND = "line";

    ControlRecord toRecord() {
        return ControlRecord.of(
                KIND,
                List.of(target.topic(), target.partition(), Long.toHexString(sourceCluster), sourceTopic),
                List.of(Long.toHexString(targetId), targetEnd, Long.toHexString(sourceId), sourceEnd));
    }

    static Optional<HistoryLine> of(ControlRecord record) {
        return record.read((key, value) -> new HistoryLine(
                new TopicPartition(key.get(0), Integer.parseInt(key.get(1))),
                Long.parseUnsignedLong(value.get(0), 16),
                Long.parseLong(value.get(1)),
                Long.parseUnsignedLong(key.get(2), 16),
                key.get(3),
                Long.parseUnsignedLong(value.get(2), 16),
                Long.parseLong(value.get(3))));
    }

    /** Whether that very topic holds any of MirrorMaker's copies. */
    public boolean hasCopiesIn(TopicInfo topic) {
        return targetEnd > 0 && topic.shortId() == targetId;
    }
}
