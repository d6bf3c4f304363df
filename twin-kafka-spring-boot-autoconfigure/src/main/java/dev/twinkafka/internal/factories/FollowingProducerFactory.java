package dev.twinkafka.internal.factories;

import dev.twinkafka.internal.cluster.settings.Addresses;
import dev.twinkafka.internal.cluster.settings.ClientRole;
import dev.twinkafka.internal.switchover.clients.FollowingClients;
import dev.twinkafka.internal.switchover.clients.FollowingProducer;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.serialization.Serializer;
import org.jspecify.annotations.Nullable;
import org.springframework.kafka.core.DefaultKafkaProducerFactory;
import org.springframework.kafka.core.ProducerFactory;
import org.springframework.kafka.core.ProducerPostProcessor;
import org.springframework.util.ClassUtils;

/** A producer factory whose producers follow the active cluster. Its own settings stay the primary's. */
public final class FollowingProducerFactory extends DefaultKafkaProducerFactory<Object, Object> {

    private final FollowingClients clients;
    private final @Nullable ClassLoader loader = ClassUtils.getDefaultClassLoader();

    /** It takes all that the other factory tells of itself. */
    public FollowingProducerFactory(FollowingClients clients, DefaultKafkaProducerFactory<Object, Object> like) {
        super(
                like.getConfigurationProperties(),
                like.getKeySerializerSupplier(),
                like.getValueSerializerSupplier(),
                like.isConfigureSerializers());
        this.clients = clients;
        Optional.ofNullable(like.getTransactionIdPrefix()).ifPresent(this::setTransactionIdPrefix);
        setProducerPerThread(like.isProducerPerThread());
        setPhysicalCloseTimeout((int) like.getPhysicalCloseTimeout().toSeconds());
        like.getListeners().forEach(this::addListener);
        like.getPostProcessors().forEach(this::addPostProcessor);
    }

    @Override
    public ProducerFactory<Object, Object> copyWithConfigurationOverride(@Nullable Map<String, Object> overrides) {
        ProducerFactory<Object, Object> copy = super.copyWithConfigurationOverride(overrides);
        boolean elsewhere =
                !Addresses.in(copy.getConfigurationProperties()).equals(Addresses.in(getConfigurationProperties()));
        return elsewhere
                ? copy
                : new FollowingProducerFactory(clients, (DefaultKafkaProducerFactory<Object, Object>) copy);
    }

    @Override
    protected Producer<Object, Object> createRawProducer(Map<String, Object> own) {
        return FollowingProducer.create(clients, FollowingClients.acknowledgesEarly(own), onStandby -> {
            Map<String, Object> settings = clients.settings(own, ClientRole.PRODUCER, onStandby);
            if (onStandby) {
                // Both may be open at once, and two clients with one id clash in JMX.
                settings.computeIfPresent(ProducerConfig.CLIENT_ID_CONFIG, (key, id) -> id + "-standby");
            }
            // Kafka loads serializers and login handlers through the thread's loader, which in a pool may not see the
            // application.
            ClassLoader before = ClassUtils.overrideThreadContextClassLoader(loader);
            try {
                return newProducer(settings);
            } finally {
                ClassUtils.overrideThreadContextClassLoader(before);
            }
        });
    }

    private Producer<Object, Object> newProducer(Map<String, Object> settings) {
        Producer<Object, Object> producer = new KafkaProducer<>(
                settings,
                serializer(getKeySerializerSupplier(), settings, true),
                serializer(getValueSerializerSupplier(), settings, false));
        for (ProducerPostProcessor<Object, Object> processor : getPostProcessors()) {
            producer = processor.apply(producer);
        }
        return producer;
    }

    private @Nullable Serializer<Object> serializer(
            @Nullable Supplier<@Nullable Serializer<Object>> supplier, Map<String, Object> settings, boolean key) {
        Serializer<Object> serializer = supplier == null ? null : supplier.get();
        clients.noteSerializers(Stream.ofNullable(serializer));
        if (serializer != null && isConfigureSerializers()) {
            serializer.configure(settings, key);
        }
        return serializer;
    }
}
