package dev.twinkafka.internal.cluster.admin;

import java.util.Optional;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.jspecify.annotations.Nullable;

/**
 * An offset, with the leader epoch that ties it to one history of its partition. A log that was cut back and has
 * grown again has the same offsets, in a later epoch.
 *
 * @param leaderEpoch that of the record before the offset, or a later one; null where it is not known
 */
public record LogPosition(long offset, @Nullable Integer leaderEpoch) {

    public static LogPosition of(OffsetAndMetadata stored) {
        return new LogPosition(stored.offset(), stored.leaderEpoch().orElse(null));
    }

    public OffsetAndMetadata withNote(String note) {
        return new OffsetAndMetadata(offset, Optional.ofNullable(leaderEpoch), note);
    }
}
