package dev.twinkafka.internal.path.buffer;

import static org.assertj.core.api.Assertions.assertThat;

import dev.twinkafka.internal.Fakes;
import dev.twinkafka.internal.route.Partitioning;
import dev.twinkafka.internal.route.RecordFault;
import dev.twinkafka.internal.status.Outcome;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class HandlerQueueTests {

    private static final Duration TTL = Duration.ofSeconds(1);

    private final Fakes fakes = new Fakes();
    private final Lane lane = fakes.reading(0);
    private final List<Long> calls = new ArrayList<>();
    private Consumer<BufferedRecord.Attempt> handler =
            attempt -> attempt.succeed(BufferedRecord.Result.leftOut(Outcome.FILTERED));

    private final HandlerQueue queue = new HandlerQueue(
            attempt -> {
                calls.add(attempt.buffered().offset);
                handler.accept(attempt);
            },
            TTL);

    @Test
    void nothingOvertakesARecordThatFailedUntilItIsRetried() {
        Consumer<BufferedRecord.Attempt> good = handler;
        handler = attempt -> attempt.fail(RecordFault.retryable("no", null));
        BufferedRecord first = add(3);
        supervise();
        supervise();
        assertThat(calls).containsExactly(0L);

        handler = good;
        queue.retry(first);
        supervise();
        assertThat(calls).containsExactly(0L, 0L, 1L, 2L);
    }

    @Test
    void stageThatNeverCompletesFailsAtItsTtlAndLetsLaterRecordsStartMeanwhile() {
        handler = attempt -> attempt.enterHandler(fakes.now());
        BufferedRecord first = add(2);
        supervise();
        assertThat(calls).containsExactly(0L, 1L);

        fakes.clock.add(TTL);
        supervise();
        assertThat(first.error()).isNull();

        fakes.clock.add(Duration.ofMillis(1));
        supervise();
        assertThat(first.error()).hasMessageContaining("ttl of 1000 ms");
    }

    @Test
    void handlerThatMultipliesBytesWaitsForItsResultsToBeDelivered() {
        handler = attempt -> attempt.succeed(new BufferedRecord.Result(
                List.of(new TargetRecord(
                        attempt.buffered(),
                        null,
                        new TargetRecord.Content(null, new byte[3 * Fakes.MB / 2], List.of(), null, null),
                        Partitioning.AUTO)),
                Outcome.COPIED));
        add(5);
        supervise();
        assertThat(calls).hasSize(2);

        lane.records().headSent(fakes.now());
        lane.records().settle(buffered -> true, buffered -> {});
        supervise();
        assertThat(calls).hasSize(3);
    }

    @Test
    void workWaitsForAThreadAndIsNotLost() {
        BufferedRecord first = add(1);

        assertThat(queue.supervise(
                        first,
                        task -> {
                            throw new RejectedExecutionException();
                        },
                        fakes.now()))
                .isFalse();
        supervise();

        assertThat(calls).containsExactly(0L);
    }

    private BufferedRecord add(int count) {
        IntStream.range(0, count).forEach(record -> queue.add(fakes.read(lane, 10)));
        return lane.records().head();
    }

    private void supervise() {
        queue.supervise(lane.records().head(), Runnable::run, fakes.now());
    }
}
