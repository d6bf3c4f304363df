package dev.twinkafka.internal.autoconfigure.cluster;

import dev.twinkafka.internal.cluster.settings.Addresses;
import dev.twinkafka.internal.cluster.settings.ClusterName;
import dev.twinkafka.internal.config.InvalidSettingException;
import dev.twinkafka.internal.schema.Schemas;
import dev.twinkafka.internal.switchover.Follower;
import dev.twinkafka.internal.switchover.SwitchoverSettings;
import dev.twinkafka.internal.switchover.clients.FollowingClients;
import dev.twinkafka.internal.switchover.clients.FollowingConsumerFactory;
import dev.twinkafka.internal.switchover.clients.FollowingProducerFactory;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationEvent;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.SmartLifecycle;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.context.event.SmartApplicationListener;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.event.ConsumerStartingEvent;
import org.springframework.kafka.listener.AbstractMessageListenerContainer;
import org.springframework.kafka.listener.ContainerProperties;
import org.springframework.kafka.listener.MessageListenerContainer;
import org.springframework.util.ClassUtils;

/** Refuses what cannot follow a move, and learns the active cluster before any listener starts. */
public final class SwitchoverStartup implements SmartLifecycle, SmartApplicationListener {

    private static final Map<String, String> UNABLE = Map.of(
            "org.springframework.kafka.config.StreamsBuilderFactoryBean",
            "Kafka Streams keeps state that is tied to one cluster's offsets",
            "org.apache.kafka.streams.KafkaStreams",
            "Kafka Streams keeps state that is tied to one cluster's offsets",
            "org.springframework.kafka.core.ShareConsumerFactory",
            "a share group has no offsets that could be synced",
            "org.springframework.kafka.requestreply.ReplyingKafkaTemplate",
            "its requests would time out while listeners are stopped",
            "org.apache.kafka.clients.producer.Producer",
            "a plain Kafka client stays with the cluster that it was made for",
            "org.apache.kafka.clients.consumer.Consumer",
            "a plain Kafka client stays with the cluster that it was made for");

    private final ConfigurableApplicationContext context;
    private final FollowingBeansPostProcessor factories;
    private final Follower follower;
    private final FollowingContainers containers;
    private final Runnable watch;
    private final boolean autoStartup;
    private volatile boolean running;

    /** @param watch starts the background jobs */
    public SwitchoverStartup(
            ConfigurableApplicationContext context,
            FollowingBeansPostProcessor factories,
            Follower follower,
            FollowingContainers containers,
            Runnable watch,
            boolean autoStartup) {
        this.context = context;
        this.factories = factories;
        this.follower = follower;
        this.containers = containers;
        this.watch = watch;
        this.autoStartup = autoStartup;
    }

    @Override
    public void start() {
        ClusterBeans beans = new ClusterBeans(context.getBeanFactory());
        UNABLE.forEach((type, why) -> {
            if (isLoadable(type)) {
                beans.names(ClusterName.PRIMARY, ClassUtils.resolveClassName(type, context.getClassLoader())).stream()
                        .findFirst()
                        .ifPresent(name -> {
                            throw FollowingBeansPostProcessor.refusal(name.replace("&", ""), why);
                        });
            }
        });
        containers.find();
        containers.get().forEach(this::check);
        containers.get().forEach(SwitchoverStartup::stopAfterCurrentRecord);
        SwitchoverSettings settings = follower.settings();
        if (context.getBean(Schemas.class)
                .registriesDiffer(ClusterName.PRIMARY, settings.standby().clusterName())) {
            factories.factories().keySet().forEach(SwitchoverStartup::refuseSharedSerializers);
        }
        List<String> primary = List.of(settings.primary().bootstrapServers().split(","));
        factories.factories().forEach((factory, name) -> {
            if (Collections.disjoint(ClusterBeans.addressOf(factory), primary)) {
                throw FollowingBeansPostProcessor.elsewhere(name, ClusterBeans.addressOf(factory));
            }
        });
        follower.running(true);
        follower.start();
        if (!containers.get().isEmpty()) {
            follower.clients().gate().awaitListening();
        }
        watch.run();
        running = true;
    }

    private boolean isLoadable(String type) {
        return ClassUtils.isPresent(type, context.getClassLoader())
                && (!type.contains("Streams")
                        || ClassUtils.isPresent("org.apache.kafka.streams.KafkaStreams", context.getClassLoader()));
    }

    private void check(MessageListenerContainer container) {
        String name = String.valueOf(container.getListenerId());
        ContainerProperties properties = container.getContainerProperties();
        if (container.getGroupId() == null) {
            throw FollowingBeansPostProcessor.refusal(name, "it has no group whose position could be moved");
        }
        if (Stream.ofNullable(properties.getTopicPartitions())
                .flatMap(Stream::of)
                .anyMatch(partition -> partition.getOffset() != null || partition.getPosition() != null)) {
            throw FollowingBeansPostProcessor.refusal(
                    name, "it begins at an initial offset, which it would seek to again on the other cluster");
        }
        if (properties.isMissingTopicsFatal()) {
            throw FollowingBeansPostProcessor.refusal(
                    name,
                    "with missing-topics-fatal it asks the primary for its topics, and would not start while that is dead");
        }
        if (properties.getKafkaConsumerProperties().containsKey(Addresses.KEY)) {
            throw FollowingBeansPostProcessor.refusal(name, "it sets bootstrap.servers for itself");
        }
        SpringInternals.deadLetterTemplatesOf((AbstractMessageListenerContainer<?, ?>) container)
                .filter(KafkaTemplate.class::isInstance)
                .forEach(template -> factories.follow(template, name));
    }

    /** A slow listener would otherwise finish its whole poll, and outlast the move's timeout. Kafka's auto-commit would commit all of it. */
    private static void stopAfterCurrentRecord(MessageListenerContainer container) {
        ContainerProperties properties = container.getContainerProperties();
        String key = ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG;
        Properties own = properties.getKafkaConsumerProperties();
        Object ofFactory = SpringInternals.consumerFactoryOf((AbstractMessageListenerContainer<?, ?>) container)
                        instanceof FollowingConsumerFactory factory
                ? factory.getConfigurationProperties().get(key)
                : null;
        if (Stream.of(own.get(key), own.getProperty(key), ofFactory)
                .noneMatch(value -> Boolean.parseBoolean(String.valueOf(value).strip()))) {
            properties.setStopImmediate(true);
        }
    }

    private static void refuseSharedSerializers(Object factory) {
        List<Supplier<@Nullable Object>> serializers =
                factory instanceof FollowingProducerFactory producers
                        ? Stream.of(producers.getKeySerializerSupplier(), producers.getValueSerializerSupplier())
                                .filter(Objects::nonNull)
                                .<Supplier<@Nullable Object>>map(each -> each::get)
                                .toList()
                        : List.of(((FollowingConsumerFactory) factory)::getKeyDeserializer, ((FollowingConsumerFactory)
                                factory)::getValueDeserializer);
        for (Supplier<@Nullable Object> supplier : serializers) {
            Object serializer = supplier.get();
            if (serializer != null && FollowingClients.mayUseRegistry(serializer) && serializer == supplier.get()) {
                throw new InvalidSettingException(
                        "twin-kafka.switchover.name is set, but a factory has one instance of "
                                + serializer.getClass().getName()
                                + ", which would take one registry's schema ids to the other cluster.",
                        "Name its class in the factory's settings, or give the factory a supplier that makes a new one each time.");
            }
        }
    }

    @Override
    public boolean supportsEventType(Class<? extends ApplicationEvent> type) {
        return type == ContextClosedEvent.class || type == ConsumerStartingEvent.class;
    }

    @Override
    public void onApplicationEvent(ApplicationEvent event) {
        if (event instanceof ConsumerStartingEvent starting) {
            containers.add(starting.getContainer(Object.class));
        } else if (event.getSource() == context) {
            follower.running(false);
        }
    }

    @Override
    public void stop() {
        follower.running(false);
        running = false;
    }

    @Override
    public boolean isRunning() {
        return running;
    }

    @Override
    public boolean isAutoStartup() {
        return autoStartup;
    }

    @Override
    public int getPhase() {
        return Integer.MIN_VALUE + 1;
    }
}
