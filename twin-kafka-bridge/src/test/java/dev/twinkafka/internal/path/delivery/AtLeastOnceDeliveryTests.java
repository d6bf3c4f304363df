package dev.twinkafka.internal.path.delivery;

import static dev.twinkafka.internal.Fakes.values;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.twinkafka.internal.Fakes;
import dev.twinkafka.internal.path.buffer.Lane;
import dev.twinkafka.internal.route.RecordFault;
import dev.twinkafka.internal.status.Backoff;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.kafka.common.InvalidRecordException;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class AtLeastOnceDeliveryTests {

    private final Fakes fakes = new Fakes();
    private final Lane lane = fakes.reading(0);
    private final Delivery delivery = new AtLeastOnceDelivery(
            fakes.lanes.values(),
            new RouteProducers(fakes.clusters.target(), "c", Fakes.MB),
            fakes.targets,
            32 * Fakes.MB,
            new DeliveryCounts(fakes.metrics),
            fakes.errors,
            fakes.clock);

    /** Leaves offset 0 settled, and 1 to 3 in flight. */
    @BeforeEach
    void firstRecordGoesAheadAlone() {
        IntStream.range(0, 4).forEach(record -> fakes.readAndTransform(lane));
        fakes.offer(lane, delivery);
        assertThat(values(fakes.producer().history())).containsExactly("0");
        assertThat(lane.settled()).isZero();

        fakes.producer().completeNext();
        fakes.offer(lane, delivery);
        assertThat(values(fakes.producer().history())).containsExactly("0", "1", "2", "3");
    }

    @Test
    void onlyWhatIsAcknowledgedIsSettledAndCounted() {
        fakes.producer().completeNext();
        fakes.offer(lane, delivery);

        assertThat(lane.settled()).isEqualTo(2);
        assertThat(fakes.metrics.counts().copied()).isEqualTo(2);
    }

    @Test
    void afterAnOutageANewProducerWaitsAndSendsTheRestInOrder() {
        fakes.failNextSend(new PolicyViolationException("throttled"));
        assertThat(fakes.producer().closed()).as("before anything can overtake").isTrue();
        fakes.offer(lane, delivery);
        fakes.offer(lane, delivery);
        assertThat(delivery.problem().message()).contains("secondary cluster", "throttled");
        assertThat(fakes.producers).hasSize(1);

        fakes.clock.add(Backoff.FIRST);
        deliverAll();

        assertThat(values(fakes.producer().history())).containsExactly("1", "2", "3");
        assertThat(delivery.problem()).isNull();
    }

    @Test
    void recordIsBlamedOnlyOnceItWasRefusedAlone() {
        fakes.failNextSend(new InvalidRecordException("no key"));
        fakes.offer(lane, delivery);
        fakes.offer(lane, delivery);
        assertThat(values(fakes.producer().history())).containsExactly("1");

        fakes.failNextSend(new InvalidRecordException("no key"));

        assertThatThrownBy(() -> fakes.offer(lane, delivery))
                .isInstanceOf(RecordFault.class)
                .hasMessageContaining("no key");
        assertThat(lane.settled()).isEqualTo(1);
    }

    @Test
    void producerThatHasWaitedFiveMinutesIsReplaced() {
        fakes.clock.add(Duration.ofMinutes(5));
        fakes.offer(lane, delivery);
        assertThat(fakes.producer().closed()).isFalse();

        fakes.clock.add(Duration.ofSeconds(1));
        fakes.offer(lane, delivery);
        assertThat(fakes.producer().closed()).isTrue();
        deliverAll();
        assertThat(values(fakes.producer().history())).containsExactly("1", "2", "3");
    }

    @Test
    void laneThatIsGivenUpLeavesNothingInFlight() {
        delivery.release(List.of(lane));

        assertThat(fakes.producer().closed()).isTrue();
    }

    private void deliverAll() {
        for (int turn = 0; turn < 4; turn++) {
            fakes.offer(lane, delivery);
            fakes.producer().completeNext();
        }
        assertThat(lane.settled()).isEqualTo(4);
    }
}
