package dev.twinkafka.migrations.witness;

import static org.assertj.core.api.Assertions.assertThat;

import dev.twinkafka.migrations.witness.Findings.Wrong;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The witness itself, on made-up histories. The service moves from 100 to 110, and times are in seconds. */
class WitnessTests {

    private static final Reader READER = new Reader("billing", "group", Topics.ORDERS, true, Reader.Output.NONE);

    private final Timeline timeline = new Timeline();
    private final Logs logs = new Logs();
    private final Findings findings = new Findings();
    private final List<Journal.Entry> processed = new ArrayList<>();

    WitnessTests() {
        span(Timeline.Kind.SETTLED, "billing primary", 0, 100);
        span(Timeline.Kind.MOVING, "billing", 100, 110);
        span(Timeline.Kind.SETTLED, "billing secondary", 110, 1_000);
    }

    private void span(Timeline.Kind kind, String subject, long from, long to) {
        timeline.begin(kind, subject, from * 1_000).endAt(to * 1_000);
    }

    private static Journal.Entry sent(int number, long time) {
        return new Journal.Entry(
                "billing-1",
                time * 1_000,
                Journal.Kind.ACKNOWLEDGED,
                Topics.ORDERS,
                "billing-1:" + number,
                "" + time * 1_000);
    }

    private void process(String life, long time, int number, String mark) {
        processed.add(
                new Journal.Entry(life, time * 1_000, Journal.Kind.PROCESSED, "group", "billing-1:" + number, mark));
    }

    private Findings judge(int... acknowledged) {
        new Deliveries(READER, timeline, Set.of(), findings)
                .judge(
                        processed,
                        IntStream.of(acknowledged)
                                .mapToObj(number -> sent(number, 1))
                                .collect(Collectors.toMap(Journal.Entry::value, entry -> entry)));
        return findings;
    }

    @Test
    void recordThatIsMissingOrOvertakenIsFound() {
        process("billing-1", 10, 2, Journal.ORIGINAL);
        process("billing-1", 11, 0, Journal.ORIGINAL);

        assertThat(judge(0, 2, 4).toString()).contains("LOST, group: 1", "billing-1:4", "REORDERED, group: 1");
    }

    @ParameterizedTest
    @CsvSource({
        "FAULT, billing, 95, false",
        "INTERRUPTED, billing-2, 95, false",
        "INTERRUPTED, billing-1, 115, false",
        "FORCED, shipping, 105, false",
        "INTERRUPTED, billing-1, 95, true",
        "FORCED, billing, 105, true"
    })
    void repeatOverAMoveNeedsAForceOrTheEndOfTheInstanceThatHadIt(
            Timeline.Kind kind, String subject, long time, boolean allowed) {
        span(kind, subject, time, time + 1);
        process("billing-1", 90, 0, Journal.ORIGINAL);
        process("billing-3", 120, 0, Journal.COPY);

        assertThat(judge(0).subjectsOf(Wrong.REPEATED)).hasSize(allowed ? 0 : 1);
    }

    @ParameterizedTest
    @CsvSource({
        "50, 60, billing, 55, true",
        "50, 60, brokers, 55, true",
        "50, 60, shipping, 55, false",
        "50, 60, billing, 10, false",
        "90, 120, billing, 95, false",
        "120, 300, billing, 295, false"
    })
    void repeatOnOneClusterNeedsAFaultAndNoMoveBetween(
            long first, long again, String struck, long fault, boolean allowed) {
        span(Timeline.Kind.FAULT, struck, fault, fault + 1);
        process("billing-1", first, 0, Journal.ORIGINAL);
        process("billing-1", again, 0, Journal.ORIGINAL);

        assertThat(judge(0).subjectsOf(Wrong.REPEATED)).hasSize(allowed ? 0 : 1);
    }

    @Test
    void forceExcusesNothingThatAnEarlierMoveHadCommitted() {
        span(Timeline.Kind.MOVING, "billing", 130, 135);
        span(Timeline.Kind.FORCED, "billing", 130, 135);
        process("billing-1", 90, 0, Journal.ORIGINAL);
        process("billing-1", 140, 0, Journal.ORIGINAL);

        assertThat(judge(0).subjectsOf(Wrong.REPEATED)).containsExactly("group");
    }

    @ParameterizedTest
    @CsvSource({"90, original, true", "90, copy, false", "120, copy, true", "120, original, false"})
    void readOnAnotherClusterThanTheLightsSaidIsAFalseLight(long time, String mark, boolean allowed) {
        logs.put("primary", Topics.ORDERS, List.of(new Logs.Stored("key", "billing-1:0", 1, true)));
        Journal.Entry read = new Journal.Entry(
                "billing-1", time * 1_000, Journal.Kind.PROCESSED, Topics.ORDERS + ".group", "billing-1:0", mark);

        new Lights(List.of(read), logs, timeline, findings).judge();

        assertThat(findings.passed()).isEqualTo(allowed);
    }

    @Test
    void handoverCoversOnlyAsManyRepeatsAsItAnnounced() {
        timeline.announceRepeats("billing", 1);
        long later = System.currentTimeMillis() / 1_000 + 10;
        List.of(0, 2).forEach(number -> process("billing-1", 90, number, Journal.ORIGINAL));
        List.of(0, 2).forEach(number -> process("billing-2", later, number, Journal.COPY));

        assertThat(judge(0, 2).toString()).contains("a handover had said so | 1", "REPEATED, group: 1");
    }

    @ParameterizedTest
    @CsvSource({"90, true", "105, true", "120, false"})
    void sendToTheOldClusterAfterMovedIsAFalseLight(long time, boolean allowed) {
        logs.put("primary", Topics.ORDERS, List.of(new Logs.Stored("key", "billing-1:0", time, true)));

        new Lights(List.of(sent(0, time)), logs, timeline, findings).judge();

        assertThat(findings.passed()).isEqualTo(allowed);
    }

    @ParameterizedTest
    @CsvSource({
        "DEAD, primary, 15, true",
        "DEAD, primary, 25, false",
        "SPLIT, billing, 25, true",
        "SPLIT, billing, 35, false",
        "SPLIT, shipping, 35, true"
    })
    void healthThatStaysUpIsAFalseLight(Timeline.Kind kind, String subject, long time, boolean allowed) {
        span(kind, subject, 0, 40);

        new Lights(
                        List.of(new Journal.Entry("billing-1", time * 1_000, Journal.Kind.HEALTH, "UP", "UP", "")),
                        logs,
                        timeline,
                        findings)
                .judge();

        assertThat(findings.passed()).isEqualTo(allowed);
    }

    @Test
    void stateShowsWhatItHasHadAndWhatCameAgain() {
        Seen seen = Seen.parse(
                Seen.parse(Seen.parse(Seen.parse(Seen.NOTHING).with(70)).with(3))
                        .with(70));

        assertThat(seen.numbers().stream()).containsExactly(3, 70);
        assertThat(seen.repeats()).isOne();
    }

    @Test
    void itSharesNoCodeWithTheProduct() throws IOException {
        try (Stream<Path> sources = Files.list(Path.of("src/main/java/dev/twinkafka/migrations/witness"))) {
            assertThat(sources.toList())
                    .isNotEmpty()
                    .allSatisfy(source -> assertThat(Files.readString(source))
                            .doesNotContainPattern("dev\\.twinkafka\\.(?!migrations\\.witness;)"));
        }
    }
}
