package dev.twinkafka.mirror;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.twinkafka.bridge.Rig;
import dev.twinkafka.bridge.RouteStatus;
import dev.twinkafka.internal.operations.Verdict;
import dev.twinkafka.internal.operations.verify.Comparison;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** MirrorMaker's copies and offsets are written by hand here. The runner's tests use the real one. */
class TakeoverTests {

    private static final String[] OUT = {
        "kafka.cluster.alias=~A", ".topics=~in", ".start=mirror-maker", ".sync-groups=~g.*"
    };
    private static final String[] BACK = {
        "kafka.cluster.alias=~A", ".from=secondary", ".topics=~in", ".group=~back", ".sync-groups=~g.*"
    };

    @RegisterExtension
    final Rig rig = new Rig();

    private final long base = System.currentTimeMillis() - 60_000;
    private String topic;

    @BeforeEach
    void fillTheSource() {
        topic = rig.topic(rig.a, "in", 2);
        rig.send(rig.a, Moves.stamped(topic, base, 0, 100));
    }

    /** It crashed once at 30 and went back to 20, and was killed at 70 with 59 stored. */
    private void mirror() {
        rig.topic(rig.b, "in", 2);
        rig.send(rig.b, Moves.stamped(topic, base, 0, 30));
        rig.send(rig.b, Moves.stamped(topic, base, 20, 70));
        store(59);
    }

    private void store(long offset) {
        String offsets = "mm2-offsets." + rig.name("A") + ".internal";
        rig.b.createTopic(offsets, 2);
        rig.b.send(
                offsets,
                "[\"MirrorSourceConnector\",{\"cluster\":\"" + rig.name("A") + "\",\"partition\":0,\"topic\":\"" + topic
                        + "\"}]",
                "{\"offset\":" + offset + "}");
        rig.b.send(offsets, "not json", "at all");
    }

    @Test
    void copiesOnlyWhatIsLeftAndPlacesGroupsOnBothSidesOfTheLine() {
        mirror();
        rig.send(rig.a, topic, 1, List.of("no stored offset"));
        Map.of("g10", 10, "g40", 40, "g70", 70, "g90", 90)
                .forEach((group, offset) -> rig.commit(rig.a, rig.name(group), topic, 0, offset));
        Rig.App app = rig.start(OUT);

        await().until(() -> Moves.status(app), status -> status.verdict() == Verdict.OK);
        assertThat(Rig.values(rig.read(rig.b, topic))).hasSize(111).endsWith("98", "99", "no stored offset");
        assertThat(Stream.of("g10", "g40", "g70", "g90").map(group -> rig.committed(rig.b, rig.name(group), topic, 0)))
                .containsExactly(10L, 50L, 80L, 100L);
        assertThat(Moves.status(app).groups())
                .filteredOn(group -> group.reason() != null)
                .singleElement()
                .satisfies(group -> {
                    assertThat(group.group()).endsWith("g10");
                    assertThat(group.reason()).contains("may read some records again");
                });
        assertThat(app.verify(topic))
                .extracting(Comparison::records, Comparison::missing, Comparison::repeated)
                .containsExactly(101L, 0L, 10L);
        assertThat(Stream.of(45, 85, 100)
                        .map(offset ->
                                Moves.translate(app, topic + "-0@" + offset).targetOffset()))
                .containsExactly(55L, 95L, 110L);

        rig.deleteRecords(rig.b, topic, 5);
        assertThat(app.verify(topic).missing()).isEqualTo(5);
    }

    @Test
    void routeBackWaitsForTheLineReturnsNoOldCopyAndTakesGroupsHome() {
        mirror();
        Rig.App back = rig.start(BACK);
        assertThat(back.awaitState(RouteStatus.State.BLOCKED).problems().get(0))
                .contains("where they end is not known", "start: mirror-maker");

        rig.start(OUT).awaitState(RouteStatus.State.RUNNING);
        rig.awaitRecords(rig.b, topic, 110);
        rig.send(rig.b, topic, "written there");
        rig.commit(rig.b, rig.name("gInside"), topic, 0, 50);
        rig.commit(rig.b, rig.name("gAll"), topic, 0, 111);

        assertThat(rig.awaitValues(rig.a, topic, 101)).hasSize(101).endsWith("99", "written there");
        await().untilAsserted(() -> assertThat(
                        Stream.of("gInside", "gAll").map(group -> rig.committed(rig.a, rig.name(group), topic, 0)))
                .containsExactly(40L, 101L));
        assertThat(back.verify(topic))
                .extracting(Comparison::records, Comparison::missing)
                .containsExactly(1L, 0L);
    }

    @Test
    void targetThatLacksTheLastStoredRecordIsNotTakenForHistory() {
        rig.topic(rig.b, "in", 2);
        rig.send(rig.b, topic, "its own");
        store(59);

        assertThat(rig.start(OUT)
                        .awaitState(RouteStatus.State.BLOCKED)
                        .problems()
                        .get(0))
                .contains("has no record like that one");
    }

    @Test
    void offsetsThatDoNotFitBlockWithTheFix() {
        store(59);

        assertThat(rig.start(OUT)
                        .awaitState(RouteStatus.State.BLOCKED)
                        .problems()
                        .get(0))
                .contains("missing or empty", "target-topic");
        assertThat(rig.start(".topics=~in", ".start=mirror-maker", ".group=~other")
                        .awaitState(RouteStatus.State.BLOCKED)
                        .problems()
                        .get(0))
                .contains("kafka.cluster.alias");
        assertThat(rig.read(rig.b, topic)).isEmpty();
    }
}
