package dev.twinkafka.internal.factories;

import dev.twinkafka.internal.cluster.client.ClusterIdReporter;
import dev.twinkafka.internal.cluster.settings.Addresses;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.CommonClientConfigs;
import org.apache.kafka.common.metrics.KafkaMetric;
import org.apache.kafka.common.metrics.MetricsReporter;

/**
 * Fails the building of a client, before it connects, where the factory is the application's own and cannot be told to.
 * It is a metrics reporter because every kind of client configures those first. Kafka builds it by name.
 */
public final class RetiredReporter implements MetricsReporter {

    private static final String CLUSTER = "twin.retired.cluster";

    /** The settings to add to a client's. They have no effect once the cluster is in service again. */
    public static Map<String, Object> overrides(Map<String, Object> settings, KafkaCluster cluster) {
        return settings.containsKey(CLUSTER)
                ? Map.of()
                : Map.of(
                        CLUSTER,
                        cluster,
                        CommonClientConfigs.METRIC_REPORTER_CLASSES_CONFIG,
                        ClusterIdReporter.reportersWith(RetiredReporter.class, settings));
    }

    @Override
    public void configure(Map<String, ?> settings) {
        // A copy of the settings may have been given another address.
        if (settings.get(CLUSTER) instanceof KafkaCluster cluster && cluster.isAt(Addresses.in(settings))) {
            cluster.requireInService();
        }
    }

    @Override
    public void init(List<KafkaMetric> metrics) {}

    @Override
    public void metricChange(KafkaMetric metric) {}

    @Override
    public void metricRemoval(KafkaMetric metric) {}

    @Override
    public void close() {}
}
