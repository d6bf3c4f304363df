package dev.twinkafka.internal.autoconfigure.switchover;

import static java.util.Objects.requireNonNullElse;

import dev.twinkafka.internal.autoconfigure.cluster.SpringInternals;
import dev.twinkafka.internal.switchover.clients.ListenerContainer;
import java.time.Duration;
import java.util.Collection;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.listener.AbstractMessageListenerContainer;
import org.springframework.kafka.listener.ConcurrentMessageListenerContainer;
import org.springframework.kafka.listener.ContainerProperties;
import org.springframework.kafka.listener.ListenerUtils;
import org.springframework.kafka.listener.MessageListenerContainer;
import org.springframework.kafka.support.TopicPartitionOffset;

/** One of Spring Kafka's containers, for the switchover. */
record SpringContainer(MessageListenerContainer container) implements ListenerContainer {

    @Override
    public String id() {
        return String.valueOf(container.getListenerId());
    }

    @Override
    public String group() {
        return requireNonNullElse(container.getGroupId(), "");
    }

    @Override
    public Set<String> topics() {
        ContainerProperties properties = container.getContainerProperties();
        return Stream.of(
                        Stream.ofNullable(properties.getTopics()).flatMap(Stream::of),
                        Stream.ofNullable(properties.getTopicPartitions())
                                .flatMap(Stream::of)
                                .map(TopicPartitionOffset::getTopic),
                        pattern().stream()
                                .flatMap(pattern -> Stream.ofNullable(container.getAssignedPartitions()))
                                .flatMap(Collection::stream)
                                .map(TopicPartition::topic))
                .flatMap(Function.identity())
                .collect(Collectors.toSet());
    }

    @Override
    public Optional<Pattern> pattern() {
        return Optional.ofNullable(container.getContainerProperties().getTopicPattern());
    }

    @Nullable
    Object factory() {
        return container instanceof AbstractMessageListenerContainer<?, ?> known
                ? SpringInternals.consumerFactoryOf(known)
                : null;
    }

    @Override
    public boolean readsFromBeginning() {
        String key = ConsumerConfig.AUTO_OFFSET_RESET_CONFIG;
        Properties own = container.getContainerProperties().getKafkaConsumerProperties();
        Object ofFactory = factory() instanceof ConsumerFactory<?, ?> factory
                ? factory.getConfigurationProperties().get(key)
                : null;
        return Stream.of(own.get(key), own.getProperty(key), ofFactory)
                .filter(Objects::nonNull)
                .findFirst()
                .filter(value -> value.toString().strip().equals("earliest"))
                .isPresent();
    }

    @Override
    public Optional<OffsetAndMetadata> ownCommit(long offset) {
        return Optional.ofNullable(container.getContainerProperties().getOffsetAndMetadataProvider())
                .map(provider -> ListenerUtils.createOffsetAndMetadata(container, offset));
    }

    @Override
    public Optional<Duration> restartsAfter() {
        return Optional.of(Duration.ofMillis(container.getContainerProperties().getShutdownTimeout()))
                .filter(timeout -> container instanceof ConcurrentMessageListenerContainer);
    }

    @Override
    public boolean isRunning() {
        return container.isRunning();
    }

    @Override
    public void start() {
        container.start();
    }

    @Override
    public void stop() {
        container.stop(() -> {});
    }
}
