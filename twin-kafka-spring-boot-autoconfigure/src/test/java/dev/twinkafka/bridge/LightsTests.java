package dev.twinkafka.bridge;

import static dev.twinkafka.bridge.Rig.numbers;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.twinkafka.test.LocalCluster;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.Producer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** RUNNING, a lag of 0 and "ready" come only from a fresh, complete answer. */
class LightsTests {

    @RegisterExtension
    final Rig rig = new Rig();

    @Test
    void lagCountsWhatAnOpenTransactionHoldsBack() {
        String topic = rig.topic(rig.a, "in", 1);
        rig.send(rig.a, topic, 0, numbers(0, 100));
        Producer<byte[], byte[]> open = rig.producer(rig.a, Map.of("transactional.id", topic));
        open.initTransactions();
        open.beginTransaction();
        Rig.get(open.send(Rig.record(topic, 0, "k", "100")));
        rig.send(rig.a, topic, 0, numbers(101, 1000));

        Rig.App app = rig.start(".topics=~in");

        RouteStatus status = app.awaitStatus(found -> !found.notices().isEmpty());
        assertThat(status.lag()).isEqualTo(900);
        assertThat(status.notices().get(0))
                .contains(topic + "-0 has an open transaction from offset 100", "transactional id '" + topic);
        assertThatThrownBy(() -> app.verify(topic)).hasMessageContaining(topic + "-0 has an open transaction");
        open.commitTransaction();
        app.awaitStatus(found ->
                found.lag() == 0 && found.notices().isEmpty() && found.counts().copied() == 1000);
        assertThat(app.verify(topic).intact()).isTrue();
    }

    @Test
    void partitionWithoutALeaderShowsAndHoldsUpNoOther() throws Exception {
        LocalCluster two = rig.closeLater(LocalCluster.builder().brokers(2).start());
        Rig out = new Rig(two, rig.b);
        Rig in = new Rig(rig.a, two);
        rig.closeLater(() -> out.afterEach(null));
        rig.closeLater(() -> in.afterEach(null));
        for (Rig each : List.of(out, in)) {
            Rig.get(two.admin()
                    .createTopics(List.of(new NewTopic(each.name("in"), Map.of(0, List.of(0), 1, List.of(1)))))
                    .all());
        }
        in.topic(in.a, "in", 2);
        for (Rig each : List.of(out, in)) {
            each.send(each.a, each.name("in"), 1, numbers(0, 5));
            each.commit(each.a, each.name("g"), each.name("in"), 1, 2);
        }
        Rig.App reading = out.start(".topics=~in", ".sync-groups=~g");
        Rig.App writing = in.start(".topics=~in", ".sync-groups=~g");
        Stream.of(reading, writing)
                .forEach(app -> app.awaitStatus(status -> status.state() == RouteStatus.State.RUNNING
                        && status.counts().copied() == 5));

        two.stopBroker(1);

        RouteStatus status =
                reading.awaitStatus(found -> found.problems().toString().contains(out.name("in") + "-1"));
        assertThat(List.of(status.state(), status.lag(), reading.health()))
                .containsExactly(RouteStatus.State.WAITING, -1L, "DOWN");
        reading.close();
        out.start(".topics=~in", ".sync-groups=~g");
        for (Rig each : List.of(out, in)) {
            each.send(each.a, each.name("in"), 0, numbers(0, 5));
            each.commit(each.a, each.name("g"), each.name("in"), 0, 3);
        }
        for (Rig each : List.of(out, in)) {
            await().until(() -> each.committed(each.b, each.name("g"), each.name("in"), 0) == 3);
        }
        writing.awaitStatus(found -> !found.groups().isEmpty()
                && found.groups().toString().contains(in.name("in") + "-1 on the target could not be worked out"));
    }

    @Test
    void stoppedRouteHasNoLag() {
        Rig.App app = rig.start(".topics=~in", "twin-kafka.auto-startup=false");

        assertThat(app.status().lag()).isEqualTo(-1);
    }
}
