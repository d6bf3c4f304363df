package dev.twinkafka.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.Clusters;
import dev.twinkafka.test.TwinClusters;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.health.contributor.Status;
import org.springframework.boot.kafka.autoconfigure.metrics.KafkaMetricsAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

class ClusterClientsTests {

    private final TwinClusters brokers = TwinClusters.shared();

    private final String topic = "clients-" + UUID.randomUUID();

    private final ApplicationContextRunner runner = ClusterContexts.at(
            brokers.primary().bootstrapServers(), brokers.secondary().bootstrapServers());

    @Test
    void ownedClientsMoveRawBytesAndAreMeteredUntilClosed() {
        brokers.secondary().createTopic(topic, 1);
        runner.withConfiguration(AutoConfigurations.of(KafkaMetricsAutoConfiguration.class))
                .withBean(SimpleMeterRegistry.class)
                .withPropertyValues(
                        "secondary.kafka.producer.transaction-id-prefix=tx-",
                        "secondary.kafka.consumer.properties.group.protocol=auto")
                .run(context -> {
                    Cluster cluster = context.getBean(Clusters.class).secondary();
                    MeterRegistry meters = context.getBean(MeterRegistry.class);
                    try (Producer<byte[], byte[]> producer = cluster.createProducer(Map.of());
                            Consumer<byte[], byte[]> consumer = cluster.createConsumer(
                                    Map.of("group.id", topic, "auto.offset.reset", "earliest"),
                                    Map.of("session.timeout.ms", 10_000))) {
                        producer.send(new ProducerRecord<>(topic, new byte[] {-1, 0}))
                                .get();
                        consumer.subscribe(List.of(topic));
                        assertThat(consumer.poll(Duration.ofSeconds(30)))
                                .singleElement()
                                .satisfies(record -> assertThat(record.value()).containsExactly(-1, 0));
                        assertThat(meters.find("kafka.producer.record.send.total")
                                        .tag("cluster", "secondary")
                                        .meters())
                                .isNotEmpty();
                    }
                    assertThat(meters.getMeters())
                            .extracting(meter -> meter.getId().getName())
                            .noneMatch(name -> name.startsWith("kafka."));
                });
    }

    @Test
    void identityIsKafkasClusterIdUnlessItIsSet() {
        runner.withPropertyValues("kafka.cluster.identity=on-prem").run(context -> {
            Clusters clusters = context.getBean(Clusters.class);
            assertThat(clusters.primary().identity()).contains("on-prem");
            await().untilAsserted(() -> assertThat(clusters.secondary().identity())
                    .contains(brokers.secondary().clusterId()));
        });
    }

    @Test
    void oneLoginMeansOneAdminClient() {
        runner.run(context -> {
            Cluster cluster = context.getBean(Clusters.class).primary();
            assertThat(cluster.readingAdmin()).isEqualTo(cluster.writingAdmin()).isEqualTo(cluster.readingAdmin());
            assertThat(context.getBean("kafkaHealthIndicator", HealthIndicator.class)
                            .health()
                            .getStatus())
                    .isEqualTo(Status.UP);
        });
    }

    @Test
    void settingsHoldOnlyWhatWasSet() {
        runner.run(context -> {
            Cluster cluster = context.getBean(Clusters.class).primary();
            assertThat(cluster.producerSettings())
                    .containsOnlyKeys("bootstrap.servers", "key.serializer", "value.serializer");
            assertThat(cluster.consumerSettings())
                    .containsOnlyKeys("bootstrap.servers", "key.deserializer", "value.deserializer");
        });
    }
}
