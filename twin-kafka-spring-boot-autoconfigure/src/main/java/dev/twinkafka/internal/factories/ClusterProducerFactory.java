package dev.twinkafka.internal.factories;

import dev.twinkafka.internal.cluster.settings.ClientRole;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.jspecify.annotations.Nullable;
import org.springframework.kafka.core.DefaultKafkaProducerFactory;
import org.springframework.kafka.core.ProducerFactory;

/** The producer factory that twin-kafka declares for a cluster. Where the producer is switched off, it refuses. */
public final class ClusterProducerFactory extends DefaultKafkaProducerFactory<Object, Object> {

    private final KafkaCluster cluster;

    public ClusterProducerFactory(KafkaCluster cluster, Map<String, Object> values) {
        super(values);
        this.cluster = cluster;
    }

    /** Fails, naming the key, if the producer is switched off. */
    public void requireEnabled(String need) {
        cluster.settings().require(ClientRole.PRODUCER, need);
    }

    @Override
    public ProducerFactory<Object, Object> copyWithConfigurationOverride(@Nullable Map<String, Object> overrides) {
        requireEnabled("A copy of the producer factory");
        cluster.use(ClientRole.PRODUCER);
        return super.copyWithConfigurationOverride(overrides);
    }

    @Override
    protected Producer<Object, Object> createRawProducer(Map<String, Object> settings) {
        requireEnabled("Sending a record");
        cluster.use(ClientRole.PRODUCER);
        Map<String, Object> values = new HashMap<>(settings);
        // Each factory numbers its clients from one, and two clients with one id clash in JMX.
        if (!cluster.clusterName().isPrimary()
                && !getConfigurationProperties().containsKey(ProducerConfig.CLIENT_ID_CONFIG)) {
            values.computeIfPresent(ProducerConfig.CLIENT_ID_CONFIG, (key, id) -> cluster.clusterName() + "-" + id);
        }
        return super.createRawProducer(values);
    }
}
