package dev.twinkafka.bridge;

import static dev.twinkafka.bridge.Rig.values;
import static org.assertj.core.api.Assertions.assertThat;

import dev.twinkafka.internal.cluster.Clusters;
import dev.twinkafka.internal.operations.OrderResult;
import dev.twinkafka.internal.operations.Orders;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.runtime.BridgeEngine;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Instances share the partitions that a route is pinned to. */
@Execution(ExecutionMode.CONCURRENT)
class PinnedPartitionsTests {

    @RegisterExtension
    final Rig rig = new Rig();

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            value = {"0,2;0,2;classic", "0;2;consumer", "0,2;2,7;auto"})
    void eachPinnedPartitionIsCopiedOnce(String first, String second, String protocol) {
        String topic = rig.topic(rig.a, "in", 3);
        List<Rig.App> apps = Stream.of(first, second)
                .map(pins -> rig.start(
                        ".topics=~in",
                        ".partition=" + pins,
                        "spring.kafka.consumer.properties.group.protocol=" + protocol))
                .toList();
        apps.forEach(app -> app.awaitStatus(status -> status.partitions().size() == 1));

        IntStream.range(0, 3).forEach(partition -> rig.send(rig.a, topic, partition, List.of("p" + partition)));
        rig.awaitCommitted(topic, 0, 1);
        rig.awaitCommitted(topic, 2, 1);
        apps.get(1).close();
        rig.send(rig.a, topic, "later");
        rig.awaitCommitted(topic, 0, 2);

        assertThat(values(rig.read(rig.b, topic))).containsExactly("p0", "later", "p2");
    }

    @Test
    void oneInstanceReplays() {
        String topic = rig.topic(rig.a, "in", 1);
        String[] settings = {".topics=~in", ".partition=0", ".dlq-topic=~dlq", ".max-retries=0"};
        rig.send(rig.a, topic, "bad1", "bad2");
        Rig.App picky = rig.start(
                List.of(FailureTests.Picky.class),
                Stream.concat(Stream.of(settings), Stream.of(".handler=check")).toArray(String[]::new));
        rig.awaitCommitted(topic, 0, 2);
        picky.close();
        List<Rig.App> apps = List.of(rig.start(settings), rig.start(settings));
        apps.forEach(app -> app.awaitState(RouteStatus.State.RUNNING));

        Route route = apps.get(0).context().getBean(BridgeEngine.class).routes().get(0);
        OrderResult result = new Orders(
                        route, apps.get(0).context().getBean(Clusters.class).primary(), "test", Orders.TIMEOUT)
                .replay(List.of(), false);

        assertThat(result.message()).isEqualTo("Replayed 2 dead letters.");
        assertThat(result.acknowledged()).hasSize(2);
        assertThat(apps).filteredOn(app -> app.status().replay() != null).hasSize(1);
        assertThat(values(rig.read(rig.b, topic))).containsExactly("bad1", "bad2");
    }
}
