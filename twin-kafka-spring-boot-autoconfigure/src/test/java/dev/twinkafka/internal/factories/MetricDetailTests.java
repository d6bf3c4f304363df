package dev.twinkafka.internal.factories;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.kafka.common.Metric;
import org.apache.kafka.common.MetricName;
import org.junit.jupiter.api.Test;

class MetricDetailTests {

    private static final MetricName TOTAL = name(Map.of());

    private final MetricDetail detail = new MetricDetail("partitions", 4);

    @Test
    void limitIsSharedAndDetailReturnsBelowIt() {
        Map<MetricName, Metric> first = consumer(4);
        Supplier<Map<MetricName, ? extends Metric>> shown = detail.add("first", () -> first);
        assertThat(shown.get().keySet()).isEqualTo(first.keySet());

        detail.add("second", () -> consumer(1));
        assertThat(shown.get().keySet()).containsExactly(TOTAL);

        detail.remove("second");
        assertThat(shown.get().keySet()).isEqualTo(first.keySet());
    }

    @Test
    void topicsCountWhereThereAreNoPartitions() {
        Map<MetricName, Metric> producer = consumer(0);
        List.of("a", "b", "c", "d").forEach(topic -> producer.put(name(Map.of("topic", topic)), null));

        assertThat(detail.add("producer", () -> producer).get().keySet()).containsExactly(TOTAL);
    }

    private static Map<MetricName, Metric> consumer(int partitions) {
        Map<MetricName, Metric> metrics = new HashMap<>();
        metrics.put(TOTAL, null);
        for (String topic : List.of("a.b", "a_b")) {
            metrics.put(name(Map.of("topic", topic)), null);
            for (int partition = 0; partition < partitions; partition++) {
                metrics.put(name(Map.of("topic", topic, "partition", "" + partition)), null);
            }
        }
        return metrics;
    }

    private static MetricName name(Map<String, String> tags) {
        return new MetricName("lag", "fetch", "", tags);
    }
}
