package dev.twinkafka.internal.autoconfigure.switchover.binder;

import static java.util.Objects.requireNonNull;

import dev.twinkafka.internal.config.InvalidSettingException;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * The members that the binders keep to themselves and that a switchover needs. Their classes are named as text, since an
 * application may have either binder, and health or not.
 */
enum Hook {
    CONFIGURATIONS(Part.CORE, "cloud.stream.binder.BinderType", "configurationClasses"),
    LATE_BINDING(Part.CORE, "cloud.stream.binding.BindingService$LateBinding", "delegate"),
    ADMIN_SETTINGS(Part.CORE, "cloud.stream.binder.kafka.provisioning.KafkaTopicProvisioner", "adminClientProperties"),
    BINDER_PROPERTIES(Part.KAFKA, "cloud.stream.binder.kafka.KafkaMessageChannelBinder", "configurationProperties"),
    PROVISIONER(Part.KAFKA, "cloud.stream.binder.kafka.KafkaMessageChannelBinder", "provisioningProvider"),
    OBSERVATION_ADMIN(Part.KAFKA, "cloud.stream.binder.kafka.KafkaMessageChannelBinder", "kafkaAdmin"),
    REBALANCE_LISTENER(Part.KAFKA, "cloud.stream.binder.kafka.KafkaMessageChannelBinder", "rebalanceListener"),
    DEAD_LETTER_RESOLVER(Part.KAFKA, "cloud.stream.binder.kafka.KafkaMessageChannelBinder", "dlqDestinationResolver"),
    CONTAINER(Part.KAFKA, "integration.kafka.inbound.KafkaMessageDrivenChannelAdapter", "messageListenerContainer"),
    LAG_CONSUMERS(Part.KAFKA, "cloud.stream.binder.kafka.KafkaBinderMetrics", "defaultConsumerFactory"),
    MAKE_LAG_CONSUMERS(Part.KAFKA, "cloud.stream.binder.kafka.KafkaBinderMetrics", "createConsumerFactory"),
    HEALTH_CONSUMERS(
            Part.CORE, "cloud.stream.binder.kafka.common.AbstractKafkaBinderHealthIndicator", "consumerFactory"),
    STREAM_PROVISIONER(Part.STREAMS, "cloud.stream.binder.kafka.streams.KStreamBinder", "kafkaTopicProvisioner"),
    TABLE_PROVISIONER(Part.STREAMS, "cloud.stream.binder.kafka.streams.KTableBinder", "kafkaTopicProvisioner"),
    GLOBAL_TABLE_PROVISIONER(
            Part.STREAMS, "cloud.stream.binder.kafka.streams.GlobalKTableBinder", "kafkaTopicProvisioner"),
    DEAD_LETTER_RECOVERERS(Part.STREAMS, "cloud.stream.binder.kafka.streams.SendToDlqAndContinue", "dlqDispatchers"),
    REGISTER_STREAMS(Part.STREAMS, "cloud.stream.binder.kafka.streams.KafkaStreamsRegistry", "registerKafkaStreams"),
    UNREGISTER_STREAMS(
            Part.STREAMS, "cloud.stream.binder.kafka.streams.KafkaStreamsRegistry", "unregisterKafkaStreams"),
    HEALTH_ADMIN(Part.STREAMS, "cloud.stream.binder.kafka.streams.KafkaStreamsBinderHealthIndicator", "adminClient"),
    HEALTH_ADMIN_SETTINGS(
            Part.STREAMS,
            "cloud.stream.binder.kafka.streams.KafkaStreamsBinderHealthIndicator",
            "adminClientProperties");

    /** An application has a part if it has the class that configures it. */
    private enum Part {
        CORE("binder/BinderType"),
        KAFKA("binder/kafka/config/KafkaBinderConfiguration"),
        STREAMS("binder/kafka/streams/KStreamBinderConfiguration");

        private final boolean present;

        Part(String type) {
            this.present = hasClass("org/springframework/cloud/stream/" + type);
        }
    }

    private final Part part;
    private final String owner;
    private final String member;

    Hook(Part part, String owner, String member) {
        this.part = part;
        this.owner = "org.springframework." + owner;
        this.member = member;
    }

    /** A binder may be made long after start-up, so what it would lack is found out now. */
    static void requireAll() {
        for (Hook hook : values()) {
            // One that is there and cannot be loaded is a health indicator without Boot's health.
            boolean found =
                    hook.isPresent() ? hook.field().isPresent() || hook.method().isPresent() : hasClass(hook.owner);
            if (hook.part.present && !found) {
                throw hook.missing();
            }
        }
    }

    private static boolean hasClass(String name) {
        return Hook.class.getResource("/" + name.replace('.', '/') + ".class") != null;
    }

    static InvalidSettingException missing(String member) {
        return new InvalidSettingException(
                "twin-kafka.switchover.name is set, but this version of Spring Cloud Stream cannot follow a move, since it has no "
                        + member + ".",
                "Use Spring Cloud Stream 5.1, or 4.3 on Spring Boot 3.5, or unset twin-kafka.switchover.name.");
    }

    private InvalidSettingException missing() {
        return missing(ClassUtils.getShortName(owner) + "." + member);
    }

    boolean isPresent() {
        return ClassUtils.isPresent(owner, Hook.class.getClassLoader());
    }

    boolean isIn(Object bean) {
        return Stream.<Class<?>>iterate(bean.getClass(), Objects::nonNull, Class::getSuperclass)
                .anyMatch(type -> type.getName().equals(owner));
    }

    @Nullable
    Object in(Object bean) {
        return ReflectionUtils.getField(field().orElseThrow(this::missing), bean);
    }

    /** One that is always set. */
    @SuppressWarnings("unchecked")
    <T> T of(Object bean) {
        return (T) requireNonNull(in(bean));
    }

    void set(Object bean, Object value) {
        ReflectionUtils.setField(field().orElseThrow(this::missing), bean, value);
    }

    void call(Object bean, Object... arguments) {
        ReflectionUtils.invokeMethod(method().orElseThrow(this::missing), bean, arguments);
    }

    private Class<?> type() {
        return ClassUtils.resolveClassName(owner, Hook.class.getClassLoader());
    }

    private Optional<Field> field() {
        return Optional.ofNullable(ReflectionUtils.findField(type(), member)).filter(Field::trySetAccessible);
    }

    private Optional<Method> method() {
        return Stream.of(type().getDeclaredMethods())
                .filter(method -> method.getName().equals(member) && method.trySetAccessible())
                .findFirst();
    }
}
