package dev.twinkafka.bridge;

import static dev.twinkafka.bridge.Rig.numbers;
import static dev.twinkafka.bridge.Rig.values;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.twinkafka.internal.operations.EstateWatch;
import dev.twinkafka.internal.operations.Finding;
import dev.twinkafka.internal.operations.move.Ties;
import dev.twinkafka.internal.runtime.BridgeEngine;
import dev.twinkafka.internal.schema.Schemas;
import dev.twinkafka.mirror.Moves;
import dev.twinkafka.test.TwinClusters;
import io.micrometer.core.instrument.MeterRegistry;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.util.unit.DataSize;

@Tag("slow")
class OutageTests {

    private static TwinClusters clusters;

    @RegisterExtension
    final Rig rig = new Rig(clusters.primary(), clusters.secondary());

    @BeforeAll
    static void startClusters() {
        clusters = TwinClusters.start();
    }

    @AfterAll
    static void stopClusters() {
        clusters.close();
    }

    @AfterEach
    void endOutage() {
        rig.a.start();
        rig.b.start();
    }

    @ParameterizedTest
    @ValueSource(strings = {"at-least-once", "exactly-once"})
    void targetDownPastTheDeliveryTimeoutLosesNothingAndReadsNoFurther(String delivery) throws Exception {
        String topic = rig.topic(rig.a, "in", 1);
        rig.send(rig.a, topic, "first");
        Rig.App app = rig.start(
                List.of(Rig.Full.class),
                ".topics=~in",
                ".dlq-topic=~dlq",
                ".delivery=" + delivery,
                "spring.main.web-application-type=servlet",
                "server.address=127.0.0.1",
                "server.port=0",
                "kafka.health.timeout=500ms",
                "management.endpoint.health.show-details=always",
                "secondary.kafka.producer.properties.delivery.timeout.ms=1500",
                "secondary.kafka.producer.properties.request.timeout.ms=1000");
        rig.awaitCommitted(topic, 0, 1);
        await().until(() -> app.http("GET", "/actuator/health").statusCode() == 200);

        rig.b.stop();
        String padding = "x".repeat(10_000);
        int backlog = (int) (3 * DataSize.ofMegabytes(32).toBytes() / padding.length());
        rig.send(
                rig.a,
                numbers(0, backlog).stream()
                        .map(number -> Rig.record(topic, 0, number, padding))
                        .toList());

        RouteStatus waiting =
                app.awaitStatus(status -> status.state() == RouteStatus.State.WAITING && status.lag() == backlog);
        assertThat(waiting.waitingForClusters()).containsExactly("secondary");
        HttpResponse<String> health = app.http("GET", "/actuator/health/bridges");
        assertThat(health.statusCode()).isEqualTo(503);
        assertThat(health.body()).contains("secondary cluster");
        assertThat(app.http("GET", "/actuator/health").statusCode()).isEqualTo(503);
        assertThat(rig.committed(rig.a, rig.group(), topic, 0)).isEqualTo(1);
        double read = app.context()
                .getBean(MeterRegistry.class)
                .get("kafka.consumer.incoming.byte.total")
                .tag("cluster", "primary")
                .functionCounter()
                .count();
        assertThat(read).as("bytes read from the source").isBetween(1.0, (double)
                DataSize.ofMegabytes(32).toBytes());

        rig.b.start();
        rig.awaitCommitted(topic, 0, backlog + 1);
        assertThat(rig.read(rig.b, topic).stream()
                        .skip(1)
                        .map(record -> Rig.text(record.key()))
                        .toList())
                .isEqualTo(numbers(0, backlog));
        assertThat(app.awaitState(RouteStatus.State.RUNNING).counts().deadLettered())
                .isZero();
    }

    @Test
    void clusterDownAtStartUpIsUnknownThenDownAndStartIsStoredMeanwhile() {
        String topic = rig.topic(rig.a, "in", 1);
        rig.send(rig.a, topic, "before");
        rig.b.stop();

        Rig.App strict = rig.start(".topics=~in", ".start=latest", "kafka.health.startup.grace=0s");
        Rig.App patient =
                rig.start(".topics=~in", ".group=~patient", ".target-topic=~p", "kafka.health.startup.grace=1h");
        Rig.App optional = rig.start(
                ".topics=~in",
                ".group=~optional",
                ".target-topic=~o",
                "kafka.health.startup.grace=0s",
                "secondary.kafka.health.required=false");

        assertThat(strict.health()).isNotEqualTo("UP");
        Stream.of(strict, patient, optional).forEach(app -> app.awaitState(RouteStatus.State.WAITING));
        assertThat(Stream.of(strict, patient, optional).map(Rig.App::health))
                .containsExactly("DOWN", "UNKNOWN", "DEGRADED");
        rig.awaitCommitted(topic, 0, 1);
        rig.send(rig.a, topic, "during");
        rig.b.start();
        assertThat(rig.awaitValues(rig.b, topic, 1)).containsExactly("during");
        await().until(() -> strict.health().equals("UP"));
    }

    @Test
    void sourceOutageShowsOnAPatternRouteAndEndsUnaided() {
        String topic = rig.topic(rig.a, "in", 1);
        rig.send(rig.a, topic, "before");
        Rig.App app = rig.start(".topic-pattern=~.*");
        rig.awaitCommitted(topic, 0, 1);

        rig.a.stop();
        assertThat(app.awaitState(RouteStatus.State.WAITING).waitingForClusters())
                .containsExactly("primary");
        assertThat(app.health()).isEqualTo("DOWN");
        EstateWatch console = new EstateWatch(
                app.context().getBean(BridgeEngine.class),
                Moves.clusters(app),
                app.context().getBean(Schemas.class),
                census -> Optional.empty(),
                Ties::of,
                false);
        await().untilAsserted(() -> assertThat(console.overview(List.of()).findings())
                .filteredOn(finding -> finding.severity() != Finding.Severity.NOTE)
                .extracting(Finding::title)
                .containsExactly("The primary cluster does not answer"));

        rig.a.start();
        rig.send(rig.a, topic, "after");
        rig.awaitCommitted(topic, 0, 2);
        assertThat(values(rig.read(rig.b, topic))).containsExactly("before", "after");
        app.awaitState(RouteStatus.State.RUNNING);
    }
}
