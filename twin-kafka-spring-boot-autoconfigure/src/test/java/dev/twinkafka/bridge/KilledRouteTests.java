package dev.twinkafka.bridge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.twinkafka.internal.checkpoint.CopyState;
import dev.twinkafka.internal.checkpoint.OffsetNote;
import dev.twinkafka.internal.cluster.admin.AdminCalls;
import dev.twinkafka.internal.provenance.Provenance;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.api.parallel.ResourceLock;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A route that syncs groups leaves out what its predecessor wrote and did not commit, and nothing else. */
@Execution(ExecutionMode.CONCURRENT)
public class KilledRouteTests {

    @RegisterExtension
    final Rig rig = new Rig();

    private final String topic = rig.name("in");

    String copy() {
        return "records";
    }

    private Rig.App start(String... more) {
        return rig.start(
                Stream.concat(Stream.of(".topics=~in", ".sync-groups=~readers", ".copy=" + copy()), Stream.of(more))
                        .toArray(String[]::new));
    }

    /** Runs the route until the target has this many records, and commits none of them. */
    private void killAt(int copies, String... more) {
        OffsetAndMetadata before = stored(rig, topic);
        Rig.App app = start(
                Stream.concat(Stream.of(".commit-interval=1h"), Stream.of(more)).toArray(String[]::new));
        await().until(() -> rig.partitions(rig.b, topic) > 0
                && targetEnd() >= copies
                && app.status().lag() == 0);
        kill(rig, app, topic);
        assertThat(stored(rig, topic).offset()).isEqualTo(before == null ? 0 : before.offset());
    }

    /** Stops it, and puts its group's offset back as a kill would have left it. */
    public static void kill(Rig rig, Rig.App app, String topic) {
        kill(rig, app, topic, stored(rig, topic));
    }

    private static void kill(Rig rig, Rig.App app, String topic, OffsetAndMetadata left) {
        app.close();
        Rig.get(rig.a
                .admin()
                .alterConsumerGroupOffsets(rig.group(), Map.of(new TopicPartition(topic, 0), left))
                .all());
    }

    private static OffsetAndMetadata stored(Rig rig, String topic) {
        return new AdminCalls(rig.a.admin()).groups().committed(rig.group()).get(new TopicPartition(topic, 0));
    }

    private long targetEnd() {
        return new AdminCalls(rig.b.admin()).end(new TopicPartition(topic, 0));
    }

    private void fill(int from, int to) {
        BatchRouteTests.fill(rig, rig.a, topic, from, to);
    }

    private List<String> copiedUpTo(int offset, String... more) {
        try (Rig.App app = start(more)) {
            rig.awaitCommitted(topic, 0, offset);
            assertThat(app.status().counts().missing()).isZero();
        }
        return Rig.values(rig.read(rig.b, topic));
    }

    private static List<String> join(List<String> first, List<String> second) {
        return Stream.concat(first.stream(), second.stream()).toList();
    }

    @Test
    void nothingIsRepeatedAfterKillsBeforeAndAfterTheFirstCommit() {
        rig.topic(rig.a, "in", 1);
        fill(0, 300);
        killAt(300);
        fill(300, 400);
        assertThat(copiedUpTo(400)).isEqualTo(Rig.numbers(0, 400));
        fill(400, 700);
        killAt(700);
        rig.send(rig.b, topic, "its own");
        fill(700, 800);
        killAt(801);
        Rig.App app = start();
        rig.awaitCommitted(topic, 0, 800);
        fill(800, 1_000);
        rig.awaitCommitted(topic, 0, 1_000);

        List<ConsumerRecord<byte[], byte[]>> copies = rig.read(rig.b, topic);
        assertThat(Rig.values(copies))
                .containsOnlyOnce("its own")
                .filteredOn(value -> !value.equals("its own"))
                .isEqualTo(Rig.numbers(0, 1_000));
        assertThat(Provenance.of(copies.get(1_000)) == null).as("forwarded").isEqualTo(copy().equals("batches"));
        assertThat(app.status().counts().copied()).isEqualTo(600);
        assertThat(OffsetNote.parse(stored(rig, topic).metadata()).lastCopy().end())
                .isEqualTo(1_001);
    }

    @Test
    void cleanStopLeavesNothingToLookFor() {
        rig.topic(rig.a, "in", 1);
        Supplier<CopyState.Beyond> noted =
                () -> OffsetNote.parse(stored(rig, topic).metadata()).state().beyond();
        for (int end : List.of(200, 400)) {
            fill(end - 200, end);
            Rig.App app = start();
            rig.awaitCommitted(topic, 0, end);
            assertThat(noted.get()).isEqualTo(CopyState.Beyond.UNKNOWN);
            app.close();
            assertThat(noted.get()).isEqualTo(CopyState.Beyond.NOTHING);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void deadLetterAmongTheCopiesIsCopiedUnlessItWasReplayed(boolean replayed) {
        rig.topic(rig.a, "in", 1);
        rig.topic(rig.b, "in", 1, "max.message.bytes=2000");
        String large = new Random(1).ints(2_000).mapToObj(Integer::toHexString).collect(Collectors.joining());
        Rig.App app = start(".dlq-topic=~dlq", ".max-retries=0");
        app.awaitState(RouteStatus.State.RUNNING);
        OffsetAndMetadata left = stored(rig, topic);
        rig.send(
                rig.a,
                Stream.of("0", large, "2")
                        .map(value -> Rig.record(topic, 0, "k", value))
                        .toList());
        rig.awaitCommitted(topic, 0, 3);
        rig.configure(rig.b, topic, "max.message.bytes", "100000");
        if (replayed) {
            assertThat(Rig.get(app.bridges().replay("r"))).isEqualTo(1);
        }
        kill(rig, app, topic, left);

        assertThat(copiedUpTo(3)).containsExactly("0", "2", large);
    }

    @Test
    void compactedTargetEndsWithEachKeysLastValueAlthoughAnEarlierCopyIsGone() {
        rig.topic(rig.a, "in", 1);
        rig.topic(rig.b, "in", 1, "cleanup.policy=compact,delete");
        rig.send(
                rig.a,
                Stream.of("old", "new")
                        .map(value -> Rig.record(topic, 0, "k", value))
                        .toList());
        killAt(2);
        rig.deleteRecords(rig.b, topic, 1);

        assertThat(copiedUpTo(2)).containsExactly("new", "old", "new");
    }

    @Test
    void operatorsResetCopiesAgainAlsoAfterARestart() {
        rig.topic(rig.a, "in", 1);
        fill(0, 200);
        killAt(200);
        rig.commit(rig.a, rig.group(), topic, 0, 100);
        killAt(300);

        assertThat(copiedUpTo(200))
                .isEqualTo(join(join(Rig.numbers(0, 200), Rig.numbers(100, 200)), Rig.numbers(100, 200)));
    }

    @Test
    void recreatedSourceIsCopiedWhole() {
        rig.topic(rig.a, "in", 1);
        List<ProducerRecord<byte[], byte[]>> same =
                List.of(new ProducerRecord<>(topic, 0, System.currentTimeMillis(), null, Rig.bytes("same")));
        rig.send(rig.a, same);
        killAt(1);
        rig.recreate(rig.a, topic);
        rig.send(rig.a, same);
        killAt(2);

        assertThat(copiedUpTo(1)).containsExactly("same", "same");
    }

    @Test
    void recreatedTargetIsFilledAgainAndOnceOnly() {
        rig.topic(rig.a, "in", 1);
        fill(0, 100);
        copiedUpTo(100);
        fill(100, 300);
        killAt(300);
        rig.recreate(rig.b, topic);

        assertThat(copiedUpTo(300)).isEqualTo(Rig.numbers(0, 300));
    }

    @Test
    void copiesBehindAnotherWritersOpenTransactionCount() {
        rig.topic(rig.a, "in", 1);
        rig.topic(rig.b, "in", 1);
        Producer<byte[], byte[]> other = rig.producer(rig.b, Map.of("transactional.id", rig.name("other")));
        other.initTransactions();
        other.beginTransaction();
        Rig.get(other.send(Rig.record(topic, 0, "k", "open")));
        fill(0, 300);
        killAt(301);
        copiedUpTo(300);
        other.commitTransaction();

        assertThat(rig.awaitValues(rig.b, topic, 301)).isEqualTo(join(List.of("open"), Rig.numbers(0, 300)));
    }

    @Test
    void abortedCopyDoesNotCount() {
        rig.topic(rig.a, "in", 1);
        rig.send(rig.a, topic, "only");
        killAt(1);
        ConsumerRecord<byte[], byte[]> written = rig.read(rig.b, topic).get(0);
        Producer<byte[], byte[]> other = rig.producer(rig.b, Map.of("transactional.id", rig.name("other")));
        other.initTransactions();
        other.beginTransaction();
        Rig.get(other.send(new ProducerRecord<>(
                topic, 0, written.timestamp(), written.key(), written.value(), written.headers())));
        other.abortTransaction();
        await().until(() -> new AdminCalls(rig.b.admin()).stableEnd(new TopicPartition(topic, 0)) == 3);
        rig.deleteRecords(rig.b, topic, 1);

        assertThat(copiedUpTo(1)).containsExactly("only");
    }

    @Test
    @Tag("slow")
    void searchBeginsAtTheFirstRecordsTimeAndEndsWhereOthersWriteMuch() {
        rig.topic(rig.a, "in", 1);
        rig.topic(rig.b, "in", 1);
        List<String> others = Collections.nCopies(260_000, "x");
        rig.send(rig.b, topic, 0, others);
        fill(0, 200);
        killAt(260_200);
        rig.send(rig.b, topic, 0, others);
        Rig.App app = start();
        rig.awaitCommitted(topic, 0, 200);

        assertThat(targetEnd()).isEqualTo(520_200);
        assertThat(app.status().notices()).anyMatch(notice -> notice.contains("250000 records in a row"));
    }

    @Test
    @Tag("slow")
    @ResourceLock(Troubled.LOCK)
    void sourceThatWasCutBackHasItsNewRecordsCopied() throws Exception {
        Rig cut = new Rig(Troubled.get().cluster, rig.b);
        rig.closeLater(() -> cut.afterEach(null));
        String name = cut.topic(cut.a, "in", 1);
        String[] route = {".topics=~in", ".sync-groups=~readers", ".copy=" + copy(), ".commit-interval=1h"};
        BatchRouteTests.fill(cut, cut.a, name, 0, 200);
        Rig.App app = cut.start(route);
        cut.awaitRecords(cut.b, name, 200);
        kill(cut, app, name);
        Troubled.get().losePowerAndTruncate(100, name);
        // The same keys and values at the same offsets, but later.
        BatchRouteTests.fill(cut, cut.a, name, 100, 250);
        cut.start(route);

        assertThat(cut.awaitValues(cut.b, name, 350)).isEqualTo(join(Rig.numbers(0, 200), Rig.numbers(100, 250)));
    }

    @Test
    @Tag("slow")
    @ResourceLock(Troubled.LOCK)
    void writeThatWasStoredAndAnsweredWithAnErrorIsNotRepeated() {
        Rig failing = new Rig(rig.a, Troubled.get().cluster);
        rig.closeLater(() -> failing.afterEach(null));
        String name = failing.topic(failing.a, "in", 1);
        BatchRouteTests.fill(failing, failing.a, name, 0, 200);
        failing.start(".topics=~in", ".sync-groups=~readers", ".copy=" + copy());
        failing.awaitCommitted(name, 0, 200);
        Troubled.get().proxy.storeAndRefuseWrites(Errors.UNKNOWN_SERVER_ERROR, 1);
        BatchRouteTests.fill(failing, failing.a, name, 200, 250);
        failing.awaitCommitted(name, 0, 250);

        assertThat(Troubled.get().proxy.refusals()).isEqualTo(1);
        assertThat(Rig.values(failing.read(failing.b, name))).isEqualTo(Rig.numbers(0, 250));
    }
}
