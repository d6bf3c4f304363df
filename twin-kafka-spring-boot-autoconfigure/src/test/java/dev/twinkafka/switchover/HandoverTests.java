package dev.twinkafka.switchover;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.twinkafka.bridge.Rig;
import dev.twinkafka.internal.cluster.Clusters;
import dev.twinkafka.internal.operations.WrongRequestException;
import dev.twinkafka.internal.operations.move.HandoverRequest;
import dev.twinkafka.internal.operations.move.HandoverResult;
import dev.twinkafka.internal.operations.move.HandoverResult.Outcome;
import dev.twinkafka.internal.runtime.BridgeEngine;
import dev.twinkafka.test.LocalCluster;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class HandoverTests {

    @RegisterExtension
    final Rig rig = new Rig();

    private final String topic = rig.name("orders");
    private final String group = rig.name("mail");
    private Rig.App routes;

    /** The group is not synced, so that only the handover writes its offsets. */
    private void startRoutes(String... more) {
        rig.topic(rig.a, "orders", 1);
        rig.topic(rig.b, "orders", 1);
        routes = rig.start(Moving.and(
                new String[] {
                    ".topics=~orders", "twin-kafka.routes.back.from=secondary", "twin-kafka.routes.back.topics=~orders"
                },
                more));
    }

    @Test
    void groupGoesThereAndBackAndIsNeverRewound() {
        startRoutes();
        writeOn(rig.a, 0, 10);
        assertThat(read(rig.a, 4)).isEqualTo(Rig.numbers(0, 4));

        assertThat(handover("secondary", true, false).outcome()).isEqualTo(Outcome.POSSIBLE);
        assertThat(rig.committed(rig.b, group, topic, 0)).isEqualTo(-1);
        assertThat(handover("secondary", false, false).outcome()).isEqualTo(Outcome.HANDED_OVER);
        assertThat(read(rig.b, 3)).isEqualTo(Rig.numbers(4, 7));
        assertThat(handover("secondary", false, false).outcome()).isEqualTo(Outcome.ALREADY_THERE);
        assertThat(read(rig.b, 1)).containsExactly("7");

        assertThat(handover("primary", false, false).outcome()).isEqualTo(Outcome.HANDED_OVER);
        assertThat(handover("secondary", false, false).outcome()).isEqualTo(Outcome.ALREADY_THERE);
        assertThat(read(rig.a, 1)).containsExactly("8");
        assertThat(handover("secondary", false, false).outcome()).isEqualTo(Outcome.HANDED_OVER);
        assertThat(read(rig.b, 1)).containsExactly("9");
    }

    @Test
    void runThatWasKilledBeforeItsCommitIsFinishedByTheNext() {
        startRoutes();
        writeOn(rig.a, 0, 6);
        read(rig.a, 4);
        handover("secondary", false, false);
        rig.commit(rig.b, group, topic, 0, 1);

        assertThat(handover("secondary", false, false).outcome()).isEqualTo(Outcome.HANDED_OVER);
        assertThat(read(rig.b, 1)).containsExactly("4");
    }

    @Test
    void offsetOfItsOwnBeyondThePlaceIsNeitherTrustedNorRewound() {
        startRoutes();
        writeOn(rig.a, 0, 6);
        read(rig.a, 2);
        rig.commit(rig.b, group, topic, 0, 6);

        assertThat(handover("secondary", false, true).reasons())
                .singleElement()
                .asString()
                .contains("beyond its place", topic + "-0");
        assertThat(rig.committed(rig.b, group, topic, 0)).isEqualTo(6);
    }

    @Test
    void repeatsAreCountedAndNeedConsent() {
        startRoutes();
        routes.close();
        rig.send(rig.a, topic, "a0", "a1", "a2");
        rig.send(rig.b, topic, "b0", "b1");
        routes = rig.start(
                ".topics=~orders", "twin-kafka.routes.back.from=secondary", "twin-kafka.routes.back.topics=~orders");
        Stream.of(rig.a, rig.b).forEach(cluster -> rig.awaitValues(cluster, topic, 5));
        assertThat(read(rig.a, 4)).containsExactly("a0", "a1", "a2", "b0");

        HandoverResult refused = handover("secondary", false, false);
        assertThat(refused.repeats()).isEqualTo(3);
        assertThat(refused.reasons()).singleElement().asString().contains("3 records again", "--accept-repeats");
        assertThat(rig.committed(rig.b, group, topic, 0)).isEqualTo(-1);

        assertThat(handover("secondary", false, true).outcome()).isEqualTo(Outcome.HANDED_OVER);
        assertThat(read(rig.b, 2)).containsExactly("b1", "a0");

        // It has had a1 and a2 on the primary, and b1 since.
        assertThat(handover("primary", false, false).partitions())
                .singleElement()
                .extracting(HandoverResult.Position::targetOffset)
                .isEqualTo(5L);
    }

    @Test
    void membersAreWaitedForAndNoLongerThanTheLimit() {
        startRoutes(".sync-groups=~mail");
        writeOn(rig.a, 0, 3);
        rig.awaitCommitted(topic, 0, 3);
        Consumer<byte[], byte[]> member = rig.consumer(rig.a, Map.of("group.id", group, "client.id", "mailer"));
        member.subscribe(List.of(topic));
        await().pollInSameThread()
                .until(() -> !member.poll(Duration.ofMillis(50)).isEmpty());
        member.commitSync(Map.of(new TopicPartition(topic, 0), new OffsetAndMetadata(2)));

        assertThat(handover("secondary", true, false).warnings())
                .anyMatch(warning -> warning.contains("still has members"));
        assertThat(run(new HandoverRequest(group, "secondary", false, false, Duration.ZERO), waiting -> {})
                        .reasons())
                .singleElement()
                .asString()
                .contains("mailer");
        HandoverResult result = run(
                new HandoverRequest(group, "secondary", false, false, Duration.ofMinutes(1)),
                waiting -> member.close());

        assertThat(result.outcome()).isEqualTo(Outcome.HANDED_OVER);
        assertThat(read(rig.b, 1)).containsExactly("2");
    }

    @Test
    void groupOfANameIsRefusedWithItsCommand() {
        rig.topic(rig.a, "orders", 1);
        routes = Moving.member(rig, List.of(Moving.Billing.class), Moving.ROUTES);

        await().ignoreException(WrongRequestException.class)
                .untilAsserted(() -> assertThat(run(
                                        new HandoverRequest(
                                                rig.name("billing"), "secondary", true, false, Duration.ZERO),
                                        waiting -> {})
                                .reasons())
                        .singleElement()
                        .asString()
                        .contains("switchover --name " + rig.name("shop") + " --to secondary"));
    }

    @Test
    void unknownGroupOrClusterListsTheKnown() {
        startRoutes();
        rig.commit(rig.a, group, topic, 0, 0);

        assertThatThrownBy(() -> handover("moon", true, false))
                .isInstanceOf(WrongRequestException.class)
                .hasMessageContainingAll("'moon'", "primary, secondary");
        assertThatThrownBy(() ->
                        run(new HandoverRequest("nobody", "secondary", true, false, Duration.ZERO), waiting -> {}))
                .isInstanceOf(WrongRequestException.class)
                .hasMessageContainingAll("'nobody'", "The groups are");
    }

    private void writeOn(LocalCluster cluster, int from, int to) {
        rig.send(cluster, topic, 0, Rig.numbers(from, to));
        rig.awaitValues(cluster == rig.a ? rig.b : rig.a, topic, to);
    }

    private List<String> read(LocalCluster cluster, int count) {
        List<String> values = new ArrayList<>();
        try (Consumer<byte[], byte[]> consumer =
                rig.consumer(cluster, Map.of("group.id", group, "max.poll.records", 1, "enable.auto.commit", false))) {
            consumer.assign(List.of(new TopicPartition(topic, 0)));
            await().pollInSameThread().until(() -> {
                consumer.poll(Duration.ofMillis(50)).forEach(record -> values.add(Rig.text(record.value())));
                return values.size() == count;
            });
            consumer.commitSync();
        }
        return values;
    }

    /** Once the routes have committed, which shows that they run. */
    private HandoverResult handover(String to, boolean dryRun, boolean acceptRepeats) {
        await().until(() -> rig.committed(rig.a, rig.group(), topic, 0) >= 0
                && rig.committed(rig.b, rig.name("app") + ".back", topic, 0) >= 0);
        return run(new HandoverRequest(group, to, dryRun, acceptRepeats, Duration.ofMinutes(1)), waiting -> {});
    }

    private HandoverResult run(HandoverRequest request, java.util.function.Consumer<String> progress) {
        return request.run(
                routes.context().getBean(Clusters.class),
                routes.context().getBean(BridgeEngine.class).routes(),
                progress);
    }
}
