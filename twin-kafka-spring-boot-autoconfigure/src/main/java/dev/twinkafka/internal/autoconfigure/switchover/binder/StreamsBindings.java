package dev.twinkafka.internal.autoconfigure.switchover.binder;

import static java.util.Objects.requireNonNull;

import dev.twinkafka.internal.autoconfigure.cluster.SpringInternals;
import dev.twinkafka.internal.autoconfigure.switchover.streams.FollowingStreams;
import dev.twinkafka.internal.factories.FollowingProducerFactory;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.streams.KafkaStreams;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.cloud.stream.binder.kafka.streams.KafkaStreamsBindingInformationCatalogue;
import org.springframework.cloud.stream.binder.kafka.streams.KafkaStreamsRegistry;
import org.springframework.cloud.stream.binder.kafka.streams.SendToDlqAndContinue;
import org.springframework.kafka.config.StreamsBuilderFactoryBean;
import org.springframework.kafka.core.ProducerFactory;
import org.springframework.kafka.listener.DeadLetterPublishingRecoverer;

/** What the Streams binder keeps beside its factory beans, which follow as any other does: its registry and its dead letters. */
final class StreamsBindings {

    private StreamsBindings() {}

    /** Once its inputs are bound, and before any topology has started. */
    static void follow(ConfigurableListableBeanFactory beans, FollowingBindings bindings) {
        beans.getBeanProvider(KafkaStreamsBindingInformationCatalogue.class).ifAvailable(catalogue -> {
            Map<Object, ProducerFactory<byte[], byte[]>> replaced = new IdentityHashMap<>();
            for (StreamsBuilderFactoryBean bean :
                    catalogue.getConsumerPropertiesPerSbfb().keySet()) {
                if (SpringInternals.field(bean, "kafkaStreamsCustomizer") instanceof FollowingStreams) {
                    Registration registration = new Registration(bean, beans.getBean(KafkaStreamsRegistry.class));
                    // A context that is started again binds again.
                    bean.removeListener(registration);
                    bean.addListener(registration);
                } else if (bindings.follows(FollowingStreams.settingsOf(bean))) {
                    throw bindings.refuse(
                            String.valueOf(requireNonNull(bean.getStreamsConfiguration())
                                    .get("application.id")),
                            "its factory bean was made, or given another customizer, after the switchover had started",
                            "Use a StreamsBuilderFactoryBeanConfigurer, or unset twin-kafka.switchover.name.");
                }
                // The binder closes those that are in this list.
                Optional.ofNullable(catalogue.getDlqProducerFactory(bean))
                        .ifPresent(factories -> factories.replaceAll(own -> replaced.computeIfAbsent(
                                own,
                                key -> !(key instanceof FollowingProducerFactory)
                                                && bindings.follows(own.getConfigurationProperties())
                                        ? bindings.following(own, "dead letters")
                                        : own)));
            }
            Hook.DEAD_LETTER_RECOVERERS
                    .<Map<String, DeadLetterPublishingRecoverer>>of(beans.getBean(SendToDlqAndContinue.class))
                    .values()
                    .forEach(recoverer -> SpringInternals.replace(
                            templateOf(recoverer),
                            "producerFactory",
                            own -> replaced.containsKey(own) ? replaced.get(own) : own));
        });
    }

    @SuppressWarnings("unchecked")
    private static Object templateOf(DeadLetterPublishingRecoverer recoverer) {
        return ((Function<Object, ?>) SpringInternals.field(recoverer, "templateResolver"))
                .apply(new ProducerRecord<>("", new byte[0]));
    }

    /** Interactive queries and health ask the registry, which the binder fills only when it starts a topology itself. */
    private record Registration(StreamsBuilderFactoryBean bean, KafkaStreamsRegistry registry)
            implements StreamsBuilderFactoryBean.Listener {
        @Override
        public void streamsAdded(String id, KafkaStreams streams) {
            Hook.REGISTER_STREAMS.call(registry, bean);
        }

        @Override
        public void streamsRemoved(String id, KafkaStreams streams) {
            Hook.UNREGISTER_STREAMS.call(registry, streams);
        }
    }
}
