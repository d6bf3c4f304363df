package dev.twinkafka.internal.autoconfigure.switchover;

import static java.util.Objects.requireNonNull;

import dev.twinkafka.internal.autoconfigure.cluster.SpringInternals;
import dev.twinkafka.internal.switchover.clients.FollowingConsumer;
import dev.twinkafka.internal.switchover.clients.ListenerContainer;
import dev.twinkafka.internal.switchover.clients.ListenerLoop;
import java.util.Collection;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.springframework.kafka.listener.KafkaMessageListenerContainer;
import org.springframework.kafka.listener.MessageListenerContainer;

/** One running container's poll loop, as Spring Kafka keeps it. */
final class ContainerLoop implements ListenerLoop {

    private final MessageListenerContainer container;

    private final KafkaMessageListenerContainer<?, ?> child;

    private final Function<String, @Nullable Object> fields;

    private final AtomicBoolean polling;

    /** Null unless acknowledgements may come out of order, as they do for a listener that returns a future. */
    private final @Nullable Map<?, ?> outstanding;

    private final boolean oneAtATime;

    private final boolean byHand;

    private ContainerLoop(MessageListenerContainer container, KafkaMessageListenerContainer<?, ?> child) {
        this.container = container;
        this.child = child;
        this.fields = SpringInternals.pollLoopOf(child);
        this.polling = (AtomicBoolean) requireNonNull(fields.apply("polling"));
        this.outstanding = (Map<?, ?>) fields.apply("offsetsInThisBatch");
        this.oneAtATime = !is("isBatchListener") && outstanding == null;
        this.byHand = is("isAnyManualAck") && outstanding == null && fields.apply("kafkaTxManager") == null;
    }

    /** @param container the child's parent, or the child itself */
    static void bind(MessageListenerContainer container, KafkaMessageListenerContainer<?, ?> child) {
        ContainerLoop loop = new ContainerLoop(container, child);
        FollowingConsumer.bind(requireNonNull(loop.fields.apply("consumer")), loop);
    }

    private boolean is(String field) {
        return Boolean.TRUE.equals(fields.apply(field));
    }

    @Override
    public ListenerContainer container() {
        return new SpringContainer(container);
    }

    @Override
    public boolean isRunning() {
        return child.isRunning();
    }

    @Override
    public boolean isInExpectedState() {
        return child.isInExpectedState();
    }

    @Override
    public boolean isPolling() {
        return polling.get();
    }

    @Override
    public boolean takesOneAtATime() {
        return oneAtATime;
    }

    @Override
    public boolean acknowledgesByHand() {
        return byHand;
    }

    @Override
    public boolean hasAcknowledged() {
        return fields.apply("offsets") instanceof Map<?, ?> offsets && !offsets.isEmpty();
    }

    @Override
    public boolean commitsAutomatically() {
        return is("autoCommit");
    }

    @Override
    public boolean awaitsOtherThreads() {
        return (outstanding != null && !outstanding.isEmpty())
                || Stream.of("failedRecords", "seeks")
                        .anyMatch(name -> fields.apply(name) instanceof Collection<?> queue && !queue.isEmpty());
    }

    @Override
    public Map<TopicPartition, Long> keptBack() {
        return fields.apply("remainingRecords") instanceof ConsumerRecords<?, ?> records
                ? records.partitions().stream()
                        .filter(partition -> !records.records(partition).isEmpty())
                        .collect(Collectors.toMap(
                                Function.identity(),
                                partition -> records.records(partition).get(0).offset()))
                : Map.of();
    }
}
