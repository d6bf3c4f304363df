package dev.twinkafka.internal.topic;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.MissingRightException;
import dev.twinkafka.internal.cluster.admin.AdminCalls;
import dev.twinkafka.internal.cluster.admin.TopicInfo;
import dev.twinkafka.internal.log.PartitionReader;
import dev.twinkafka.internal.provenance.ForwardedRun;
import dev.twinkafka.internal.provenance.Provenance;
import dev.twinkafka.internal.provenance.TopicLocation;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.support.BoundedCache;
import java.time.Duration;
import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicIdPartition;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jspecify.annotations.Nullable;

/**
 * Gives forwarded copies their provenance header back, after a stock consumer has read them. Until the cluster has runs, it
 * only asks now and then whether their topic exists. One thread uses it.
 */
public final class RestoredHeaders implements PartitionReader.Restorer {

    /** A broker logs each refusal. */
    private static final Duration AFTER_REFUSAL = Duration.ofMinutes(5);

    /** A topic that is made again has the same offsets, so what is known of them is soon dropped. */
    private static final Duration TRUST = Duration.ofSeconds(10);

    private static final int MAX_TOPICS = 100_000;

    private final Cluster cluster;
    private final String clientId;
    private final boolean expected;
    private final RunIndex index;

    private final RunSigns signs;
    private final BoundedCache<String, TopicInfo> topics = new BoundedCache<>(MAX_TOPICS, TRUST);
    private final BoundedCache<String, TopicLocation> places = new BoundedCache<>(MAX_TOPICS);
    private long nextLookAt = System.nanoTime();
    private @Nullable BatchLayout layout;

    /**
     * @param expected whether this application forwards batches. If not, and nothing shows a run, a look that is refused holds up nothing: a route needs no right for a feature that it does not use
     */
    public RestoredHeaders(Cluster cluster, String clientId, boolean expected) {
        this.cluster = cluster;
        this.clientId = clientId;
        this.expected = expected;
        this.index = new RunIndex(cluster, clientId);
        this.signs = new RunSigns(cluster, clientId, AFTER_REFUSAL);
    }

    /**
     * @param records of one partition, in order
     * @param readAt a {@link System#nanoTime} after they were fetched
     * @throws KafkaException if it cannot be told for now which of them are copies
     */
    @Override
    public void restore(List<ConsumerRecord<byte[], byte[]>> records, long readAt) {
        boolean announced = false;
        ConsumerRecord<byte[], byte[]> bare = null;
        for (ConsumerRecord<byte[], byte[]> record : records) {
            Provenance own = ownHeader(record);
            announced |= own != null && own.isBesideRuns();
            bare = bare == null && own == null ? record : bare;
        }
        if (announced) {
            // It is held here, since after a restart it would not pass this place again.
            signs.announced(records.get(0).topic());
            look(records.get(0), readAt);
        }
        if (bare != null && isAmongRuns(bare, readAt)) {
            restoreFromBatches(logOf(bare), records, readAt);
        }
    }

    /**
     * Whether the partition of a record with no header has forwarded copies.
     *
     * @throws KafkaException if that cannot be told for now
     */
    public boolean isAmongRuns(ConsumerRecord<byte[], byte[]> bare, long readAt) {
        return look(bare, readAt) && !index.isEmpty() && !index.in(logOf(bare)).isEmpty();
    }

    private TopicIdPartition logOf(ConsumerRecord<byte[], byte[]> record) {
        return new TopicIdPartition(describe(record.topic()).id(), record.partition(), record.topic());
    }

    /** A reader for records whose provenance matters: forwarded copies come with their header. */
    public static PartitionReader reader(Cluster cluster, String clientId, Route route) {
        return new PartitionReader(cluster, clientId, IsolationLevel.READ_COMMITTED, route.limits())
                .restoring(new RestoredHeaders(cluster, clientId, route.writesRuns()));
    }

    private TopicInfo describe(String topic) {
        return topics.get(
                topic,
                () -> cluster.readingAdmin()
                        .describe(topic)
                        .orElseThrow(
                                () -> new UnknownTopicOrPartitionException("The topic " + topic + " does not show")));
    }

    private @Nullable Provenance ownHeader(ConsumerRecord<byte[], byte[]> record) {
        Provenance provenance = Provenance.of(record);
        return provenance != null && cluster.identity().isPresent() && provenance.isCopyAt(placeOf(record.topic()))
                ? provenance
                : null;
    }

    private TopicLocation placeOf(String topic) {
        return places.get(topic, () -> TopicLocation.of(cluster, topic));
    }

    /** Returns whether the index is fresh. If not, it may not be read, and nothing shows that the record's topic has runs. */
    private boolean look(ConsumerRecord<byte[], byte[]> record, long readAt) {
        if (readAt - nextLookAt < 0 && !signs.around(record, this::describe)) {
            return false;
        }
        nextLookAt = readAt;
        try {
            index.refreshSince(readAt - RunIndex.LEASE.toNanos());
            return true;
        } catch (KafkaException e) {
            if (!AdminCalls.isRefusal(e)) {
                throw e;
            }
            if (expected || index.exists() || signs.around(record, this::describe)) {
                throw new MissingRightException("The login needs the right to read the topic "
                        + cluster.settings().runsTopic()
                        + " on the " + cluster.alias()
                        + " cluster, even where it does not exist, to tell forwarded copies in "
                        + record.topic() + " from new records.");
            }
            nextLookAt = readAt + AFTER_REFUSAL.toNanos();
            return false;
        }
    }

    private void restoreFromBatches(TopicIdPartition log, List<ConsumerRecord<byte[], byte[]>> records, long readAt) {
        BatchModule.obstacle().ifPresent(why -> {
            throw new BatchModule.UnavailableException(log.topicPartition() + " on the " + cluster.alias()
                    + " cluster holds forwarded batches, which cannot be told from new records: " + why + ".");
        });
        BatchLayout batches = layout != null && !layout.closed() ? layout : new BatchLayout(cluster, clientId, TRUST);
        layout = batches;
        for (ConsumerRecord<byte[], byte[]> record : records) {
            if (ownHeader(record) == null) {
                BatchLayout.Span span = batches.spanOf(log, record);
                ForwardedRun run = index.runOf(span.run(), readAt);
                if (run != null) {
                    run.restoreHeader(record, span.sequenceAt(record.offset()), placeOf(log.topic()));
                }
            }
        }
    }

    @Override
    public void close() {
        if (layout != null) {
            layout.close();
            layout = null;
        }
    }
}
