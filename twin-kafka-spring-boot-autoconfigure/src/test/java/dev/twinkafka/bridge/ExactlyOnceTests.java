package dev.twinkafka.bridge;

import static dev.twinkafka.bridge.Rig.numbers;
import static dev.twinkafka.bridge.Rig.values;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.twinkafka.listener.BridgeListener;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.TransactionListing;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ExactlyOnceTests {

    private static final String ONCE = ".delivery=exactly-once";

    @RegisterExtension
    final Rig rig = new Rig();

    static class FanOut {

        @BridgeListener(id = "r", topics = "${rig}in", delivery = "exactly-once", concurrency = "2")
        List<String> twiceOrNever(String number) {
            return Integer.parseInt(number) % 3 == 0 ? List.of() : List.of(number + "a", number + "b");
        }
    }

    @Test
    void handlerResultsArriveOnceThroughFencingAndProducersDoNotGrowWithPartitions() {
        String topic = rig.topic(rig.a, "in", 12);
        IntStream.range(0, 12).forEach(partition -> rig.send(rig.a, topic, partition, numbers(0, 300)));
        Rig.App app = rig.start(List.of(FanOut.class), ".max-bytes-per-second=12KB");
        app.awaitStatus(status -> status.counts().copied() > 0);

        List<String> ids = transactionalIds();
        assertThat(ids).hasSizeBetween(1, 2);
        await().ignoreExceptions()
                .until(() -> rig.b.admin().fenceProducers(ids).all().get() == null);

        IntStream.range(0, 12).forEach(partition -> rig.awaitCommitted(topic, partition, 300));
        List<String> perPartition = numbers(0, 300).stream()
                .flatMap(number -> new FanOut().twiceOrNever(number).stream())
                .toList();
        assertThat(values(rig.read(rig.b, topic)))
                .isEqualTo(Collections.nCopies(12, perPartition).stream()
                        .flatMap(List::stream)
                        .toList());
        assertThat(transactionalIds()).as("a fenced id is never used again").hasSizeGreaterThan(ids.size());
    }

    private List<String> transactionalIds() {
        return Rig.get(rig.b.admin().listTransactions().all()).stream()
                .map(TransactionListing::transactionalId)
                .filter(id -> id.startsWith("twin." + rig.group()))
                .toList();
    }

    @Test
    void switchingBackAndForthLosesAndRepeatsNothing() {
        String topic = rig.topic(rig.a, "in", 1);
        List<String> modes = List.of("at-least-once", "exactly-once", "at-least-once", "exactly-once");
        for (int i = 0; i < modes.size(); i++) {
            rig.send(rig.a, topic, 0, numbers(10 * i, 10 * i + 10));
            copyUpTo(topic, 10 * i + 10, ".delivery=" + modes.get(i));
        }
        assertThat(values(rig.read(rig.b, topic))).isEqualTo(numbers(0, 40));
        assertThat(rig.setting(rig.b, "twin.checkpoints." + rig.group(), "cleanup.policy"))
                .isEqualTo("compact");
    }

    @Test
    void checkpointOutlivesTheGroupAndYieldsToAnOperatorsRewind() {
        String topic = rig.topic(rig.a, "in", 1);
        rig.send(rig.a, topic, "0", "1", "2");
        copyUpTo(topic, 3, ONCE);

        Rig.get(rig.a.admin().deleteConsumerGroups(List.of(rig.group())).all());
        rig.send(rig.a, topic, "3");
        copyUpTo(topic, 4, ONCE);
        assertThat(values(rig.read(rig.b, topic))).containsExactly("0", "1", "2", "3");

        rig.commit(rig.a, rig.group(), topic, 0, 2);
        copyUpTo(topic, 4, ONCE);
        assertThat(values(rig.read(rig.b, topic))).containsExactly("0", "1", "2", "3", "2", "3");
    }

    @Test
    void targetThatRefusesTransactionsGetsAMessageAndNoRecords() {
        String topic = rig.topic(rig.a, "in", 1);
        rig.send(rig.a, topic, "held");

        Rig.App app =
                rig.start(".topics=~in", ONCE, "secondary.kafka.producer.properties.transaction.timeout.ms=86400000");

        assertThat(app.awaitState(RouteStatus.State.WAITING).problems().get(0))
                .contains("does not begin a transaction", "exactly-once", "transaction.max.timeout.ms");
        assertThat(rig.read(rig.b, topic)).isEmpty();
    }

    @Test
    void unforeseenRefusalsInTwoPartitionsBlockBothAndNoOther() {
        String topic = rig.topic(rig.a, "in", 3);
        rig.send(rig.a, topic, "first");
        Rig.App app = rig.start(".topics=~in", ONCE);
        rig.awaitCommitted(topic, 0, 1);
        rig.configure(rig.b, topic, "cleanup.policy", "compact");

        rig.send(
                rig.a,
                List.of(
                        Rig.record(topic, 0, null, "keyless"),
                        Rig.record(topic, 1, null, "keyless"),
                        Rig.record(topic, 2, "k", "fine")));

        app.awaitStatus(status ->
                status.state() == RouteStatus.State.BLOCKED && status.problems().size() == 2);
        assertThat(rig.awaitValues(rig.b, topic, 2)).containsExactly("first", "fine");
        assertThat(transactionalIds()).hasSizeLessThanOrEqualTo(3);
    }

    private void copyUpTo(String topic, long offset, String delivery) {
        Rig.App app = rig.start(".topics=~in", delivery);
        rig.awaitCommitted(topic, 0, offset);
        app.close();
    }
}
