package dev.twinkafka.internal.runtime.replay;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.log.PartitionReader;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Follows some keys through one partition: the target's, or the source's where the target cannot tell. */
final class KeyScan {

    /** How long one step may hold up the replay's worker. */
    private static final long STEP_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    /** What arrives after this is put right when the letters have been written. */
    private static final long FRESH_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final Cluster cluster;

    private final PartitionReader reader;

    private final TopicPartition partition;

    private final KeyHistory history;

    private final BiConsumer<KeyHistory, ConsumerRecord<byte[], byte[]>> see;

    private PartitionReader.@Nullable Cursor cursor;

    private long end;

    private @Nullable Long caughtUpAt;

    KeyScan(
            Cluster cluster,
            PartitionReader reader,
            TopicPartition partition,
            long from,
            Set<Long> keys,
            BiConsumer<KeyHistory, ConsumerRecord<byte[], byte[]>> see) {
        this.cluster = cluster;
        this.reader = reader;
        this.partition = partition;
        this.history = new KeyHistory(keys);
        this.see = see;
        this.end = from;
    }

    KeyHistory history() {
        return history;
    }

    /** Reads for a short while, and returns whether it has lately been at the partition's end. */
    boolean advance() {
        long now = System.nanoTime();
        if (cursor == null) {
            if (caughtUpAt != null && now - caughtUpAt < FRESH_NANOS) {
                return true;
            }
            long highWatermark = cluster.readingAdmin().end(partition);
            cursor = reader.cursor(partition, end, highWatermark);
            end = Math.max(end, highWatermark);
        }
        for (ConsumerRecord<byte[], byte[]> record = cursor.next(); record != null; record = cursor.next()) {
            see.accept(history, record);
            if (System.nanoTime() - now > STEP_NANOS) {
                return false;
            }
        }
        cursor = null;
        caughtUpAt = System.nanoTime();
        return true;
    }

    /** Reads to the end as it is now, and hands over each record that must be written again. Returns whether there was one. */
    boolean findOverwritten(java.util.function.Consumer<ConsumerRecord<byte[], byte[]>> writeAgain) {
        boolean done = cursor == null;
        while (!done) {
            done = advance();
        }
        caughtUpAt = null;
        do {
            done = advance();
        } while (!done);
        Map<Long, Long> overwritten = history.overwritten();
        overwritten.forEach((offset, key) -> {
            Optional.ofNullable(reader.cursor(partition, offset, offset + 1).next())
                    .ifPresent(writeAgain);
            history.writtenAgain(key);
        });
        return !overwritten.isEmpty();
    }
}
