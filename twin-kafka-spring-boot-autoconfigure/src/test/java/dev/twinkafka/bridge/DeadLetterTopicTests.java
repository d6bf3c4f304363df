package dev.twinkafka.bridge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.twinkafka.internal.operations.WaitingLetters;
import dev.twinkafka.mirror.Moves;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Isolated;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

@Isolated("It captures the log")
@ExtendWith(OutputCaptureExtension.class)
class DeadLetterTopicTests {

    @RegisterExtension
    final Rig rig = new Rig();

    @Test
    void lettersAreKeptForGoodAndReplayedOnceThoughTheGroupsOffsetsAreGone() {
        String topic = rig.topic(rig.a, "in", 1, "retention.ms=-1");
        rig.send(rig.a, topic, "bad1");
        Rig.App app = start();
        rig.awaitCommitted(topic, 0, 1);
        assertKeptForGood();
        app.context().getBean(FailureTests.Picky.class).forgiven.add("bad1");
        assertThat(Rig.get(app.bridges().replay("r"))).isEqualTo(1);

        // As Kafka does once a group has been empty for offsets.retention.minutes.
        await().ignoreExceptions()
                .untilAsserted(() -> Rig.get(rig.a
                        .admin()
                        .deleteConsumerGroups(List.of(rig.group() + ".replay"))
                        .all()));
        rig.send(rig.a, topic, "bad2");
        rig.awaitCommitted(topic, 0, 2);
        app.context().getBean(FailureTests.Picky.class).forgiven.add("bad2");

        assertThat(WaitingLetters.of(Moves.route(app, "r"), Moves.clusters(app).primary(), 5)
                        .count())
                .isEqualTo(1);
        assertThat(Rig.get(app.bridges().replay("r"))).isEqualTo(1);
        assertThat(Rig.values(rig.read(rig.b, topic))).containsExactly("bad1", "bad2");
    }

    @Test
    void topicThatARouteMadeWithTheClustersRetentionIsKeptForGood(CapturedOutput log) {
        rig.topic(rig.a, "in", 1);
        String letters = rig.topic(rig.a, "dlq", 1, "cleanup.policy=delete", "max.message.bytes=1114124");

        start();

        assertKeptForGood();
        await().untilAsserted(() -> assertThat(log).contains("gave its dead-letter topic " + letters));
    }

    @Test
    void someoneElsesTopicIsLeftAloneAndItsRetentionNamed() {
        rig.topic(rig.a, "in", 1);
        String letters = rig.topic(rig.a, "dlq", 1);
        String retention = rig.setting(rig.a, letters, "retention.ms");

        start().awaitStatus(status -> status.notices().toString().contains("default retention.ms=" + retention));

        assertThat(rig.setting(rig.a, letters, "retention.ms"))
                .isEqualTo(retention)
                .isNotEqualTo("-1");
    }

    private void assertKeptForGood() {
        await().untilAsserted(() -> assertThat(List.of("retention.ms", "retention.bytes", "cleanup.policy"))
                .map(key -> rig.setting(rig.a, rig.name("dlq"), key))
                .containsExactly("-1", "-1", "delete"));
    }

    private Rig.App start() {
        return rig.start(
                List.of(FailureTests.Picky.class),
                ".topics=~in",
                ".handler=check",
                ".dlq-topic=~dlq",
                ".max-retries=0");
    }
}
