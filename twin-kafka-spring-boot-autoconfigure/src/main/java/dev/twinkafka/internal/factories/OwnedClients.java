package dev.twinkafka.internal.factories;

import io.micrometer.core.instrument.Tag;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.kafka.clients.CommonClientConfigs;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.core.ConsumerPostProcessor;
import org.springframework.kafka.core.MicrometerConsumerListener;
import org.springframework.kafka.core.MicrometerProducerListener;
import org.springframework.kafka.core.ProducerFactory;
import org.springframework.kafka.core.ProducerPostProcessor;

/**
 * Builds clients of raw bytes that their caller owns. A Spring factory would share a producer and ignore its closing, so
 * they are built directly and then shown to the factory's listeners and post-processors.
 */
public final class OwnedClients {

    private final ClientFactories factories;

    private final List<Tag> tags;

    public OwnedClients(ClientFactories factories, String alias) {
        this.factories = factories;
        this.tags = ClientMeters.tags(alias);
    }

    @SuppressWarnings("unchecked")
    public Producer<byte[], byte[]> producer(Map<String, Object> settings) {
        List<ProducerFactory.Listener<Object, Object>> listeners = new ArrayList<>();
        factories.producerFactory().ifPresent(factory -> listeners.addAll(factory.getListeners()));
        listeners.removeIf(MicrometerProducerListener.class::isInstance);
        factories
                .meterRegistry()
                .ifPresent(registry -> listeners.add(factories.clientMeters().forProducer(registry, tags)));
        Map<String, Object> values = new HashMap<>(settings);
        values.put(ProducerConfig.KEY_SERIALIZER_CLASS_CONFIG, ByteArraySerializer.class);
        values.put(ProducerConfig.VALUE_SERIALIZER_CLASS_CONFIG, ByteArraySerializer.class);
        String id = listenerId(values);
        Producer<Object, Object> built = new KafkaProducer<>(values) {
            private final AtomicBoolean closed = new AtomicBoolean();

            @Override
            public void close(Duration timeout) {
                if (closed.compareAndSet(false, true)) {
                    listeners.forEach(listener -> listener.producerRemoved(id, this));
                }
                super.close(timeout);
            }
        };
        listeners.forEach(listener -> listener.producerAdded(id, built));
        Producer<Object, Object> producer = built;
        for (ProducerPostProcessor<Object, Object> processor : factories
                .producerFactory()
                .map(ProducerFactory::getPostProcessors)
                .orElse(List.of())) {
            producer = processor.apply(producer);
        }
        return (Producer<byte[], byte[]>) (Producer<?, ?>) producer;
    }

    @SuppressWarnings("unchecked")
    public Consumer<byte[], byte[]> consumer(Map<String, Object> settings) {
        List<ConsumerFactory.Listener<Object, Object>> listeners = new ArrayList<>();
        factories.consumerFactory().ifPresent(factory -> listeners.addAll(factory.getListeners()));
        listeners.removeIf(MicrometerConsumerListener.class::isInstance);
        factories
                .meterRegistry()
                .ifPresent(registry -> listeners.add(factories.clientMeters().forConsumer(registry, tags)));
        Map<String, Object> values = new HashMap<>(settings);
        values.putIfAbsent(ConsumerConfig.KEY_DESERIALIZER_CLASS_CONFIG, ByteArrayDeserializer.class);
        values.putIfAbsent(ConsumerConfig.VALUE_DESERIALIZER_CLASS_CONFIG, ByteArrayDeserializer.class);
        String id = listenerId(values);
        Consumer<Object, Object> built = new KafkaConsumer<>(values) {
            private final AtomicBoolean closed = new AtomicBoolean();

            @Override
            public void close() {
                announceClosing();
                super.close();
            }

            @Override
            @SuppressWarnings({"deprecation", "removal"})
            public void close(Duration timeout) {

                announceClosing();
                super.close(timeout);
            }

            private void announceClosing() {
                if (closed.compareAndSet(false, true)) {
                    listeners.forEach(listener -> listener.consumerRemoved(id, this));
                }
            }
        };
        listeners.forEach(listener -> listener.consumerAdded(id, built));
        Consumer<Object, Object> consumer = built;
        for (ConsumerPostProcessor<Object, Object> processor : factories
                .consumerFactory()
                .map(ConsumerFactory::getPostProcessors)
                .orElse(List.of())) {
            consumer = processor.apply(consumer);
        }
        return (Consumer<byte[], byte[]>) (Consumer<?, ?>) consumer;
    }

    boolean arePostProcessed() {
        return factories
                        .producerFactory()
                        .filter(factory -> !factory.getPostProcessors().isEmpty())
                        .isPresent()
                || factories
                        .consumerFactory()
                        .filter(factory -> !factory.getPostProcessors().isEmpty())
                        .isPresent();
    }

    private static String listenerId(Map<String, Object> settings) {
        return "twinKafka." + settings.get(CommonClientConfigs.CLIENT_ID_CONFIG);
    }
}
