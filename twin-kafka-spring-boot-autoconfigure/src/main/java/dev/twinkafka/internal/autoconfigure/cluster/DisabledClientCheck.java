package dev.twinkafka.internal.autoconfigure.cluster;

import dev.twinkafka.internal.cluster.ClusterConsumerFactory;
import dev.twinkafka.internal.cluster.ClusterProducerFactory;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.context.SmartLifecycle;
import org.springframework.kafka.config.KafkaListenerEndpointRegistry;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.listener.AbstractMessageListenerContainer;
import org.springframework.kafka.listener.MessageListenerContainer;

/** Fails start-up for a listener that needs a client that is switched off, which it might otherwise find out hours later. */
public final class DisabledClientCheck implements SmartLifecycle {

    private final ListableBeanFactory beans;

    private volatile boolean checked;

    public DisabledClientCheck(ListableBeanFactory beans) {
        this.beans = beans;
    }

    static void requireProducer(@Nullable Object template, String need) {
        if (template instanceof KafkaTemplate<?, ?> known
                && known.getProducerFactory() instanceof ClusterProducerFactory factory) {
            factory.requireEnabled(need);
        }
    }

    /** By now every listener has its container, and none has started. */
    @Override
    public void start() {
        Stream.concat(
                        beans.getBeansOfType(KafkaListenerEndpointRegistry.class, false, false).values().stream()
                                .flatMap(registry -> registry.getListenerContainers().stream()),
                        beans.getBeansOfType(MessageListenerContainer.class, false, false).values().stream())
                .forEach(DisabledClientCheck::check);
        checked = true;
    }

    private static void check(MessageListenerContainer container) {
        if (container instanceof AbstractMessageListenerContainer<?, ?> known) {
            String listener = "listener '" + known.getListenerId() + "'";
            if (SpringInternals.consumerFactoryOf(known) instanceof ClusterConsumerFactory factory) {
                factory.requireEnabled("The " + listener);
            }
            SpringInternals.deadLetterTemplatesOf(known)
                    .forEach(template -> requireProducer(template, "The dead-letter recoverer of " + listener));
        }
    }

    @Override
    public void stop() {
        checked = false;
    }

    @Override
    public boolean isRunning() {
        return checked;
    }

    @Override
    public int getPhase() {
        return Integer.MIN_VALUE;
    }
}
