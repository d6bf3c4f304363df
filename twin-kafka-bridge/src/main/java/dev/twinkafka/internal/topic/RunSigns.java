package dev.twinkafka.internal.topic;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.admin.AdminCalls;
import dev.twinkafka.internal.cluster.admin.Answers;
import dev.twinkafka.internal.cluster.admin.TopicInfo;
import dev.twinkafka.internal.provenance.ForwardedRun;
import dev.twinkafka.internal.support.BoundedCache;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import org.apache.kafka.clients.admin.ProducerState;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicIdPartition;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;

/**
 * Finds forwarded copies with no right but to read their own topic. A reader that passes the beginning of a partition's
 * runs meets a copy that announces them. One that begins later finds their producer epoch. One thread uses it.
 */
final class RunSigns {

    private static final int MAX_KEPT = 100_000;

    /** A broker forgets a producer whose last record is older than producer.id.expiration.ms, which is a day by default. */
    private static final Duration SURELY_REMEMBERED = Duration.ofHours(1);

    private final Cluster cluster;

    private final String clientId;

    private final BoundedCache<String, Boolean> withRuns = new BoundedCache<>(MAX_KEPT);

    private final BoundedCache<TopicPartition, Boolean> asked;

    private final BoundedCache<TopicPartition, Boolean> entered = new BoundedCache<>(MAX_KEPT);

    /** @param interval how often to ask for a partition's producers */
    RunSigns(Cluster cluster, String clientId, Duration interval) {
        this.cluster = cluster;
        this.clientId = clientId;
        this.asked = new BoundedCache<>(MAX_KEPT, interval);
    }

    void announced(String topic) {
        withRuns.put(topic, true);
    }

    /**
     * Whether the record's topic is known to have runs.
     *
     * @throws org.apache.kafka.common.KafkaException if the cluster does not answer
     */
    boolean around(ConsumerRecord<byte[], byte[]> record, Function<String, TopicInfo> topics) {
        String name = record.topic();
        TopicPartition partition = new TopicPartition(name, record.partition());
        if (withRuns.getIfPresent(name) == null && asked.getIfPresent(partition) == null) {
            askForProducers(topics.apply(name), partition);
        }
        if (withRuns.getIfPresent(name) == null && entered.getIfPresent(partition) == null) {
            if (isInForgottenRun(topics.apply(name), record)) {
                announced(name);
            }
            entered.put(partition, true);
        }
        return withRuns.getIfPresent(name) != null;
    }

    /** For the whole topic at once. A service that refuses the request leaves only the other signs. */
    private void askForProducers(TopicInfo topic, TopicPartition wanted) {
        List<TopicPartition> partitions = topic.partitions(List.of());
        Answers<TopicPartition, List<ProducerState>> producers =
                cluster.readingAdmin().producers().of(partitions);
        // The end of a transaction may have that epoch too.
        if (producers.found().values().stream()
                .flatMap(List::stream)
                .anyMatch(producer -> producer.producerEpoch() == ForwardedRun.EPOCH
                        && producer.coordinatorEpoch().isEmpty())) {
            announced(topic.name());
        }
        producers.failed().values().removeIf(AdminCalls::isRefusal);
        partitions.stream()
                .filter(partition -> !producers.failed().containsKey(partition))
                .forEach(partition -> asked.put(partition, true));
        if (producers.failed().containsKey(wanted)) {
            throw producers.failed().get(wanted);
        }
    }

    private boolean isInForgottenRun(TopicInfo topic, ConsumerRecord<byte[], byte[]> record) {
        if (System.currentTimeMillis() - record.timestamp() < SURELY_REMEMBERED.toMillis()
                || topic.id().equals(Uuid.ZERO_UUID)
                || BatchModule.obstacle().isPresent()) {
            return false;
        }
        try (BatchLayout layout = new BatchLayout(cluster, clientId, SURELY_REMEMBERED)) {
            return layout.spanOf(new TopicIdPartition(topic.id(), record.partition(), topic.name()), record)
                            .run()
                            .epoch()
                    == ForwardedRun.EPOCH;
        }
    }
}
