package dev.twinkafka.internal.autoconfigure.switchover.binder;

import static java.util.Objects.requireNonNullElse;

import dev.twinkafka.internal.autoconfigure.switchover.FollowingBeansPostProcessor;
import dev.twinkafka.internal.autoconfigure.switchover.SeekOnAssignment;
import dev.twinkafka.internal.switchover.Containers;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import org.jspecify.annotations.Nullable;
import org.springframework.cloud.stream.binder.ExtendedConsumerProperties;
import org.springframework.cloud.stream.binder.ExtendedProducerProperties;
import org.springframework.cloud.stream.binder.kafka.KafkaMessageChannelBinder;
import org.springframework.cloud.stream.binder.kafka.properties.KafkaConsumerProperties;
import org.springframework.cloud.stream.binder.kafka.properties.KafkaProducerProperties;
import org.springframework.cloud.stream.binder.kafka.provisioning.KafkaTopicProvisioner;
import org.springframework.cloud.stream.provisioning.ConsumerDestination;
import org.springframework.integration.core.MessageProducer;
import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.core.DefaultKafkaProducerFactory;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** The Kafka binder, with factories that follow the active cluster wherever they have the primary's address. */
final class FollowingBinder extends KafkaMessageChannelBinder {

    private final FollowingBindings bindings;

    /** It takes all that was set on the other, such as the application's customizers. */
    private FollowingBinder(Object like, FollowingBindings bindings) {
        super(Hook.BINDER_PROPERTIES.of(like), Hook.PROVISIONER.of(like));
        this.bindings = bindings;
        ReflectionUtils.doWithFields(
                KafkaMessageChannelBinder.class,
                field -> {
                    ReflectionUtils.makeAccessible(field);
                    field.set(this, field.get(like));
                },
                field -> !Modifier.isStatic(field.getModifiers()));
    }

    static Object inPlaceOf(Object own, FollowingBindings bindings) {
        if (own.getClass() != KafkaMessageChannelBinder.class) {
            if (bindings.follows(Hook.PROVISIONER.<KafkaTopicProvisioner>of(own).getAdminClientProperties())) {
                throw FollowingBeansPostProcessor.refusal(
                        own.getClass().getName(),
                        "it is a subclass of the Kafka binder",
                        "Use the binder's customizers instead, or unset twin-kafka.switchover.name.");
            }
            return own;
        }
        FollowingBinder binder = new FollowingBinder(own, bindings);
        Provisioning.follow(Hook.PROVISIONER, binder, bindings, Hook.DEAD_LETTER_RESOLVER.in(own) != null)
                .ifPresent(admin -> Hook.OBSERVATION_ADMIN.set(binder, admin));
        return binder;
    }

    /** A method that overrides nothing in this version would never be called. */
    static void requireOverrides() {
        for (Method method : FollowingBinder.class.getDeclaredMethods()) {
            if (Modifier.isProtected(method.getModifiers())
                    && ReflectionUtils.findMethod(
                                    KafkaMessageChannelBinder.class, method.getName(), method.getParameterTypes())
                            == null) {
                throw Hook.missing("KafkaMessageChannelBinder." + method.getName());
            }
        }
    }

    /** For outputs, dead letters and transactions. */
    @Override
    protected DefaultKafkaProducerFactory<byte[], byte[]> getProducerFactory(
            @Nullable String transactionIdPrefix,
            ExtendedProducerProperties<KafkaProducerProperties> properties,
            String beanName,
            @Nullable String destination) {
        DefaultKafkaProducerFactory<byte[], byte[]> own =
                super.getProducerFactory(transactionIdPrefix, properties, beanName, destination);
        return bindings.follows(own.getConfigurationProperties()) ? bindings.following(own, beanName) : own;
    }

    @Override
    protected ConsumerFactory<?, ?> createKafkaConsumerFactory(
            boolean anonymous,
            String group,
            ExtendedConsumerProperties<KafkaConsumerProperties> properties,
            String beanName,
            String destination) {
        ConsumerFactory<?, ?> own =
                super.createKafkaConsumerFactory(anonymous, group, properties, beanName, destination);
        if (!bindings.follows(own.getConfigurationProperties())) {
            return own;
        }
        String name = requireNonNullElse(properties.getBindingName(), destination);
        String fix = ", or unset twin-kafka.switchover.name.";
        if (anonymous) {
            throw bindings.refuse(
                    name,
                    "it has no group whose position could be moved",
                    "Set spring.cloud.stream.bindings." + name + ".group" + fix);
        }
        if (properties.getExtension().isResetOffsets()) {
            throw bindings.refuse(
                    name,
                    "with reset-offsets it would not go on at its next record on the other cluster",
                    "Remove spring.cloud.stream.kafka.bindings." + name + ".consumer.reset-offsets" + fix);
        }
        Object listener = Hook.REBALANCE_LISTENER.in(this);
        if (listener != null && SeekOnAssignment.isIn(listener)) {
            throw bindings.refuse(
                    name,
                    ClassUtils.getUserClass(listener).getName() + " " + Containers.SEEKS,
                    "Remove the seek" + fix);
        }
        return bindings.following(own, name);
    }

    @Override
    protected MessageProducer createConsumerEndpoint(
            ConsumerDestination destination,
            @Nullable String group,
            ExtendedConsumerProperties<KafkaConsumerProperties> properties) {
        MessageProducer adapter = super.createConsumerEndpoint(destination, group, properties);
        bindings.add(
                Hook.CONTAINER.of(adapter), requireNonNullElse(properties.getBindingName(), destination.getName()));
        return adapter;
    }

    @Override
    protected PolledConsumerResources createPolledConsumerResources(
            String name,
            @Nullable String group,
            ConsumerDestination destination,
            ExtendedConsumerProperties<KafkaConsumerProperties> properties) {
        if (bindings.follows(super.createKafkaConsumerFactory(
                        false, requireNonNullElse(group, name), properties, name, destination.getName())
                .getConfigurationProperties())) {
            throw bindings.refuse(
                    requireNonNullElse(properties.getBindingName(), name),
                    "it is a polled consumer, which polls outside any listener container",
                    "Make it a function, or unset twin-kafka.switchover.name.");
        }
        return super.createPolledConsumerResources(name, group, destination, properties);
    }
}
