package dev.twinkafka.internal.log;

import dev.twinkafka.internal.cluster.admin.AdminCalls;
import dev.twinkafka.internal.cluster.admin.TopicInfo;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.IsolationLevel;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a store up to date with a {@link CompactedLog}. While the log does not exist, a look is one small request, and
 * it holds a consumer only during a call unless it is told to keep it. One thread at a time uses it.
 */
public final class LogReader {

    private static final long MAX_BYTES = 16 << 20;
    private static final long KEPT_NANOS = TimeUnit.SECONDS.toNanos(20);
    /** A topic with no id may have been made again and have outgrown the old one, if nobody looked for this long. */
    private static final long UNWATCHED_NANOS = TimeUnit.SECONDS.toNanos(30);

    private final CompactedLog log;
    private final Consumer<ConsumerRecord<byte[], byte[]>> apply;
    private final Runnable onLoss;
    private final LongSupplier nanoClock;
    private CompactedLog.Position read = CompactedLog.Position.NONE;
    private boolean seen;
    private long lookedAt;
    private long grewAt;
    private @Nullable PartitionReader reader;

    /** @param onLoss is called when the log that was read is gone. If there is another, it is read from its beginning */
    public LogReader(CompactedLog log, Consumer<ConsumerRecord<byte[], byte[]>> apply, Runnable onLoss) {
        this(log, apply, onLoss, System::nanoTime);
    }

    LogReader(
            CompactedLog log, Consumer<ConsumerRecord<byte[], byte[]>> apply, Runnable onLoss, LongSupplier nanoClock) {
        this.log = log;
        this.apply = apply;
        this.onLoss = onLoss;
        this.nanoClock = nanoClock;
        this.grewAt = nanoClock.getAsLong() - KEPT_NANOS;
    }

    /**
     * Reads on to the log's end, and returns whether the log exists.
     *
     * @param keepConsumer whether to keep it for as long as the log keeps growing, or until {@link #release}
     * @throws org.apache.kafka.common.KafkaException if the cluster does not answer, or the login may not read the
     *     topic, even a missing one
     */
    public boolean readToEnd(boolean keepConsumer) {
        AdminCalls admin = log.cluster().readingAdmin();
        CompactedLog.Position end = CompactedLog.ends(
                        admin, admin.describe(List.of(log.name())).all())
                .getOrDefault(log.partition(), CompactedLog.Position.NONE);
        long now = nanoClock.getAsLong();
        TopicInfo known = read.topic();
        if (!read.leadsTo(end) || (known != null && !known.hasId() && now - lookedAt > UNWATCHED_NANOS)) {
            release();
            read = CompactedLog.Position.NONE;
            onLoss.run();
        }
        lookedAt = now;
        seen |= end.topic() != null;
        // Before the reading, so that what a failed one has applied is known to be of this topic.
        read = new CompactedLog.Position(end.topic(), read.offset());
        boolean keep = keepConsumer && now - grewAt < KEPT_NANOS;
        try {
            if (end.offset() > read.offset()) {
                grewAt = now;
                reader = reader != null
                        ? reader
                        : new PartitionReader(
                                log.cluster(),
                                log.nextClientId(),
                                IsolationLevel.READ_UNCOMMITTED,
                                MAX_BYTES,
                                MAX_BYTES);
                reader.cursor(log.partition(), read.offset(), end.offset()).forEach(apply);
                read = end;
            }
        } finally {
            if (!keep || !read.equals(end)) {
                release();
            }
        }
        return end.topic() != null;
    }

    /** Whether the topic has ever been seen, even if it may not be read. */
    public boolean hasSeenTopic() {
        return seen;
    }

    public void release() {
        Optional.ofNullable(reader).ifPresent(PartitionReader::close);
        reader = null;
    }
}
