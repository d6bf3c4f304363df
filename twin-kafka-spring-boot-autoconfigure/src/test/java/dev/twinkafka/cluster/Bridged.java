package dev.twinkafka.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.twinkafka.autoconfigure.ClusterContexts;
import dev.twinkafka.test.LocalCluster;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.awaitility.core.ConditionFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.context.annotation.ImportCandidates;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.health.contributor.Status;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.util.ClassUtils;

/** Runs routes, and looks at partition 0 of a topic from behind a cluster's security. */
final class Bridged {

    private Bridged() {}

    /** All of twin-kafka, with no addresses. */
    static ApplicationContextRunner application() {
        return ClusterContexts.unaddressed()
                .withConfiguration(AutoConfigurations.of(
                        ImportCandidates.load(AutoConfiguration.class, null).getCandidates().stream()
                                .filter(name -> name.startsWith("dev.twinkafka."))
                                .map(name -> ClassUtils.resolveClassName(name, null))
                                .toArray(Class<?>[]::new)));
    }

    static ConditionFactory eventually() {
        return await().atMost(Duration.ofSeconds(50));
    }

    static Status status(ApplicationContext context, String component) {
        return context.getBean(component + "HealthIndicator", HealthIndicator.class)
                .health()
                .getStatus();
    }

    static void send(LocalCluster cluster, String topic, List<String> values) {
        try (Producer<String, String> producer = new KafkaProducer<>(
                Map.of("bootstrap.servers", cluster.internalBootstrapServers(), "max.request.size", 2 << 20),
                new StringSerializer(),
                new StringSerializer())) {
            values.stream()
                    .map(value -> producer.send(new ProducerRecord<>(topic, 0, null, value)))
                    .toList()
                    .forEach(sent -> assertThat(sent).succeedsWithin(Duration.ofSeconds(30)));
        }
    }

    /** Waits until the distinct values of the topic are these, in this order. */
    static void awaitValues(LocalCluster cluster, String topic, List<String> expected) {
        Set<String> seen = new LinkedHashSet<>();
        try (KafkaConsumer<String, String> consumer = new KafkaConsumer<>(
                Map.of(
                        "bootstrap.servers",
                        cluster.internalBootstrapServers(),
                        "auto.offset.reset",
                        "earliest",
                        "isolation.level",
                        "read_committed",
                        "allow.auto.create.topics",
                        false,
                        "fetch.max.wait.ms",
                        50),
                new StringDeserializer(),
                new StringDeserializer())) {
            consumer.assign(List.of(new TopicPartition(topic, 0)));
            eventually().pollInSameThread().pollInterval(Duration.ofMillis(1)).until(() -> {
                consumer.poll(Duration.ofMillis(100)).forEach(record -> seen.add(record.value()));
                return seen.size() >= expected.size();
            });
        }
        assertThat(seen).containsExactlyElementsOf(expected);
    }
}
