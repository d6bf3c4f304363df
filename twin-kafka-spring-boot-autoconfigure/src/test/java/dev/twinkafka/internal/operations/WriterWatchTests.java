package dev.twinkafka.internal.operations;

import static org.assertj.core.api.Assertions.assertThat;

import dev.twinkafka.bridge.Rig;
import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.mirror.Moves;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WriterWatchTests {

    private static final Duration WINDOW = Duration.ofMinutes(5);

    @RegisterExtension
    final Rig rig = new Rig();

    @ParameterizedTest
    @ValueSource(strings = {"records", "batches"})
    void copiesAreNoWritesAndAClientsRecordAmongThemIs(String copy) {
        String topic = rig.topic(rig.a, "in", 1);
        rig.send(rig.a, topic, 0, Rig.numbers(0, 500));
        Rig.App app = rig.start(".topics=~in", ".copy=" + copy);
        rig.awaitCommitted(topic, 0, 500);

        assertThat(watch(Moves.clusters(app).primary()).since(WINDOW).written()).containsExactly(topic);
        assertThat(watch(Moves.clusters(app).secondary()).since(WINDOW))
                .isEqualTo(new WriterWatch.Writes(Set.of(), Map.of()));

        rig.send(rig.b, topic, "own");
        rig.send(rig.a, topic, "500");
        rig.awaitCommitted(topic, 0, 501);
        assertThat(watch(Moves.clusters(app).secondary()).since(WINDOW).written())
                .containsExactly(topic);
    }

    @Test
    void timestampsCountOnlyInTheWindowButAllThatArrivesWhileItWatchesDoes() {
        String past = rig.topic(rig.a, "past", 1);
        String future = rig.topic(rig.a, "future", 1);
        send(past, Duration.ofMinutes(-6));
        send(future, Duration.ofMinutes(30));
        WriterWatch watch = watch(Moves.clusters(rig.start()).primary());
        assertThat(watch.since(WINDOW)).isEqualTo(new WriterWatch.Writes(Set.of(), Map.of()));

        send(past, Duration.ofMinutes(-6));
        send(rig.topic(rig.a, "new", 1), Duration.ofMinutes(30));
        assertThat(watch.sinceBeginning().written()).containsExactly(rig.name("new"), past);
    }

    private void send(String topic, Duration fromNow) {
        rig.send(
                rig.a,
                List.of(new ProducerRecord<>(
                        topic, 0, System.currentTimeMillis() + fromNow.toMillis(), null, new byte[1])));
    }

    private WriterWatch watch(Cluster cluster) {
        assertThat(cluster.probe().answered()).isTrue();
        return new WriterWatch(cluster, topic -> topic.startsWith(rig.name("")), false);
    }
}
