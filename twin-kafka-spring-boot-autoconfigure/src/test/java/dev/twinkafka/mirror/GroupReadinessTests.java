package dev.twinkafka.mirror;

import static dev.twinkafka.bridge.Rig.numbers;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.twinkafka.bridge.Rig;
import dev.twinkafka.bridge.RouteStatus;
import dev.twinkafka.bridge.Troubled;
import dev.twinkafka.internal.cluster.admin.AdminCalls;
import dev.twinkafka.test.LocalCluster;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.protocol.ApiKeys;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.api.parallel.ResourceLock;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Execution(ExecutionMode.CONCURRENT)
class GroupReadinessTests {

    private static final String[] BOTH_WAYS = {
        ".topics=~in",
        ".sync-groups=~g.*",
        "twin-kafka.routes.back.from=secondary",
        "twin-kafka.routes.back.topics=~in",
        "twin-kafka.routes.back.sync-groups=~g.*"
    };

    @RegisterExtension
    final Rig rig = new Rig();

    @Test
    void rewindStandsAgainstTheWayBackAndARestart() {
        String topic = rig.topic(rig.a, "in", 1);
        rig.send(rig.a, topic, 0, numbers(0, 1000));
        rig.commit(rig.a, rig.name("gSynced"), topic, 0, 1000);
        Rig.App app = rig.start(BOTH_WAYS);
        awaitPosition(rig.b, "gSynced", 1000);
        // This one has run on the secondary, so the position there is its own.
        rig.commit(rig.b, rig.name("gFailedBack"), topic, 0, 1000);
        awaitPosition(rig.a, "gFailedBack", 1000);
        awaitRounds();

        Stream.of("gSynced", "gFailedBack").forEach(group -> rig.commit(rig.a, rig.name(group), topic, 0, 200));
        awaitRounds();
        app.close();
        app = rig.start(BOTH_WAYS);
        awaitRounds();

        for (String group : List.of("gSynced", "gFailedBack")) {
            assertThat(rig.committed(rig.a, rig.name(group), topic, 0))
                    .as(group)
                    .isEqualTo(200);
            awaitNotReady(app, group, "is ahead of the source's");
        }
        rig.commit(rig.a, rig.name("gSynced"), topic, 0, 1000);
        awaitReady(app, "gSynced");
    }

    @Test
    @ResourceLock(Troubled.LOCK)
    void positionIsCarriedOnToAThirdClusterAndNotRoundTheRing() {
        LocalCluster c = Troubled.get().cluster;
        String topic = rig.topic(rig.a, "in", 1);
        rig.send(rig.a, topic, 0, numbers(0, 10));
        rig.commit(rig.a, rig.name("g"), topic, 0, 7);
        List<Rig.App> ring = Stream.of(List.of(rig.a, rig.b), List.of(rig.b, c), List.of(c, rig.a))
                .map(pair -> rig.start(
                        ".topics=~in",
                        ".sync-groups=~g.*",
                        "spring.kafka.bootstrap-servers=" + pair.get(0).bootstrapServers(),
                        "secondary.kafka.bootstrap-servers=" + pair.get(1).bootstrapServers()))
                .toList();
        awaitPosition(c, "g", 7);

        rig.commit(rig.a, rig.name("g"), topic, 0, 2);

        awaitNotReady(ring.get(0), "g", "is ahead");
        // A new group goes round the ring's last step, so that step has had a whole round since the rewind.
        rig.commit(c, rig.name("gLater"), topic, 0, 0);
        awaitPosition(rig.a, "gLater", 0);
        awaitReady(ring.get(2), "g");
        assertThat(rig.committed(rig.a, rig.name("g"), topic, 0)).isEqualTo(2);
    }

    @Test
    void groupIsNotReadyWhileTheCopyIsBehindIt() {
        String topic = rig.topic(rig.a, "in", 1);
        rig.send(rig.a, topic, 0, numbers(0, 10));
        Rig.App app = rig.start(".topics=~in", ".sync-groups=~g");
        rig.awaitCommitted(topic, 0, 10);
        app.bridges().pause("r");
        rig.send(rig.a, topic, 0, numbers(10, 30));
        rig.commit(rig.a, rig.name("g"), topic, 0, 30);

        awaitNotReady(app, "g", "up to offset 30, and the copy has only reached 10");
        app.bridges().resume("r");

        awaitReady(app, "g");
        assertThat(rig.committed(rig.b, rig.name("g"), topic, 0)).isEqualTo(30);
    }

    @Test
    void targetsOwnRecordIsNotedOnlyWhereSomethingWouldBeReadAgain() {
        String topic = rig.topic(rig.a, "in", 1);
        rig.send(rig.a, topic, "0");
        Rig.App app = rig.start(".topics=~in", ".sync-groups=~g.*");
        rig.awaitCommitted(topic, 0, 1);
        rig.send(rig.b, topic, "the target's own");
        rig.send(rig.a, topic, 0, numbers(1, 650));
        rig.awaitCommitted(topic, 0, 650);

        rig.commit(rig.a, rig.name("gBefore"), topic, 0, 1);
        rig.commit(rig.a, rig.name("gBeyond"), topic, 0, 650);

        awaitReady(app, "gBefore");
        awaitNotReady(app, "gBeyond", topic + "-0@1");
        assertThat(app.status().groups())
                .extracting(GroupPosition::note)
                .satisfiesExactly(
                        note -> assertThat(note).isNull(),
                        note -> assertThat(note).contains("not a copy from the source"));
    }

    @Test
    @ResourceLock(Troubled.LOCK)
    void manyGroupsTakeFewRequests() {
        Troubled troubled = Troubled.get();
        String topic = rig.topic(rig.a, "in", 1);
        rig.send(rig.a, topic, 0, numbers(0, 100));
        IntStream.range(0, 100).forEach(group -> rig.commit(rig.a, rig.name("g" + group), topic, 0, group));
        Rig.App app = rig.start(
                ".topics=~in",
                ".sync-groups=~g.*",
                "secondary.kafka.bootstrap-servers=" + troubled.cluster.bootstrapServers());
        awaitPosition(troubled.cluster, "g99", 99);
        app.awaitStatus(status -> status.groups().size() == 100);
        int before = troubled.proxy.requests(ApiKeys.OFFSET_FETCH);

        rig.commit(rig.a, rig.name("g99"), topic, 0, 100);

        awaitPosition(troubled.cluster, "g99", 100);
        assertThat(troubled.proxy.requests(ApiKeys.OFFSET_FETCH) - before).isLessThan(10);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void groupIsNotReadyWhileTheTargetLacksWhatItHasNotRead(boolean targetHasRecords) {
        String topic = rig.topic(rig.a, "in", 1);
        rig.send(rig.a, topic, 0, numbers(0, 500));
        rig.commit(rig.a, rig.name("g"), topic, 0, 10);
        Rig.App app = rig.start(".topics=~in", ".sync-groups=~g", ".start=latest");
        rig.awaitCommitted(topic, 0, 500);
        if (targetHasRecords) {
            rig.send(rig.a, topic, "500");
        }

        awaitNotReady(app, "g", "from offset 10, and the target has nothing before offset 500");

        rig.commit(rig.a, rig.name("g"), topic, 0, 500);
        awaitReady(app, "g");
    }

    @Test
    void positionCarriesTheLeaderEpochAndIsNotReadyBeyondTheEnd() {
        String topic = rig.topic(rig.a, "in", 1);
        rig.send(rig.a, topic, 0, numbers(0, 10));
        rig.commit(rig.a, rig.name("g"), topic, 0, 10);
        rig.commit(rig.a, rig.name("gBeyond"), topic, 0, 10);
        rig.topic(rig.b, "in", 1);
        rig.commit(rig.b, rig.name("gBeyond"), topic, 0, 20);
        Rig.App app = rig.start(".topics=~in", ".sync-groups=~g.*");

        awaitNotReady(app, "gBeyond", "is beyond the end");
        awaitPosition(rig.b, "g", 10);
        assertThat(new AdminCalls(rig.b.admin())
                        .groups()
                        .committed(rig.name("g"))
                        .values())
                .singleElement()
                .extracting(OffsetAndMetadata::leaderEpoch)
                .isEqualTo(Optional.of(0));
    }

    @Test
    void groupIsNotReadyWhileAnotherInstanceIsBehindInOneOfItsTopics() {
        List<String> topics = List.of(rig.topic(rig.a, "in", 1), rig.topic(rig.a, "two", 1));
        List<Rig.App> apps = Stream.generate(() -> rig.start(".topics=~in,~two", ".sync-groups=~g"))
                .limit(2)
                .toList();
        await().until(() -> apps.stream()
                .allMatch(app ->
                        app.status().partitions().size() == 1 && app.status().lag() == 0));
        apps.get(1).bridges().pause("r");
        for (String topic : topics) {
            rig.send(rig.a, topic, "0");
            rig.commit(rig.a, rig.name("g"), topic, 0, 1);
        }
        awaitNotReady(apps.get(0), "g", apps.get(1).status().partitions().get(0).topic() + "-0 up to offset 1");

        apps.get(1).bridges().resume("r");

        awaitReady(apps.get(0), "g");
        assertThat(topics).allMatch(topic -> rig.committed(rig.b, rig.name("g"), topic, 0) == 1);
    }

    @Test
    void emptyTopicThatAGroupReadsGetsItsTargetUnderARenamingPattern() {
        String topic = rig.topic(rig.a, "in", 1);
        rig.commit(rig.a, rig.name("g"), topic, 0, 0);

        awaitReady(rig.start(".topic-pattern=~in", ".target-topic={source}.{topic}", ".sync-groups=~g"), "g");

        assertThat(rig.committed(rig.b, rig.name("g"), "primary." + topic, 0)).isZero();
    }

    @Test
    void entryThatMatchesNoGroupIsAWarning() {
        String topic = rig.topic(rig.a, "in", 1);
        rig.commit(rig.a, rig.name("billing"), topic, 0, 0);

        Rig.App app = rig.start(".topics=~in", ".sync-groups=~billing, ~shiping");

        assertThat(app.awaitStatus(status -> !status.notices().isEmpty()).notices())
                .singleElement()
                .asString()
                .contains("shiping', which matches no group")
                .doesNotContain("billing");
    }

    private void awaitPosition(LocalCluster cluster, String group, long offset) {
        await().until(() -> rig.committed(cluster, rig.name(group), rig.name("in"), 0) == offset);
    }

    private void awaitReady(Rig.App app, String group) {
        app.awaitStatus(status -> positionsOf(status, group).anyMatch(GroupPosition::ready));
    }

    private void awaitNotReady(Rig.App app, String group, String reason) {
        app.awaitStatus(status -> positionsOf(status, group)
                .anyMatch(position -> !position.ready() && position.reason().contains(reason)));
    }

    private Stream<GroupPosition> positionsOf(RouteStatus status, String group) {
        return status.groups().stream().filter(position -> position.group().equals(rig.name(group)));
    }

    /** Until each direction has carried the commit of a new group, and so has had a whole round. */
    private void awaitRounds() {
        String out = "g" + UUID.randomUUID();
        String back = "g" + UUID.randomUUID();
        rig.commit(rig.a, rig.name(out), rig.name("in"), 0, 0);
        rig.commit(rig.b, rig.name(back), rig.name("in"), 0, 0);
        awaitPosition(rig.b, out, 0);
        awaitPosition(rig.a, back, 0);
    }
}
