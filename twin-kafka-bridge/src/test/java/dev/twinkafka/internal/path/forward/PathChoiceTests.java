package dev.twinkafka.internal.path.forward;

import static org.assertj.core.api.Assertions.assertThat;

import dev.twinkafka.internal.provenance.ForwardedRun;
import dev.twinkafka.internal.provenance.Provenance;
import dev.twinkafka.internal.provenance.TopicLocation;
import dev.twinkafka.internal.topic.RunIndex;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.common.Uuid;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PathChoiceTests {
    private final PathChoice choice = new PathChoice(0);

    private static long seconds(long count) {
        return TimeUnit.SECONDS.toNanos(count);
    }

    @Test
    void oddSmallBatchIsForwardedAndAStreamOfThemIsNot() {
        assertThat(choice.worthForwarding(List.of(PlainBatch.of(0, 100, 1), PlainBatch.of(100, 1, 1))))
                .isTrue();
        assertThat(choice.worthForwarding(Collections.nCopies(20, PlainBatch.of(0, 1, 1))))
                .isFalse();
    }

    @Test
    void shortRunsDoubleTheStayOnRecordsUpToTenMinutes() {
        List<Long> stays = new ArrayList<>();
        for (long now = 0; stays.size() < 8; ) {
            choice.entered(seconds(now), 0);
            choice.left(seconds(now), 0);
            long left = now;
            while (!choice.shouldTryBatches(seconds(now), 0)) {
                now++;
            }
            stays.add(now - left);
        }
        assertThat(stays).containsExactly(10L, 20L, 40L, 80L, 160L, 320L, 600L, 600L);
    }

    @ParameterizedTest
    @CsvSource({"5000, false", "1500, true"})
    void laneThatWaitsTriesRecordsAndKeepsTheFasterPath(long settledAfterTrial, boolean backToBatches) {
        choice.entered(0, 0);
        assertThat(choice.shouldTryRecords(seconds(10), 1_000, true)).isTrue();
        choice.left(seconds(10), 1_000);

        assertThat(choice.shouldTryBatches(seconds(20), settledAfterTrial)).isEqualTo(backToBatches);
        choice.entered(seconds(20), settledAfterTrial);
        assertThat(choice.shouldTryRecords(seconds(30), settledAfterTrial + 1_000, true))
                .isFalse();
    }

    @Test
    void runIsForgottenOnlyOnceThreeLaterOnesOfItsSourceAreOldAndBeganBelowTheLogsStart() {
        List<RunIndex.Entry> runs = List.of(
                run(0, 60, 1),
                run(1, 10, 1),
                run(0, 50, 2),
                run(0, 55, 3),
                run(0, 70, 4),
                run(0, 80, 9),
                run(0, 200, 3));

        assertThat(RunStarter.expired(runs, 100, 5)).containsExactly(runs.get(0).run());
    }

    private static RunIndex.Entry run(int sourcePartition, long targetEnd, long storedAt) {
        return new RunIndex.Entry(
                new ForwardedRun(
                        new ForwardedRun.Key(Uuid.ONE_UUID, 0, targetEnd, 0),
                        new Provenance.Log(new TopicLocation(1, 2), 3, sourcePartition),
                        0,
                        targetEnd),
                storedAt);
    }
}
