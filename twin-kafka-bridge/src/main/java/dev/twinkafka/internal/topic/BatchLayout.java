package dev.twinkafka.internal.topic;

import dev.twinkafka.internal.batches.Batch;
import dev.twinkafka.internal.batches.BatchReader;
import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.admin.AdminCalls;
import dev.twinkafka.internal.provenance.ForwardedRun;
import dev.twinkafka.internal.support.BoundedCache;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicIdPartition;
import org.jspecify.annotations.Nullable;

/** Says which producer wrote a record, which a stock consumer does not. It fetches the batches again, and opens none. */
final class BatchLayout implements AutoCloseable {
    private static final BatchReader.Limits LIMITS = new BatchReader.Limits(2 << 20, 2 << 20, 100);
    private static final int MAX_SPANS = 100_000;
    private static final int TRIES = 3;

    /** What one batch's header says. */
    record Span(long baseOffset, ForwardedRun.Key run, int baseSequence, Optional<Integer> leaderEpoch) {
        long sequenceAt(long offset) {
            return baseSequence + offset - baseOffset;
        }
    }

    private final Cluster cluster;
    private final BatchReader reader;
    private final Map<TopicIdPartition, Node> leaders = new HashMap<>();

    /** The latest fetch of each partition, by the offset after each batch. */
    private final BoundedCache<TopicIdPartition, NavigableMap<Long, Span>> spans;

    BatchLayout(Cluster cluster, String clientId, Duration trust) {
        this.cluster = cluster;
        this.reader = new BatchReader(cluster.consumerSettings(), clientId, IsolationLevel.READ_UNCOMMITTED);
        this.spans = new BoundedCache<>(MAX_SPANS, trust, (partition, known) -> known.size());
    }

    /** @throws KafkaException if the leader does not answer, or no longer has the record */
    Span spanOf(TopicIdPartition partition, ConsumerRecord<byte[], byte[]> record) {
        KafkaException failure = null;
        for (int tries = 0; ; tries++) {
            NavigableMap<Long, Span> known = spans.getIfPresent(partition);
            Map.Entry<Long, Span> next = known == null ? null : known.higherEntry(record.offset());
            if (next != null
                    && next.getValue().baseOffset() <= record.offset()
                    && next.getValue().leaderEpoch().equals(record.leaderEpoch())) {
                return next.getValue();
            }
            if (tries == TRIES) {
                throw failure != null
                        ? failure
                        : new KafkaException(partition.topicPartition() + " changed at offset " + record.offset()
                                + " while it was read");
            }
            failure = fetch(new BatchReader.Position(partition, record.offset(), Optional.empty()));
        }
    }

    private @Nullable KafkaException fetch(BatchReader.Position position) {
        TopicIdPartition partition = position.partition();
        if (!leaders.containsKey(partition)) {
            leaders.putAll(cluster.readingAdmin().leaders(List.of(partition.topic())));
        }
        Node leader = leaders.get(partition);
        if (leader == null) {
            return new KafkaException(partition.topicPartition() + " has no leader");
        }
        BatchReader.Fetched fetched = AdminCalls.get(reader.fetch(leader, List.of(position), LIMITS))
                .getOrDefault(position, new BatchReader.Fetched(List.of(), -1, null));
        NavigableMap<Long, Span> found = new TreeMap<>();
        for (Batch batch : fetched.batches()) {
            found.put(
                    batch.nextOffset(),
                    new Span(
                            batch.baseOffset(),
                            new ForwardedRun.Key(
                                    partition.topicId(),
                                    partition.partition(),
                                    batch.writer().id(),
                                    batch.writer().epoch()),
                            batch.baseSequence(),
                            batch.leaderEpoch()));
        }
        spans.put(partition, found);
        fetched.batches().stream().findFirst().ifPresent(batch -> reader.recycle(batch.memory()));
        if (fetched.error() != null) {
            leaders.remove(partition);
        }
        return fetched.error();
    }

    boolean closed() {
        return reader.closed();
    }

    @Override
    public void close() {
        reader.close();
    }
}
