package dev.twinkafka.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.twinkafka.internal.cluster.Clusters;
import dev.twinkafka.test.LocalCluster;
import dev.twinkafka.test.TwinClusters;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.health.contributor.Status;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

class EventHubsRouteTests {

    private static EventHubsProxy proxy;

    private static LocalCluster hubs;

    private final LocalCluster apache = TwinClusters.shared().primary();

    private final String topic = "hub-" + UUID.randomUUID();

    /** The idle times are the vendor's, scaled down to the proxy's. */
    private final ApplicationContextRunner runner = Bridged.application()
            .withPropertyValues(
                    "spring.kafka.bootstrap-servers=" + apache.bootstrapServers(),
                    "secondary.kafka.bootstrap-servers=" + hubs.bootstrapServers(),
                    "secondary.kafka.cluster.vendor=event-hubs",
                    "secondary.kafka.properties.connections.max.idle.ms=500",
                    "secondary.kafka.properties.metadata.max.age.ms=500",
                    "twin-kafka.routes.hub.topics=" + topic,
                    "twin-kafka.routes.hub.group=" + topic);

    @BeforeAll
    static void start() throws IOException {
        proxy = new EventHubsProxy();
        hubs = LocalCluster.builder()
                .advertisedPort(proxy.port())
                .feature("group.version", 0)
                .start();
        proxy.forwardTo(hubs.port());
    }

    @AfterAll
    static void stop() throws IOException {
        proxy.close();
        hubs.close();
    }

    @Test
    void aBacklogIsCopiedUncompressedInSmallRequestsWithNoAdminCalls() {
        apache.createTopic(topic, 1);
        hubs.createTopic(topic, 1);
        List<String> backlog = IntStream.range(0, 60)
                .mapToObj(number -> number + "x".repeat(100_000))
                .toList();
        Bridged.send(apache, topic, backlog);
        runner.withPropertyValues(
                        "spring.kafka.producer.compression-type=zstd", "secondary.kafka.producer.batch-size=900KB")
                .run(context -> {
                    Bridged.awaitValues(hubs, topic, backlog);
                    assertThat(proxy.oversizedRequests).hasValue(0);
                    assertThat(proxy.bytesProduced).hasValueGreaterThan(6_000_000);
                    assertThat(context.getBean(Clusters.class).secondary().identity())
                            .contains(hubs.clusterId());
                });
    }

    @Test
    void aRecordThatKafkasDefaultWouldLetThroughIsDeadLetteredAndNeverSent() {
        apache.createTopic(topic, 1);
        hubs.createTopic(topic, 1);
        String large = "x".repeat(1_047_000);
        Bridged.send(apache, topic, List.of("before", large, "after"));
        runner.withPropertyValues("twin-kafka.routes.hub.dlq-topic=" + topic + ".dlq")
                .run(context -> {
                    Bridged.awaitValues(hubs, topic, List.of("before", "after"));
                    Bridged.awaitValues(apache, topic + ".dlq", List.of(large));
                    assertThat(proxy.oversizedRequests).hasValue(0);
                });
    }

    @Test
    void everyClientWorksAfterAQuietSpell() {
        for (LocalCluster cluster : List.of(apache, hubs)) {
            cluster.createTopic(topic, 1);
            cluster.createTopic(topic + ".back", 1);
        }
        runner.withPropertyValues(
                        "twin-kafka.routes.back.from=secondary",
                        "twin-kafka.routes.back.topics=" + topic + ".back",
                        "twin-kafka.routes.back.group=" + topic)
                .run(context -> {
                    sendBothWays(List.of("early"));
                    await().pollDelay(EventHubsProxy.IDLE_LIMIT.plusSeconds(1))
                            .untilAsserted(() -> assertThat(Bridged.status(context, "secondary.kafka"))
                                    .isEqualTo(Status.UP));
                    sendBothWays(List.of("early", "late"));
                });
    }

    @Test
    void aMissingHubIsWaitedForAndNotCreated() {
        apache.createTopic(topic, 1);
        Bridged.send(apache, topic, List.of("waiting"));
        runner.withPropertyValues("kafka.health.startup.grace=0").run(context -> {
            Bridged.eventually()
                    .untilAsserted(() -> assertThat(context.getBean("bridgesHealthIndicator", HealthIndicator.class)
                                    .health()
                                    .toString())
                            .contains("does not exist"));
            hubs.createTopic(topic, 1);
            Bridged.awaitValues(hubs, topic, List.of("waiting"));
        });
    }

    @Test
    void deadLettersCanGoToAHub() {
        apache.createTopic(topic, 1, Map.of("max.message.bytes", "1000"));
        hubs.createTopic(topic, 1);
        hubs.createTopic(topic + ".dlq", 1);
        String large = new Random(1)
                .ints(5_000, 'a', 'z')
                .mapToObj(Character::toString)
                .collect(Collectors.joining());
        Bridged.send(hubs, topic, List.of(large, "small"));
        runner.withPropertyValues(
                        "twin-kafka.routes.hub.from=secondary",
                        "twin-kafka.routes.hub.create-topics=false",
                        "twin-kafka.routes.hub.dlq-topic=" + topic + ".dlq")
                .run(context -> {
                    Bridged.awaitValues(hubs, topic + ".dlq", List.of(large));
                    Bridged.awaitValues(apache, topic, List.of("small"));
                });
    }

    private void sendBothWays(List<String> soFar) {
        Bridged.send(apache, topic, soFar.subList(soFar.size() - 1, soFar.size()));
        Bridged.send(hubs, topic + ".back", soFar.subList(soFar.size() - 1, soFar.size()));
        Bridged.awaitValues(hubs, topic, soFar);
        Bridged.awaitValues(apache, topic + ".back", soFar);
    }
}
