package dev.twinkafka.internal.path.intake;

import static dev.twinkafka.internal.Fakes.MB;
import static dev.twinkafka.internal.Fakes.partition;
import static org.assertj.core.api.Assertions.assertThat;

import dev.twinkafka.internal.Fakes;
import dev.twinkafka.internal.cluster.admin.LogPosition;
import dev.twinkafka.internal.path.buffer.Lane;
import dev.twinkafka.internal.problem.Problem;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class BackpressureTests {

    private final Fakes fakes = new Fakes();
    private final Throttle throttle = new Throttle(0);
    private final Backpressure backpressure =
            new Backpressure(fakes.consumer, RecordFeed.ALL, throttle, fakes.route.limits());
    private final Lane busy = fakes.reading(0);
    private final Lane other = fakes.reading(1);

    @Test
    void shortWaitForTheTargetDelaysThePollAndPausesNothing() {
        assertThat(allowsPollAfter(0)).isTrue();
        fakes.read(busy, 5 * MB);

        assertThat(allowsPollAfter(99)).isFalse();
        assertThat(fakes.consumer.paused()).isEmpty();

        assertThat(allowsPollAfter(1)).as("to stay in the group").isTrue();
        assertThat(fakes.consumer.paused()).containsExactlyInAnyOrder(partition(0), partition(1));
    }

    @Test
    void slowLaneAloneIsPaused() {
        fakes.read(busy, MB);

        allowsPollAfter(500);

        assertThat(fakes.consumer.paused()).containsExactly(partition(0));
    }

    @Test
    void stuckLaneKeepsItsHeadAndFetchesTheRestAgainOnceThatMoves() {
        IntStream.range(0, 10).forEach(record -> fakes.read(busy, 100));

        allowsPollAfter(2_001);

        assertThat(busy.records().unsent()).hasSize(1);
        assertThat(fakes.consumer.position(partition(0))).isEqualTo(1);
        assertThat(fakes.consumer.paused()).containsExactly(partition(0));

        busy.records().headSent(fakes.now());
        allowsPollAfter(0);
        assertThat(fakes.consumer.paused()).isEmpty();
    }

    @Test
    void recordsThatTheSourceNoLongerHasAreNeverDiscarded() {
        Stream.of(busy, busy, other, other).forEach(lane -> fakes.read(lane, 100));
        busy.truncatedTo(new LogPosition(0, 3));
        other.topicRecreated();
        throttle.pause(true);

        allowsPollAfter(60_000);

        assertThat(List.of(busy, other))
                .allMatch(lane -> lane.records().unsent().count() == 2);
    }

    @Test
    void pausedRouteKeepsOnlyWhatItHasBegun() {
        fakes.read(busy, 100).begin();
        Stream.of(busy, other).forEach(lane -> fakes.read(lane, 100));
        throttle.pause(true);

        allowsPollAfter(0);

        assertThat(Stream.of(busy, other).map(lane -> lane.records().readUpTo()))
                .containsExactly(1L, 0L);
        assertThat(fakes.consumer.paused()).hasSize(2);
    }

    @Test
    void blockedRecordsStopNoOtherLaneUntilTheyPassTheSizeOfTheLargestRecord() {
        block(busy, 90 * MB);
        allowsPollAfter(3_000);
        assertThat(fakes.consumer.paused()).containsExactly(partition(0));

        block(fakes.reading(2), 50 * MB);
        allowsPollAfter(3_000);
        assertThat(fakes.consumer.paused()).hasSize(3);
    }

    private void block(Lane lane, int bytes) {
        fakes.read(lane, bytes).begin();
        lane.records().problem(Problem.blocked("refused"));
    }

    private boolean allowsPollAfter(long millis) {
        fakes.clock.add(Duration.ofMillis(millis));
        return backpressure.allowsPoll(fakes.lanes.values(), true, fakes.now());
    }
}
