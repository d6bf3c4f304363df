package dev.twinkafka.internal.factories;

import dev.twinkafka.internal.cluster.settings.ClientRole;
import java.util.Map;
import org.apache.kafka.clients.consumer.Consumer;
import org.springframework.kafka.core.DefaultKafkaConsumerFactory;

/** The consumer factory that twin-kafka declares for a cluster. It decides {@code group.protocol=auto} on first use. */
public final class ClusterConsumerFactory extends DefaultKafkaConsumerFactory<Object, Object> {

    private final KafkaCluster cluster;

    public ClusterConsumerFactory(KafkaCluster cluster, Map<String, Object> values) {
        super(values);
        this.cluster = cluster;
    }

    /** Fails, naming the key, if the consumer is switched off. */
    public void requireEnabled(String need) {
        cluster.settings().require(ClientRole.CONSUMER, need);
    }

    @Override
    protected Consumer<Object, Object> createKafkaConsumer(Map<String, Object> settings) {
        requireEnabled("Reading records");
        cluster.use(ClientRole.CONSUMER);
        return super.createKafkaConsumer(cluster.resolveGroupProtocol(settings));
    }
}
