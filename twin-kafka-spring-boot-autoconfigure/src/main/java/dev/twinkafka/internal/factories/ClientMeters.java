package dev.twinkafka.internal.factories;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tag;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.Metric;
import org.apache.kafka.common.MetricName;
import org.jspecify.annotations.Nullable;
import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.core.MicrometerConsumerListener;
import org.springframework.kafka.core.MicrometerProducerListener;
import org.springframework.kafka.core.ProducerFactory;

/** Publishes Kafka's metrics of the clients that twin-kafka owns, on both clusters, within one limit. */
public final class ClientMeters {

    private final MetricDetail consumers;

    private final MetricDetail producers;

    /** @param limit how many partitions consumers, and how many topics producers, may have metrics of their own for */
    public ClientMeters(int limit) {
        this.consumers = new MetricDetail("partitions", limit);
        this.producers = new MetricDetail("topics", limit);
    }

    /** The tags that tell one cluster's client metrics from another's. */
    public static List<Tag> tags(String alias) {
        return List.of(Tag.of("cluster", alias));
    }

    ConsumerFactory.Listener<Object, Object> forConsumer(MeterRegistry registry, List<Tag> tags) {
        return new MicrometerConsumerListener<>(registry, tags) {
            @Override
            protected MeterBinder createClientMetrics(Consumer<Object, Object> client, List<Tag> clientTags) {
                return super.createClientMetrics(
                        withMetrics(Consumer.class, consumers.add(client, client::metrics)), clientTags);
            }

            @Override
            public synchronized void consumerRemoved(@Nullable String id, Consumer<Object, Object> client) {
                consumers.remove(client);
                super.consumerRemoved(id, client);
            }
        };
    }

    ProducerFactory.Listener<Object, Object> forProducer(MeterRegistry registry, List<Tag> tags) {
        return new MicrometerProducerListener<>(registry, tags) {
            @Override
            protected MeterBinder createClientMetrics(Producer<Object, Object> client, List<Tag> clientTags) {
                return super.createClientMetrics(
                        withMetrics(Producer.class, producers.add(client, client::metrics)), clientTags);
            }

            @Override
            public synchronized void producerRemoved(String id, Producer<Object, Object> client) {
                producers.remove(client);
                super.producerRemoved(id, client);
            }
        };
    }

    /**
     * Micrometer takes a whole client and asks it only for its metrics. A meter filter would not do: it cannot take back
     * the meters that it let through before the limit was passed.
     */
    @SuppressWarnings("unchecked")
    private static <C> C withMetrics(Class<? super C> type, Supplier<Map<MetricName, ? extends Metric>> metrics) {
        return (C) Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, (proxy, method, arguments) -> {
            if (!method.getName().equals("metrics")) {
                throw new UnsupportedOperationException(method.getName());
            }
            return metrics.get();
        });
    }
}
