package dev.twinkafka.bridge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.twinkafka.mirror.LastCopy;
import dev.twinkafka.mirror.LogPosition;
import dev.twinkafka.route.ApplicationFault;
import dev.twinkafka.route.Partitioning;
import dev.twinkafka.route.RecordFault;
import dev.twinkafka.schema.RegistryUnavailableException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InvalidTimestampException;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The decisions of a route that need no broker. */
class DecisionTests {

    private static final TopicPartition PARTITION = new TopicPartition("t", 0);

    @Test
    void ofAllErrorCodesOnlyThoseAboutARecordsContentBlameIt() {
        assertThat(Arrays.stream(Errors.values())
                        .filter(error -> error.exception() != null && Faults.blamesRecord(error.exception())))
                .containsExactlyInAnyOrder(
                        Errors.MESSAGE_TOO_LARGE,
                        Errors.RECORD_LIST_TOO_LARGE,
                        Errors.INVALID_TIMESTAMP,
                        Errors.INVALID_RECORD);
    }

    @Test
    void timestampThatTheRouteGaveIsNotTheRecordsFault() {
        Function<Long, Outgoing> stamped = timestamp -> new Outgoing(
                null, null, new Outgoing.Content(null, null, List.of(), timestamp, null), Partitioning.AUTO);

        assertThat(stamped.apply(1L).isToBlameFor(new InvalidTimestampException("")))
                .isTrue();
        assertThat(stamped.apply(null).isToBlameFor(new InvalidTimestampException("")))
                .isFalse();
    }

    @Test
    void onlyWhatAHandlerThrowsOfItsOwnIsTakenForTheRecordsFault() {
        assertThat(Faults.ofHandler(new IllegalArgumentException("no"))).isInstanceOf(RecordFault.class);
        assertThat(Faults.of(new IllegalArgumentException("4111")))
                .isInstanceOf(ApplicationFault.class)
                .hasMessageNotContaining("4111");
        assertThat(Faults.ofHandler(new NoClassDefFoundError("Order"))).isInstanceOf(ApplicationFault.class);
        assertThat(Faults.ofHandler(new IllegalStateException(new OutOfMemoryError())))
                .isInstanceOf(ApplicationFault.class);
        assertThat(Faults.ofHandler(new IllegalStateException(new RegistryUnavailableException("down", null))))
                .isInstanceOf(RegistryUnavailableException.class);
    }

    @ParameterizedTest
    @CsvSource({
        "100,3,100,3,VALID",
        "100,,110,3,VALID",
        "100,3,110,,VALID",
        "100,2,110,3,TO_VALIDATE",
        "100,2,95,3,TO_VALIDATE",
        "100,,95,3,LOST",
        "100,3,95,3,LOST",
        "100,4,110,3,LOST"
    })
    void positionIsTrustedOnlyInItsOwnLog(
            long offset, Integer epoch, long end, Integer leader, PositionCheck.Verdict verdict) {
        assertThat(PositionCheck.of(new LogPosition(offset, epoch), new LogPosition(end, leader)))
                .isEqualTo(verdict);
    }

    @Test
    void copyThatLandsBeforeAnEarlierOneShowsALossUntilItIsAccepted() {
        TargetLoss loss = new TargetLoss();
        loss.written(0, "t", 7, 0, 99);
        loss.written(1, "t", 7, 1, 5);
        loss.written(2, "t", 8, 1, 0);
        loss.written(3, "t", 8, 1, 99);
        assertThat(loss.found()).as("other partitions and topics say nothing").isNull();

        loss.written(4, "t", 8, 1, 90);
        loss.publish();

        TargetLoss restarted = new TargetLoss();
        restarted.beginAt(loss.toStore(), 4);
        assertThat(restarted.found())
                .isEqualTo(new TargetLoss.Found(new LastCopy(new TopicPartition("t", 1), 8, 100, 10), 4));
        restarted.accept();
        assertThat(restarted.toStore()).isNull();
    }

    @Test
    void eachCodecIsTriedOnceAndTheConfiguredOneComesBack() {
        CodecSearch search = new CodecSearch(Codec.allowedBy(Map.of()));
        List<Codec> tried = new ArrayList<>();
        do {
            tried.add(search.wanted(0));
        } while (search.fellShort(PARTITION, 5, search.wanted(0), 0));
        assertThat(tried).containsExactly(Codec.CONFIGURED, Codec.GZIP, Codec.ZSTD, Codec.CONFIGURED);

        search.fellShort(PARTITION, 6, Codec.CONFIGURED, 0);
        assertThat(search.wanted(TimeUnit.SECONDS.toNanos(9))).isEqualTo(Codec.GZIP);
        assertThat(search.wanted(TimeUnit.SECONDS.toNanos(11))).isEqualTo(Codec.CONFIGURED);
    }

    /** Live records land at random, also between a replay's look and its write, and between a repair's. */
    @Test
    void keysLatestRecordEndsUpLastWhateverRacesWithAReplay() {
        record Copy(long offset, boolean replayed) {}
        for (int seed = 0; seed < 2_000; seed++) {
            Random random = new Random(seed);
            List<Copy> log = new ArrayList<>(List.of(new Copy(0, false)));
            KeyHistory history = new KeyHistory(Set.of(1L));
            AtomicInteger scanned = new AtomicInteger();
            AtomicInteger next = new AtomicInteger(10);
            Runnable live = () -> IntStream.range(0, random.nextInt(5) / 2)
                    .forEach(i -> log.add(new Copy(next.getAndIncrement(), false)));
            Runnable scan = () -> IntStream.range(scanned.getAndSet(log.size()), log.size())
                    .forEach(at -> history.onTarget(
                            1,
                            new KeyHistory.Version(0, log.get(at).offset(), 0),
                            at,
                            log.get(at).replayed()));
            KeyHistory.Version letter = new KeyHistory.Version(0, 5, 0);

            live.run();
            scan.run();
            boolean heldBack = history.supersedes(1, letter);
            assertThat(heldBack).isEqualTo(next.get() > 10);
            if (!heldBack) {
                history.replaying(1, letter);
                live.run();
                log.add(new Copy(5, true));
            }
            for (scan.run(); !history.overwritten().isEmpty(); scan.run()) {
                Copy latest =
                        log.get(history.overwritten().keySet().iterator().next().intValue());
                live.run();
                log.add(latest);
                history.writtenAgain(1);
            }

            assertThat(log.get(log.size() - 1).offset())
                    .as("seed %d", seed)
                    .isEqualTo(next.get() > 10 ? next.get() - 1 : 5);
        }
    }

    @Test
    void jobThatDiesIsReportedAndRunsAgain() {
        AtomicInteger runs = new AtomicInteger();
        Repeater job = new Repeater("doomed", () -> {
            if (runs.getAndIncrement() == 0) {
                throw new OutOfMemoryError();
            }
            return Duration.ofHours(1);
        });
        job.start();
        await().until(() ->
                job.failure().anyMatch(problem -> problem.message().contains("doomed failed with OutOfMemoryError")));

        job.nudge();

        await().until(() -> job.failure().findAny().isEmpty());
        job.stop();
    }
}
