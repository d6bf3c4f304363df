package dev.twinkafka.internal.autoconfigure.switchover.streams;

import static java.util.Objects.requireNonNull;

import dev.twinkafka.internal.switchover.clients.TiedClients;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerInterceptor;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/**
 * Keeps from a Kafka Streams application what its group has had on the cluster that it left. It is an interceptor, since
 * under {@code group.protocol=streams} nothing else reaches the main consumer.
 */
public final class SkippingInterceptor implements ConsumerInterceptor<Object, Object> {

    /** The setting that holds its {@link TiedClients}. */
    static final String CLIENTS = "twin-kafka.tied-clients";

    private UnaryOperator<ConsumerRecords<Object, Object>> filter = UnaryOperator.identity();
    private Runnable onCommit = () -> {};

    @Override
    public void configure(Map<String, ?> settings) {
        TiedClients tied = (TiedClients) requireNonNull(settings.get(CLIENTS));
        onCommit = tied::committed;
        filter = tied.filterFor(String.valueOf(settings.get(ConsumerConfig.GROUP_ID_CONFIG)));
    }

    @Override
    public ConsumerRecords<Object, Object> onConsume(ConsumerRecords<Object, Object> records) {
        return filter.apply(records);
    }

    @Override
    public void onCommit(Map<TopicPartition, OffsetAndMetadata> offsets) {
        onCommit.run();
    }

    @Override
    public void close() {
        // It holds nothing.
    }
}
