package dev.twinkafka.internal.topic;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.admin.LogPosition;
import dev.twinkafka.internal.cluster.admin.TopicInfo;
import dev.twinkafka.internal.provenance.ForwardedRun;
import dev.twinkafka.internal.provenance.Provenance;
import dev.twinkafka.internal.provenance.TopicLocation;
import dev.twinkafka.internal.support.BoundedCache;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicIdPartition;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.jspecify.annotations.Nullable;

/**
 * Gives forwarded copies their provenance header back, after a stock consumer has read them. It connects to nothing until
 * the cluster has runs. One thread uses it.
 */
public final class RestoredHeaders implements AutoCloseable {
    private static final Duration LOOK = Duration.ofSeconds(15);

    /** A broker logs each refusal. */
    private static final Duration LOOK_AFTER_REFUSAL = Duration.ofMinutes(5);

    /** A topic that is made again has the same offsets, so what is known of them is soon dropped. */
    private static final Duration TRUST = Duration.ofSeconds(10);

    private static final int BACKLOG_RECORDS = 200;
    private static final int MAX_REMEMBERED = 100_000;

    /** Every run with a batch below this end is in the index. */
    private record Covered(LogPosition end) {
        boolean includes(ConsumerRecord<byte[], byte[]> record) {
            Integer epoch = end.leaderEpoch();
            return record.offset() < end.offset()
                    && epoch != null
                    && record.leaderEpoch().orElse(Integer.MAX_VALUE) <= epoch;
        }
    }

    private final Cluster cluster;
    private final String clientId;
    private final boolean expected;
    private final RunIndex index;
    private final BoundedCache<TopicPartition, Covered> covered = new BoundedCache<>(MAX_REMEMBERED, TRUST);
    private final BoundedCache<String, Optional<TopicInfo>> topics = new BoundedCache<>(MAX_REMEMBERED, TRUST);
    private final BoundedCache<String, TopicLocation> places = new BoundedCache<>(MAX_REMEMBERED);
    private long nextLookAt = System.nanoTime();
    private @Nullable BatchLayout layout;

    /**
     * @param expected whether this application forwards batches, so that no first run may go unnoticed. Otherwise it only
     *     looks for runs now and then, and a login that may not read them finds none
     */
    public RestoredHeaders(Cluster cluster, String clientId, boolean expected) {
        this.cluster = cluster;
        this.clientId = clientId;
        this.expected = expected;
        this.index = new RunIndex(cluster, clientId);
    }

    /**
     * @param records of one partition, in order
     * @param readAt a {@link System#nanoTime} after they were fetched
     * @throws KafkaException if it cannot be told for now which of them are copies
     */
    public void restore(List<ConsumerRecord<byte[], byte[]>> records, long readAt) {
        if (records.isEmpty() || (!expected && index.isEmpty() && readAt - nextLookAt < 0)) {
            return;
        }
        ConsumerRecord<byte[], byte[]> last = records.get(records.size() - 1);
        if (records.stream().allMatch(this::hasOwnHeader)) {
            return;
        }
        TopicPartition partition = new TopicPartition(last.topic(), last.partition());
        if (expected) {
            cover(partition, last, records.size() >= BACKLOG_RECORDS, readAt);
        } else if (readAt - nextLookAt >= 0) {
            look(readAt);
        }
        TopicIdPartition log = index.isEmpty()
                ? null
                : topics.get(last.topic(), () -> cluster.readingAdmin().describe(last.topic()))
                        .map(topic -> new TopicIdPartition(topic.id(), partition))
                        .orElse(null);
        if (log != null && !index.in(log).isEmpty()) {
            if (!expected) {
                cover(partition, last, records.size() >= BACKLOG_RECORDS, readAt);
            }
            restoreFromBatches(log, records);
        }
    }

    private boolean hasOwnHeader(ConsumerRecord<byte[], byte[]> record) {
        Provenance provenance = Provenance.of(record);
        return provenance != null && cluster.identity().isPresent() && provenance.isCopyAt(placeOf(record.topic()));
    }

    private TopicLocation placeOf(String topic) {
        return places.get(
                topic,
                () -> TopicLocation.of(
                        cluster.identity()
                                .orElseThrow(() ->
                                        new KafkaException("The " + cluster.alias() + " cluster has not told its id")),
                        topic));
    }

    private void look(long readAt) {
        try {
            index.refreshSince(readAt);
            nextLookAt = readAt + LOOK.toNanos();
        } catch (TopicAuthorizationException e) {
            nextLookAt = readAt + LOOK_AFTER_REFUSAL.toNanos();
        }
    }

    /** In a backlog, one look serves for all records up to the partition's end. */
    private void cover(TopicPartition partition, ConsumerRecord<byte[], byte[]> last, boolean backlog, long readAt) {
        Covered known = covered.getIfPresent(partition);
        if (known != null && known.includes(last)) {
            return;
        }
        LogPosition end =
                backlog ? cluster.readingAdmin().ends(List.of(partition)).get(partition) : null;
        try {
            index.refreshSince(backlog ? System.nanoTime() : readAt);
        } catch (TopicAuthorizationException e) {
            throw new KafkaException("copy: batches needs the right to read the topic " + ForwardedRun.TOPIC
                    + " on the " + cluster.alias()
                    + " cluster, even where it does not exist, to tell copies from new records");
        }
        if (end != null) {
            covered.put(partition, new Covered(end));
        }
    }

    private void restoreFromBatches(TopicIdPartition log, List<ConsumerRecord<byte[], byte[]>> records) {
        BatchModule.obstacle().ifPresent(why -> {
            throw new BatchModule.UnavailableException(log.topicPartition() + " on the " + cluster.alias()
                    + " cluster holds forwarded batches, which cannot be told from new records: " + why + ".");
        });
        BatchLayout batches = layout != null && !layout.closed() ? layout : new BatchLayout(cluster, clientId, TRUST);
        layout = batches;
        for (ConsumerRecord<byte[], byte[]> record : records) {
            if (!hasOwnHeader(record)) {
                BatchLayout.Span span = batches.spanOf(log, record);
                ForwardedRun run = index.find(span.run());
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
