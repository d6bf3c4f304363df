package dev.twinkafka.internal.path.delivery;

import static dev.twinkafka.internal.Fakes.values;
import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;

import dev.twinkafka.internal.Fakes;
import dev.twinkafka.internal.checkpoint.CheckpointFormat;
import dev.twinkafka.internal.checkpoint.OffsetNote;
import dev.twinkafka.internal.cluster.admin.LogPosition;
import dev.twinkafka.internal.path.buffer.Lane;
import dev.twinkafka.internal.status.Backoff;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.ProducerFencedException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExactlyOnceDeliveryTests {

    private final Fakes fakes = new Fakes();
    private final Lane lane = fakes.reading(0);
    private final CheckpointLog log = checkpointLog();
    private final Delivery delivery = new ExactlyOnceDelivery(
            fakes.lanes.values(),
            fakes.route,
            fakes.clusters,
            new RouteProducers(fakes.clusters.target(), "c", Fakes.MB),
            fakes.targets,
            log,
            new DeliveryCounts(fakes.metrics),
            fakes.errors,
            fakes.clock);

    @Test
    void recordsAreSettledOnlyByTheCommitThatHoldsTheirCheckpoint() {
        sendTwo();
        assertThat(lane.settled()).isZero();
        assertThat(lane.records().bytes()).as("their memory is free already").isZero();

        fakes.clock.add(Duration.ofMillis(100));
        fakes.offer(lane, delivery);

        assertThat(fakes.producer().commitCount()).isEqualTo(1);
        assertThat(values(fakes.producer().history())).containsExactly("0", "1", Fakes.TOPIC.id() + " 0 2 3");
        assertThat(lane.settled()).isEqualTo(2);
        assertThat(fakes.metrics.counts().copied()).isEqualTo(2);
    }

    @Test
    void commitThatIsInDoubtSettlesNothingAndSendsEveryLaneBackToItsCheckpoint() {
        Lane idle = fakes.reading(1);
        sendTwo();
        fakes.producer().commitTransactionException = new ProducerFencedException("fenced");

        delivery.settle(fakes.now(), true);

        assertThat(List.of(lane, idle)).noneMatch(Lane::positioned);
        assertThat(lane.settled()).isZero();
        assertThat(fakes.producer().closed()).isTrue();
        assertThat(delivery.takeOver(List.of(lane))).as("it waits first").isEmpty();

        fakes.clock.add(Backoff.FIRST);
        assertThat(delivery.takeOver(List.of(lane))).hasSize(1);
        delivery.settle(fakes.now(), true);
        assertThat(fakes.producers).hasSize(2);
        assertThat(fakes.metrics.counts().copied()).isZero();
    }

    @ParameterizedTest(name = "group's epoch {0}, checkpoint's {1}, topic {2}")
    @CsvSource({"5,5,1,50", "0,5,1,50", "7,5,1,10", "5,5,2,10"})
    void checkpointOutranksTheGroupOnlyForItsOwnEpochAndTopic(
            long ofGroup, long ofCheckpoint, long topicId, long expected) {
        lane.setGroupOffset(Fakes.TOPIC, new LogPosition(10, 3), ofGroup);
        when(log.takeOver(any(), any()))
                .thenReturn(Map.of(
                        lane.partition(),
                        new CheckpointFormat.Checkpoint(
                                new Uuid(topicId, topicId), ofCheckpoint, new LogPosition(50, 3), null)));

        assertThat(delivery.takeOver(List.of(lane)).get(lane.partition()).offset())
                .isEqualTo(expected);
    }

    @Test
    void offsetThatSomeoneElseCommittedBeginsANewEpoch() {
        assertThat(delivery.checkpointEpochAfter(null)).isZero();
        assertThat(delivery.checkpointEpochAfter(new OffsetNote(Fakes.TOPIC.id(), 5L, Map.of())))
                .isEqualTo(5);
        assertThat(delivery.checkpointEpochAfter(OffsetNote.NONE))
                .isNotZero()
                .isNotEqualTo(delivery.checkpointEpochAfter(OffsetNote.NONE));
    }

    @Test
    void laneThatIsLostWithATransactionOpenIsNeverCommitted() {
        sendTwo();

        delivery.release(List.of(lane));

        assertThat(fakes.producer().commitCount()).isZero();
        assertThat(fakes.producer().closed()).isTrue();
    }

    @Test
    void laneThatHasNoPositionYetNeitherJoinsNorAbortsTheOthersTransaction() {
        Lane assigned = new Lane(new TopicPartition(Fakes.TOPIC.name(), 1), fakes.clock);
        Lane revoked = new Lane(new TopicPartition(Fakes.TOPIC.name(), 2), fakes.clock);
        fakes.lanes.put(assigned.partition(), assigned);
        fakes.lanes.put(revoked.partition(), revoked);
        sendTwo();

        delivery.release(List.of(revoked));

        assertThat(values(fakes.producer().history())).startsWith("0", "1", Fakes.TOPIC.id() + " 0 2 3");
        assertThat(lane.settled()).isEqualTo(2);
        assertThat(fakes.producer().closed()).isFalse();
    }

    private void sendTwo() {
        delivery.takeOver(List.of(lane));
        fakes.readAndTransform(lane);
        fakes.readAndTransform(lane);
        fakes.offer(lane, delivery);
        fakes.producer().flush();
        fakes.offer(lane, delivery);
    }

    private static CheckpointLog checkpointLog() {
        CheckpointLog log = mock(CheckpointLog.class);

        when(log.format()).thenReturn(new CheckpointFormat("checkpoints", "source"));
        return log;
    }
}
