package dev.twinkafka.bridge;

import dev.twinkafka.Internal;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.clients.consumer.ConsumerInterceptor;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.ClusterResource;
import org.apache.kafka.common.ClusterResourceListener;
import org.apache.kafka.common.TopicPartition;

/**
 * Counts a consumer's metadata updates. Records do not say which incarnation of a topic they are from,
 * but a consumer cannot pass from one to the next without such an update. Kafka builds it by name.
 */
@Internal
public final class MetadataCounter implements ConsumerInterceptor<byte[], byte[]>, ClusterResourceListener {

    static final String COUNTER = "twin.metadata.counter";

    private AtomicLong updates = new AtomicLong();

    @Override
    public void configure(Map<String, ?> settings) {
        if (settings.get(COUNTER) instanceof AtomicLong counter) {
            updates = counter;
        }
    }

    @Override
    public void onUpdate(ClusterResource cluster) {
        updates.incrementAndGet();
    }

    @Override
    public ConsumerRecords<byte[], byte[]> onConsume(ConsumerRecords<byte[], byte[]> records) {
        return records;
    }

    @Override
    public void onCommit(Map<TopicPartition, OffsetAndMetadata> offsets) {}

    @Override
    public void close() {}
}
