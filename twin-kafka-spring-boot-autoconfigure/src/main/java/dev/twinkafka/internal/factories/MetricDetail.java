package dev.twinkafka.internal.factories;

import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.apache.kafka.common.Metric;
import org.apache.kafka.common.MetricName;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Leaves out the metrics for each topic and partition while a set of clients has too many between them. */
final class MetricDetail {

    private static final Logger LOG = LoggerFactory.getLogger(MetricDetail.class);

    private static final String TOPIC = "topic";

    private static final String PARTITION = "partition";

    private final String unit;

    private final int limit;

    private final Map<Object, Supplier<Map<MetricName, ? extends Metric>>> clients = new ConcurrentHashMap<>();

    private final AtomicBoolean announced = new AtomicBoolean();

    MetricDetail(String unit, int limit) {
        this.unit = unit;
        this.limit = limit;
    }

    /** Returns those of the client's metrics that are to be published at the time of asking. */
    Supplier<Map<MetricName, ? extends Metric>> add(
            Object client, Supplier<Map<MetricName, ? extends Metric>> metrics) {
        clients.put(client, metrics);
        return () -> {
            Map<MetricName, Metric> shown = new HashMap<>(metrics.get());
            if (shown.keySet().stream().anyMatch(MetricDetail::isDetail) && pastLimit()) {
                shown.keySet().removeIf(MetricDetail::isDetail);
                announce();
            }
            return shown;
        };
    }

    void remove(Object client) {
        clients.remove(client);
    }

    private boolean pastLimit() {
        long total = 0;
        for (Supplier<Map<MetricName, ? extends Metric>> metrics : clients.values()) {
            Set<MetricName> names = metrics.get().keySet();
            total += Math.max(count(names, TOPIC), count(names, PARTITION));
            if (total > limit) {
                return true;
            }
        }
        return false;
    }

    /** A consumer reports a topic with a dot twice, once with an underscore in its place. */
    private static long count(Set<MetricName> names, String tag) {
        return names.stream()
                .map(MetricName::tags)
                .filter(tags -> tags.containsKey(tag))
                .map(tags -> tags.getOrDefault(TOPIC, "").replace('.', '_') + " "
                        + (tag.equals(PARTITION) ? tags.get(tag) : ""))
                .distinct()
                .count();
    }

    private static boolean isDetail(MetricName name) {
        return name.tags().containsKey(TOPIC);
    }

    private void announce() {
        if (announced.compareAndSet(false, true)) {
            LOG.info(
                    "Kafka's client metrics for each of more than {} {} are left out. Raise twin-kafka.partition-metrics-limit to have them",
                    limit,
                    unit);
        }
    }
}
