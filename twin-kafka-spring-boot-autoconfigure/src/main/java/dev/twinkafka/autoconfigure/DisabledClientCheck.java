package dev.twinkafka.autoconfigure;

import dev.twinkafka.cluster.ClusterConsumerFactory;
import dev.twinkafka.cluster.ClusterProducerFactory;
import java.util.Arrays;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.context.SmartLifecycle;
import org.springframework.kafka.config.KafkaListenerEndpointRegistry;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.listener.AbstractMessageListenerContainer;
import org.springframework.kafka.listener.DeadLetterPublishingRecoverer;
import org.springframework.kafka.listener.FailedRecordProcessor;
import org.springframework.kafka.listener.MessageListenerContainer;

/** Fails start-up for a listener that needs a client that is switched off, which it might otherwise find out hours later. */
final class DisabledClientCheck implements SmartLifecycle {

    private final ListableBeanFactory beans;

    private volatile boolean checked;

    DisabledClientCheck(ListableBeanFactory beans) {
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
            if (field(known, "consumerFactory") instanceof ClusterConsumerFactory factory) {
                factory.requireEnabled("The " + listener);
            }
            for (Object handler :
                    Arrays.asList(known.getCommonErrorHandler(), field(known, "afterRollbackProcessor"))) {
                if (handler instanceof FailedRecordProcessor
                        && field(handler, "failureTracker.recoverer")
                                instanceof DeadLetterPublishingRecoverer recoverer) {
                    requireProducer(templateOf(recoverer), "The dead-letter recoverer of " + listener);
                }
            }
        }
    }

    @SuppressWarnings("unchecked")
    private static @Nullable Object templateOf(DeadLetterPublishingRecoverer recoverer) {
        try {
            return field(recoverer, "templateResolver") instanceof Function<?, ?> resolver
                    ? ((Function<Object, ?>) resolver).apply(new ProducerRecord<>("", new byte[0]))
                    : null;
        } catch (RuntimeException e) {
            // It picks its template by the record, so there is no telling yet.
            return null;
        }
    }

    private static @Nullable Object field(Object target, String path) {
        return new DirectFieldAccessor(target).getPropertyValue(path);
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
