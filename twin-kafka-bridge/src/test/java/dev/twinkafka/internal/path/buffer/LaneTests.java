package dev.twinkafka.internal.path.buffer;

import static org.assertj.core.api.Assertions.assertThat;

import dev.twinkafka.internal.Fakes;
import dev.twinkafka.internal.cluster.admin.LogPosition;
import dev.twinkafka.internal.problem.Problem;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class LaneTests {

    private final Fakes fakes = new Fakes();
    private final Lane lane = fakes.reading(0);

    @Test
    void truncatedLaneDeliversWhatItHasBeforeItRewinds() {
        fakes.read(lane, 1);
        fakes.read(lane, 1);
        lane.truncatedTo(new LogPosition(1, 3));
        lane.revoke();
        assertThat(lane.rewindIfDrained()).isFalse();
        assertThat(lane.mayFetch(fakes.now())).isFalse();

        lane.records().headSent(0);
        lane.records().headSent(0);
        lane.records().settle(buffered -> true, buffered -> {});

        assertThat(lane.rewindIfDrained()).isTrue();
        assertThat(lane.state()).isEqualTo(Lane.State.READING);
        assertThat(lane.settled()).isEqualTo(1);
    }

    @Test
    void outageOfTheSourcePausesBrieflyAndIsForgottenButAHoldStays() {
        lane.waitForSource(Problem.outage(fakes.clusters.source(), "denied"));
        assertThat(mayFetchAfter(999)).isFalse();
        assertThat(mayFetchAfter(1)).isTrue();
        assertThat(lane.problems()).hasSize(1);
        assertThat(mayFetchAfter(5_000)).isTrue();
        assertThat(lane.problems()).isEmpty();

        lane.hold("a gap");
        lane.waitForSource(Problem.outage(fakes.clusters.source(), "denied"));
        assertThat(mayFetchAfter(60_000)).isFalse();
        assertThat(lane.problems()).containsExactly(Problem.blocked("a gap"));
    }

    @Test
    void resetForgetsAllButWhatIsSettled() {
        fakes.read(lane, 1);
        lane.records().headSent(0);
        lane.hold("a gap");

        lane.reset();

        assertThat(lane.state()).isEqualTo(Lane.State.UNPOSITIONED);
        assertThat(lane.drained()).isTrue();
        assertThat(lane.settled()).isZero();
        assertThat(lane.problems()).isEmpty();
    }

    private boolean mayFetchAfter(long millis) {
        fakes.clock.add(Duration.ofMillis(millis));
        return lane.mayFetch(fakes.now());
    }
}
