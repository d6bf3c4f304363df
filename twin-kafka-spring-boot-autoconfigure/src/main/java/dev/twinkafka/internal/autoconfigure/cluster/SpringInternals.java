package dev.twinkafka.internal.autoconfigure.cluster;

import static java.util.Objects.requireNonNull;

import dev.twinkafka.internal.environment.BootLine;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.BeansException;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.kafka.config.AbstractKafkaListenerContainerFactory;
import org.springframework.kafka.config.ContainerCustomizer;
import org.springframework.kafka.core.KafkaAdmin;
import org.springframework.kafka.core.KafkaOperations;
import org.springframework.kafka.core.RoutingKafkaTemplate;
import org.springframework.kafka.listener.AbstractMessageListenerContainer;
import org.springframework.kafka.listener.FailedRecordProcessor;
import org.springframework.kafka.listener.KafkaMessageListenerContainer;
import org.springframework.kafka.retrytopic.DestinationTopic;
import org.springframework.kafka.retrytopic.RetryTopicConfiguration;
import org.springframework.util.Assert;
import org.springframework.util.ReflectionUtils;

/**
 * All that twin-kafka reads and writes of Spring's private fields. Where one keeps a cluster's records or credentials
 * from the other, a Spring version without it fails start-up. Where it only feeds a check, the check is left out.
 */
public final class SpringInternals {

    /** The classes that declare those fields, for a native image. */
    static final List<String> OWNERS = Stream.concat(
                    Stream.of(
                                    "config.AbstractKafkaListenerContainerFactory",
                                    "core.DefaultKafkaConsumerFactory",
                                    "core.DefaultKafkaProducerFactory",
                                    "core.KafkaResourceFactory",
                                    "core.KafkaTemplate",
                                    "transaction.KafkaTransactionManager",
                                    "core.KafkaAdmin",
                                    "core.KafkaAdmin$NewTopics",
                                    "listener.AbstractMessageListenerContainer",
                                    "listener.ContainerProperties",
                                    "listener.KafkaMessageListenerContainer",
                                    "listener.KafkaMessageListenerContainer$ListenerConsumer",
                                    "listener.adapter.AbstractFilteringMessageListener",
                                    "listener.adapter.MessagingMessageListenerAdapter",
                                    "listener.DeadLetterPublishingRecoverer",
                                    "listener.FailedRecordProcessor",
                                    "listener.FailedRecordTracker",
                                    "retrytopic.DestinationTopic$Properties",
                                    "retrytopic.RetryTopicConfiguration$TopicCreation")
                            .map(name -> "org.springframework.kafka." + name),
                    Stream.of(BootLine.CURRENT.types().listenerConfigurer().getName()))
            .toList();

    private static final String[] POLL_LOOP_FIELDS = {
        "consumer",
        "polling",
        "isBatchListener",
        "isAnyManualAck",
        "autoCommit",
        "kafkaTxManager",
        "offsets",
        "offsetsInThisBatch",
        "remainingRecords",
        "failedRecords",
        "seeks"
    };

    private static final Logger LOG = LoggerFactory.getLogger(SpringInternals.class);

    private SpringInternals() {}

    /** Before Spring Kafka 4.2 a factory has no such field, and so no admin. */
    static boolean hasAdmin(AbstractKafkaListenerContainerFactory<?, ?, ?> factory) {
        return optional(factory, "kafkaAdmin") != null;
    }

    @SuppressWarnings("unchecked")
    static <K, V, C extends AbstractMessageListenerContainer<K, V>> @Nullable ContainerCustomizer<K, V, C> customizerOf(
            AbstractKafkaListenerContainerFactory<C, K, V> factory) {
        return (ContainerCustomizer<K, V, C>) required(factory, "containerCustomizer");
    }

    public static @Nullable Object consumerFactoryOf(AbstractMessageListenerContainer<?, ?> container) {
        return required(container, "consumerFactory");
    }

    @SuppressWarnings("unchecked")
    static @Nullable Predicate<NewTopic> topicFilterOf(KafkaAdmin admin) {
        return (Predicate<NewTopic>) required(admin, "createOrModifyTopic");
    }

    /** The map that it makes each client from. */
    @SuppressWarnings("unchecked")
    static Map<String, Object> settingsOf(KafkaAdmin admin) {
        return (Map<String, Object>) requireNonNull(required(admin, "configs"));
    }

    public static Stream<NewTopic> topicsIn(KafkaAdmin.NewTopics group) {
        return required(group, "newTopics") instanceof Collection<?> topics
                ? topics.stream().map(NewTopic.class::cast)
                : Stream.empty();
    }

    /** A retry topic as its configuration would create it; null if that creates none. */
    static @Nullable NewTopic retryTopic(RetryTopicConfiguration configuration, String name) {
        Object creation = configuration.forKafkaTopicAutoCreation();
        return Boolean.TRUE.equals(required(creation, "shouldCreateTopics"))
                        && required(creation, "numPartitions") instanceof Integer partitions
                        && required(creation, "replicationFactor") instanceof Short replicas
                ? new NewTopic(name, partitions, replicas)
                : null;
    }

    static void setTemplate(DestinationTopic.Properties topic, KafkaOperations<?, ?> template) {
        new DirectFieldAccessor(topic).setPropertyValue("kafkaOperations", template);
    }

    /** A collaborator that has no public getter, and need not be set. */
    public static @Nullable Object fieldOrNull(Object holder, String name) {
        return required(holder, name);
    }

    /** Changes a collaborator that has no setter, if it is set. */
    public static void replace(Object holder, String field, UnaryOperator<Object> change) {
        Object before = required(holder, field);
        Object after = before == null ? null : change.apply(before);
        if (after != before) {
            new DirectFieldAccessor(holder).setPropertyValue(field, after);
        }
    }

    /** Gives one factory all that was set on another, including what has no getter. */
    public static void copySettings(Object from, Object to, Class<?> type) {
        ReflectionUtils.doWithFields(
                type,
                field -> {
                    ReflectionUtils.makeAccessible(field);
                    field.set(to, field.get(from));
                },
                ReflectionUtils.COPYABLE_FIELDS);
    }

    static void setProperties(Object configurer, Object properties) {
        new DirectFieldAccessor(configurer).setPropertyValue("properties", properties);
    }

    /** Those on the field or method that declares a service connection. */
    static @Nullable MergedAnnotations annotationsOf(Object connectionSource) {
        return (MergedAnnotations) required(connectionSource, "annotations");
    }

    /** Reads the fields of the poll loop that a container has now. */
    public static Function<String, @Nullable Object> pollLoopOf(KafkaMessageListenerContainer<?, ?> container) {
        Object loop = requireNonNull(required(container, "listenerConsumer"));

        return name -> ReflectionUtils.getField(requireNonNull(PollLoopFields.BY_NAME.get(name)), loop);
    }

    /** @throws IllegalStateException if this version of Spring Kafka keeps its poll loop in other fields */
    public static void requirePollLoop() {
        Stream.of(POLL_LOOP_FIELDS)
                .forEach(name -> Assert.state(
                        PollLoopFields.BY_NAME.containsKey(name),
                        () -> "A switchover cannot work with this version of Spring Kafka, whose poll loop has no "
                                + name));
    }

    /** Looked up once, since one is read at every poll. */
    private static final class PollLoopFields {

        static final Map<String, Field> BY_NAME = Stream.of(KafkaMessageListenerContainer.class.getDeclaredClasses())
                .filter(type -> type.getSimpleName().equals("ListenerConsumer"))
                .flatMap(type -> Stream.of(type.getDeclaredFields()))
                .filter(field -> List.of(POLL_LOOP_FIELDS).contains(field.getName()) && field.trySetAccessible())
                .collect(Collectors.toMap(Field::getName, Function.identity()));
    }

    /** What an object's fields of some types hold, and for a routing template its factories. */
    public static Stream<Object> heldBy(Object holder, List<Class<?>> types) {
        List<Object> held = new ArrayList<>();
        ReflectionUtils.doWithFields(
                holder.getClass(),
                field -> Optional.ofNullable(field.get(holder)).ifPresent(held::add),
                field -> types.stream().anyMatch(type -> type.isAssignableFrom(field.getType()))
                        && field.trySetAccessible());
        if (holder instanceof RoutingKafkaTemplate
                && optional(holder, "factoryMatchers") instanceof Map<?, ?> factories) {
            held.addAll(factories.values());
        }
        return held.stream();
    }

    /** The templates that a container's dead letters go through, as far as that can be told before a record fails. */
    public static Stream<Object> deadLetterTemplatesOf(AbstractMessageListenerContainer<?, ?> container) {
        return Stream.of(container.getCommonErrorHandler(), optional(container, "afterRollbackProcessor"))
                .filter(FailedRecordProcessor.class::isInstance)
                .map(handler -> optional(handler, "failureTracker.recoverer.templateResolver"))
                .flatMap(resolver -> Stream.ofNullable(templateFrom(resolver)));
    }

    @SuppressWarnings("unchecked")
    private static @Nullable Object templateFrom(@Nullable Object resolver) {
        try {
            return resolver instanceof Function<?, ?> function
                    ? ((Function<Object, ?>) function).apply(new ProducerRecord<>("", new byte[0]))
                    : null;
        } catch (RuntimeException picksByTheRecord) {
            return null;
        }
    }

    /** One that is always set. */
    public static Object field(Object target, String name) {
        return requireNonNull(required(target, name));
    }

    private static @Nullable Object required(Object target, String field) {
        return new DirectFieldAccessor(target).getPropertyValue(field);
    }

    public static @Nullable Object optional(Object target, String path) {
        try {
            return required(target, path);
        } catch (BeansException e) {
            LOG.debug("{} has no {}, so a check is left out", target.getClass().getName(), path);
            return null;
        }
    }
}
