package dev.twinkafka.internal.cluster;

import dev.twinkafka.cluster.Side;
import dev.twinkafka.internal.cluster.settings.ClientRole;
import dev.twinkafka.internal.cluster.settings.ClusterSettings;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.jspecify.annotations.Nullable;
import org.springframework.kafka.core.DefaultKafkaProducerFactory;
import org.springframework.kafka.core.ProducerFactory;

/** The producer factory that twin-kafka declares for a cluster. Where the producer is switched off, it refuses. */
public final class ClusterProducerFactory extends DefaultKafkaProducerFactory<Object, Object> {

    private final Side side;

    private final boolean enabled;

    public ClusterProducerFactory(ClusterSettings settings, Map<String, Object> values) {
        super(values);
        this.side = settings.side();
        this.enabled = settings.client(ClientRole.PRODUCER).enabled();
    }

    /** Fails, naming the key, if the producer is switched off. */
    public void requireEnabled(String need) {
        if (!enabled) {
            throw ClientRole.PRODUCER.disabled(side, need);
        }
    }

    @Override
    public ProducerFactory<Object, Object> copyWithConfigurationOverride(@Nullable Map<String, Object> overrides) {
        requireEnabled("A copy of the producer factory");
        return super.copyWithConfigurationOverride(overrides);
    }

    @Override
    protected Producer<Object, Object> createRawProducer(Map<String, Object> settings) {
        requireEnabled("Sending a record");
        Map<String, Object> values = new HashMap<>(settings);
        // Each factory numbers its clients from one, and two clients with one id clash in JMX.
        if (side == Side.SECONDARY && !getConfigurationProperties().containsKey(ProducerConfig.CLIENT_ID_CONFIG)) {
            values.computeIfPresent(ProducerConfig.CLIENT_ID_CONFIG, (key, id) -> "secondary-" + id);
        }
        return super.createRawProducer(values);
    }
}
