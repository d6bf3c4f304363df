package dev.twinkafka.internal.cluster.client;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.CommonClientConfigs;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.ClusterResource;
import org.apache.kafka.common.ClusterResourceListener;
import org.apache.kafka.common.config.ConfigDef;

/**
 * Tells its owner which cluster each of a client's metadata updates came from. It is a metrics reporter because
 * producers and consumers both notify those, and no record passes through one. Kafka builds it by name.
 */
public final class ClusterIdReporter
        implements org.apache.kafka.common.metrics.MetricsReporter, ClusterResourceListener {

    private static final String LISTENER = "twin.cluster.listener";

    private ClusterResourceListener listener = cluster -> {};

    /** Adds a listener to a client's overrides, and this reporter behind those that its settings name. */
    public static void addTo(
            Map<String, Object> overrides, Map<String, Object> settings, ClusterResourceListener listener) {
        overrides.put(
                CommonClientConfigs.METRIC_REPORTER_CLASSES_CONFIG, reportersWith(ClusterIdReporter.class, settings));
        overrides.merge(LISTENER, listener, (earlier, added) -> (ClusterResourceListener) cluster -> {
            ((ClusterResourceListener) earlier).onUpdate(cluster);
            listener.onUpdate(cluster);
        });
    }

    /** The reporters that a client's settings name, and one more. */
    public static List<Object> reportersWith(Class<?> reporter, Map<String, Object> settings) {
        String key = CommonClientConfigs.METRIC_REPORTER_CLASSES_CONFIG;
        Object named = settings.getOrDefault(
                key, ProducerConfig.configDef().defaultValues().get(key));
        List<Object> reporters = new ArrayList<>((List<?>) ConfigDef.parseType(key, named, ConfigDef.Type.LIST));
        reporters.add(reporter.getName());
        return reporters;
    }

    @Override
    public void configure(Map<String, ?> settings) {
        if (settings.get(LISTENER) instanceof ClusterResourceListener given) {
            listener = given;
        }
    }

    @Override
    public void onUpdate(ClusterResource cluster) {
        listener.onUpdate(cluster);
    }

    @Override
    public void init(List<org.apache.kafka.common.metrics.KafkaMetric> metrics) {}

    @Override
    public void metricChange(org.apache.kafka.common.metrics.KafkaMetric metric) {}

    @Override
    public void metricRemoval(org.apache.kafka.common.metrics.KafkaMetric metric) {}

    @Override
    public void close() {}
}
