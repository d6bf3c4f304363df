package dev.twinkafka.internal.runtime.replay;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.admin.TopicInfo;
import dev.twinkafka.internal.log.PartitionReader;
import dev.twinkafka.internal.sync.SourceWatch;
import dev.twinkafka.internal.topic.SourceView;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Looks up what the source has at the offsets of one lane's letters, which mostly come in the order of those. */
final class Originals {

    /** For how long what has been fetched stands for the source. */
    private static final long FRESH_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** What the source has at a letter's offset. */
    enum Found {
        /** Its original, or retention has removed that. */
        IN_PLACE,
        /** Compaction removes a record only for a later one of its key, which may be a tombstone that has itself expired. */
        COMPACTED_AWAY,
        /** The topic has been recreated or truncated, so the offset says nothing of the order. */
        OF_ANOTHER_LOG
    }

    private final Cluster source;
    private final SourceWatch watch;
    private final PartitionReader reader;
    private final Map<TopicPartition, Log> logs = new HashMap<>();

    Originals(Cluster source, SourceWatch watch, PartitionReader reader) {
        this.source = source;
        this.watch = watch;
        this.reader = reader;
    }

    Found lookUp(ConsumerRecord<byte[], byte[]> original) {
        SourceView view = watch.view();
        TopicInfo topic = view == null ? null : view.topics().get(original.topic());
        return topic == null || original.partition() >= topic.partitionCount()
                ? Found.OF_ANOTHER_LOG
                : logs.computeIfAbsent(new TopicPartition(original.topic(), original.partition()), Log::new)
                        .lookUp(original);
    }

    private final class Log {

        private final TopicPartition partition;
        private final long end;
        private PartitionReader.Cursor cursor;
        private long lookedUp;
        private long beginning;
        private @Nullable Long beginningAskedAt;

        Log(TopicPartition partition) {
            this.partition = partition;
            this.end = source.readingAdmin().stableEnd(partition);
            this.cursor = reader.cursor(partition, 0, end);
        }

        Found lookUp(ConsumerRecord<byte[], byte[]> original) {
            long offset = original.offset();
            if (offset >= end) {
                return Found.OF_ANOTHER_LOG;
            }
            if (offset < lookedUp || System.nanoTime() - cursor.fetchedAt() > FRESH_NANOS) {
                cursor.giveBack();
                cursor = reader.cursor(partition, offset, end);
            }
            lookedUp = offset;
            cursor.skipTo(offset);
            ConsumerRecord<byte[], byte[]> next = cursor.peek();
            if (next != null && next.offset() == offset) {
                return next.timestamp() == original.timestamp() ? Found.IN_PLACE : Found.OF_ANOTHER_LOG;
            }
            // Only an answer from after the reading shows that it was not retention.
            if (beginningAskedAt == null || beginningAskedAt - cursor.fetchedAt() < 0) {
                long now = System.nanoTime();
                beginning = source.readingAdmin().beginning(partition);
                beginningAskedAt = now;
            }
            return offset >= beginning ? Found.COMPACTED_AWAY : Found.IN_PLACE;
        }
    }
}
