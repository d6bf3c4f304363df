package dev.twinkafka.internal.path.intake;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.ArgumentMatchers.anyCollection;
import static org.mockito.Mockito.when;

import dev.twinkafka.internal.Fakes;
import dev.twinkafka.internal.cluster.admin.AdminCalls;
import dev.twinkafka.internal.cluster.admin.LogPosition;
import dev.twinkafka.internal.cluster.admin.TopicInfo;
import dev.twinkafka.internal.log.PollBudget;
import dev.twinkafka.internal.path.buffer.Lane;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.record.TimestampType;
import org.junit.jupiter.api.Test;

class IntakeTests {

    private final Fakes fakes = new Fakes();
    private final Lane lane = fakes.reading(0);
    private final SourceConsumer consumer =
            new SourceConsumer(fakes.consumer, new AtomicLong(), new PollBudget(Fakes.MB), false);
    private final PositionGuard guard = new PositionGuard(
            consumer,
            fakes.clusters.source(),
            fakes.route,
            fakes.route.source(),
            fakes.losses,
            fakes.targets,
            fakes.errors,
            fakes.clock);
    private final Intake intake = new Intake(
            fakes.route,
            fakes.lanes,
            consumer,
            RecordFeed.ALL,
            new Throttle(0),
            guard,
            (to, buffered) -> to.records().add(buffered),
            lane -> false,
            fakes.errors,
            fakes.clock);

    @Test
    void positionAfterCompactedOffsetsHasTheEpochOfTheRecordThatFollows() {
        sourceHas(Fakes.TOPIC);
        fetch(900, 5);

        lane.records().settle(buffered -> true, buffered -> {});

        assertThat(lane.settledPosition()).isEqualTo(new LogPosition(900, 5));
    }

    @Test
    void recordsOfARecreatedTopicAreNotTakenForTheOldOnes() {
        sourceHas(new TopicInfo("in", new Uuid(2, 2), 4));

        fetch(0, 0);

        assertThat(lane.state()).isEqualTo(Lane.State.RECREATED);
        assertThat(lane.records().isEmpty()).isTrue();
    }

    @Test
    void recordsAreFetchedAgainIfTheirTopicCannotBeConfirmed() {
        when(fakes.sourceAdmin.describe(anyCollection())).thenThrow(new KafkaException("silent"));

        fetch(0, 3);

        assertThat(lane.records().isEmpty()).isTrue();
        assertThat(fakes.consumer.position(lane.partition())).isZero();
        assertThat(lane.problems()).singleElement().asString().contains("silent");
    }

    private void sourceHas(TopicInfo topic) {
        when(fakes.sourceAdmin.describe(anyCollection()))
                .thenReturn(new AdminCalls.Described(Map.of("in", topic), Set.of(), Set.of()));
    }

    private void fetch(long offset, int epoch) {
        fakes.consumer.addRecord(new ConsumerRecord<>(
                "in",
                0,
                offset,
                0,
                TimestampType.CREATE_TIME,
                0,
                1,
                null,
                new byte[1],
                new RecordHeaders(),
                Optional.of(epoch)));
        intake.read(Duration.ZERO, true);
    }
}
