package dev.twinkafka.mirror;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.twinkafka.bridge.Rig;
import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.admin.AdminCalls;
import dev.twinkafka.internal.cluster.admin.GroupCalls;
import dev.twinkafka.internal.cluster.admin.TopicSettings;
import dev.twinkafka.internal.operations.GroupReadiness;
import dev.twinkafka.internal.operations.MovePlan;
import dev.twinkafka.internal.operations.MoveStatus;
import dev.twinkafka.internal.operations.Verdict;
import dev.twinkafka.internal.operations.WaitingLetters;
import dev.twinkafka.internal.operations.WrongRequestException;
import dev.twinkafka.internal.operations.verify.Comparison;
import dev.twinkafka.internal.runtime.BridgeEngine;
import dev.twinkafka.internal.sync.topic.FurtherSettings;
import dev.twinkafka.internal.sync.topic.FurtherSettingsUpdate;
import dev.twinkafka.test.LocalCluster;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MoveTests {

    private static final String IDLE = "twin-kafka.auto-startup=false";

    @RegisterExtension
    final Rig rig = new Rig();

    private final long base = System.currentTimeMillis() - 60_000;

    @Test
    void statusIsGreenOnlyOnceAllIsCopiedAndEveryReaderIsReadyOrIgnored() {
        String topic = rig.topic(rig.a, "in", 1);
        rig.send(rig.a, topic, 0, Rig.numbers(0, 10));
        Stream.of("billing", "audit", "report").forEach(group -> rig.commit(rig.a, rig.name(group), topic, 0, 4));
        Rig.App misspelt = rig.start(IDLE, ".topics=~in", ".sync-groups=~biling,~audit", ".ignore-groups=~report");

        assertThat(Moves.plan(misspelt).move().groups())
                .extracting(MovePlan.Group::treatment)
                .containsExactly("synced", "left out", "ignored");
        assertThat(Moves.status(misspelt).routes().get(0).lag()).isEqualTo(10);
        assertThat(Moves.catchUp(misspelt).verdict()).isEqualTo(Verdict.OK);
        MoveStatus status = Moves.status(misspelt);
        assertThat(status.verdict()).isEqualTo(Verdict.DATA_PROBLEM);
        assertThat(status.groups())
                .extracting(GroupReadiness::state)
                .containsExactly(
                        GroupReadiness.State.NOT_READY, GroupReadiness.State.READY, GroupReadiness.State.IGNORED);
        assertThat(status.groups().get(0).reason()).contains("twin-kafka.routes.r.sync-groups");

        Rig.App right = rig.start(IDLE, ".topics=~in", ".sync-groups=~billing,~audit", ".ignore-groups=~report");
        assertThat(Moves.status(right).groups().get(0).reason()).contains("yet to be written");
        assertThat(rig.committed(rig.b, rig.name("billing"), topic, 0))
                .as("status writes nothing")
                .isEqualTo(-1);
        Moves.catchUp(right);
        assertThat(Moves.status(right).verdict()).isEqualTo(Verdict.OK);

        rig.commit(rig.a, rig.name("audit"), topic, 0, 2);
        assertThat(Moves.status(right).groups().get(0).reason()).contains("ahead of the source's");
        rig.delete(rig.b, topic);
        assertThat(Moves.status(right).problems()).singleElement().asString().contains("deleted or truncated");
    }

    @Test
    void statusSeesAReaderThatHasNeverCommittedAndListsDeadLetters() {
        String topic = rig.topic(rig.a, "in", 1);
        rig.topic(rig.b, "in", 1, "max.message.bytes=1000");
        rig.send(
                rig.a,
                topic,
                "small",
                new Random(1).ints(2_000).mapToObj(Integer::toHexString).collect(Collectors.joining()));
        Rig.App app = rig.start(IDLE, ".topics=~in", ".dlq-topic=~dlq", ".sync-groups=~.*");
        Moves.catchUp(app);
        Consumer<byte[], byte[]> onSource = join(rig.a, topic);

        MoveStatus status = Moves.status(app);
        assertThat(status.groups())
                .singleElement()
                .extracting(GroupReadiness::reason)
                .asString()
                .contains("no offset there");
        assertThat(status.deadLetters().get(0).letters())
                .singleElement()
                .extracting(WaitingLetters.Letter::origin)
                .isEqualTo(topic + "-0@1");

        onSource.commitSync();
        onSource.close();
        join(rig.b, topic);
        assertThat(Moves.status(app).groups())
                .singleElement()
                .extracting(GroupReadiness::state)
                .isEqualTo(GroupReadiness.State.ON_TARGET);
    }

    @Test
    void topicThatWasMadeAgainIsBehindFromItsBeginningWhateverTheRoutesStart() {
        String topic = rig.topic(rig.a, "in", 1);
        Rig.App app = rig.start(IDLE, ".topics=~in", ".start=latest");
        Moves.catchUp(app);
        GroupCalls groups = new AdminCalls(rig.a.admin()).groups();
        Map<TopicPartition, OffsetAndMetadata> earlier = groups.committed(rig.group());
        rig.recreate(rig.a, topic);
        rig.send(rig.a, topic, 0, Rig.numbers(0, 3));
        // As a commit that was under way during the deletion leaves it.
        Rig.get(groups.commit(rig.group(), earlier));

        assertThat(Moves.status(app).routes().get(0).lag()).isEqualTo(3);
    }

    private Consumer<byte[], byte[]> join(LocalCluster cluster, String topic) {
        Consumer<byte[], byte[]> consumer =
                rig.closeLater(rig.consumer(cluster, Map.of("group.id", rig.name("reader"))));
        consumer.subscribe(List.of(topic));
        await().pollInSameThread()
                .until(() -> !consumer.poll(Duration.ofMillis(50)).isEmpty());
        return consumer;
    }

    @Test
    void endSinceAndTranslateCutTheLogByTime() {
        String topic = rig.topic(rig.a, "in", 1);
        rig.send(rig.a, Moves.stamped(topic, base, 0, 30));
        Rig.App app = rig.start(
                IDLE,
                ".topics=~in",
                ".start=" + Instant.ofEpochMilli(base + 10),
                ".end=" + Instant.ofEpochMilli(base + 20));

        assertThat(Moves.catchUp(app).routes().get(0).counts().filtered()).isEqualTo(10);
        assertThat(Rig.values(rig.read(rig.b, topic))).isEqualTo(Rig.numbers(10, 20));
        assertThat(Moves.verify(app, null).routes().get("r").get(0).missing()).isEqualTo(10);
        assertThat(Moves.verify(app, Instant.ofEpochMilli(base + 12))
                        .routes()
                        .get("r")
                        .get(0))
                .extracting(Comparison::records, Comparison::missing)
                .containsExactly(8L, 0L);
        assertThat(Moves.translate(app, topic + "-0@15").target()).isEqualTo(topic + "-0@5");
        assertThat(Moves.translate(app, topic + "-0@3").verdict()).isEqualTo(Verdict.DATA_PROBLEM);
        assertThatThrownBy(() -> Moves.translate(app, "other-0@3")).isInstanceOf(WrongRequestException.class);
    }

    @ParameterizedTest
    @ValueSource(strings = {"at-least-once", "exactly-once"})
    void newRouteBackBeginsPastTheCopiesAndNeverPastTheTargetsOwnRecords(String delivery) {
        String topic = rig.topic(rig.a, "in", 1);
        Rig.App out = rig.start(".topics=~in", ".delivery=" + delivery);
        for (int count = 300; count <= 900; count += 300) {
            rig.send(rig.a, topic, 0, Rig.numbers(count - 300, count));
            rig.awaitCommitted(topic, 0, count);
        }
        rig.send(rig.b, topic, "own");
        rig.send(rig.a, topic, 0, Rig.numbers(900, 1_200));
        rig.awaitCommitted(topic, 0, 1_200);
        out.close();

        // Paused, it reads nothing, so its offset is where it began.
        Rig.App back = rig.start(IDLE, ".from=secondary", ".topics=~in", ".group=~back");
        back.bridges().pause("r");
        back.context().getBean(BridgeEngine.class).start();
        long own = rig.read(rig.b, topic).get(900).offset();
        assertThat(await().until(() -> rig.committed(rig.b, rig.name("back"), topic, 0), offset -> offset >= 0))
                .isBetween(900L, own);

        back.bridges().resume("r");
        assertThat(rig.awaitValues(rig.a, topic, 1_201)).hasSize(1_201).endsWith("own");
    }

    @Test
    void allSettingsAreCopiedAndFollowedButThoseThatWouldHarmOrWereOverridden() {
        String topic = rig.topic(
                rig.a,
                "in",
                1,
                "compression.type=zstd",
                "segment.ms=7200000",
                "flush.messages=500",
                "message.timestamp.type=LogAppendTime",
                "min.insync.replicas=2",
                "leader.replication.throttled.replicas=0:1");
        Rig.App app = rig.start(IDLE, ".topics=~in", ".topic-settings=all");
        assertThat(Moves.plan(app).move().settings())
                .extracting(setting -> setting.key() + " " + setting.treatment().split(":")[0])
                .contains(
                        "compression.type copied",
                        "message.timestamp.type held back",
                        "min.insync.replicas held back",
                        "leader.replication.throttled.replicas left out");

        assertThat(Moves.catchUp(app).warnings())
                .singleElement()
                .asString()
                .contains("message.timestamp.type=LogAppendTime held back", "min.insync.replicas=2 held back");
        awaitSettings(
                topic,
                "compression.type=zstd",
                "segment.ms=7200000",
                "message.timestamp.type=CreateTime",
                "leader.replication.throttled.replicas=");

        rig.configure(rig.a, topic, "compression.type", "gzip");
        rig.configure(rig.b, topic, "segment.ms", "3600000");
        assertThat(new AdminCalls(rig.a.admin()).alter(topic, Map.of(), Set.of("flush.messages")))
                .isNull();
        await().until(() -> !"500".equals(rig.setting(rig.a, topic, "flush.messages")));
        assertThat(Moves.catchUp(app).warnings().get(0)).contains("segment.ms=3600000, not 7200000");
        awaitSettings(topic, "compression.type=gzip", "segment.ms=3600000", "flush.messages=" + Long.MAX_VALUE);
    }

    @Test
    void settingThatTheTargetRefusesIsReportedAndStopsNoOther() {
        String topic = rig.topic(rig.b, "in", 1);
        Cluster target = Moves.clusters(rig.start(IDLE, ".topics=~in")).secondary();
        FurtherSettings wanted = new FurtherSettings(
                Map.of("compression.type", "zstd", "vendor.only", "1"), Set.of(), List.of(), Set.of());

        FurtherSettingsUpdate update =
                FurtherSettingsUpdate.apply(target, topic, new TopicSettings(Map.of(), Map.of()), wanted);

        assertThat(update.notes()).singleElement().asString().contains("vendor.only=1", "refused");
        assertThat(update.problem()).isNull();
        awaitSettings(topic, "compression.type=zstd");
    }

    private void awaitSettings(String topic, String... settings) {
        await().untilAsserted(() -> assertThat(Stream.of(settings)
                        .map(setting -> setting.split("=")[0])
                        .map(key -> key + "=" + rig.setting(rig.b, topic, key)))
                .containsExactly(settings));
    }
}
