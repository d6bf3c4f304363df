package dev.twinkafka.internal.autoconfigure.cluster;

import dev.twinkafka.internal.factories.ClusterConsumerFactory;
import dev.twinkafka.internal.factories.ClusterProducerFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.kafka.listener.AbstractMessageListenerContainer;
import org.springframework.kafka.listener.MessageListenerContainer;

/** Fails start-up for a listener that needs a client that is switched off, which it might otherwise find out hours later. */
final class DisabledClientCheck {

    private DisabledClientCheck() {}

    static void requireProducer(@Nullable Object template, String need) {
        if (ClusterBeans.producersOf(template) instanceof ClusterProducerFactory factory) {
            factory.requireEnabled(need);
        }
    }

    static void check(MessageListenerContainer container) {
        if (container instanceof AbstractMessageListenerContainer<?, ?> known) {
            String listener = "listener '" + known.getListenerId() + "'";
            if (SpringInternals.consumerFactoryOf(known) instanceof ClusterConsumerFactory factory) {
                factory.requireEnabled("The " + listener);
            }
            SpringInternals.deadLetterTemplatesOf(known)
                    .forEach(template -> requireProducer(template, "The dead-letter recoverer of " + listener));
        }
    }
}
