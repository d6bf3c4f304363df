package dev.twinkafka.faults;

import dev.twinkafka.faults.lab.Time;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** Kills a lone instance and starts it again at once, with no other fault about, and times what a reader of the target sees. */
final class Recovery {

    private final Trial trial;

    private final StringBuilder table = new StringBuilder("""
            | Settings | Application up, s | At-least-once resumes, s | Exactly-once resumes, s | At-least-once repeats |
            |---|---|---|---|---|
            """);

    Recovery(Trial trial) {
        this.trial = trial;
    }

    void measure(int times) {
        measure("defaults", null, times);
        trial.fleet().stopAll();
        measure("`twin-kafka.instance-id`", "lone", times);
    }

    private void measure(String label, @Nullable String instanceId, int times) {
        Fleet.Instance instance = trial.fleet().launch(instanceId);
        trial.awaitCaughtUp();
        for (int i = 0; i < times; i++) {
            // Past the backlog of the last outage, so that the kill meets the steady rate.
            Time.pause(Duration.ofSeconds(3));
            trial.awaitCaughtUp();
            long repeatedBefore = repeated();
            long killedAt = System.nanoTime();
            trial.fleet().kill(instance);
            int[] unread = trial.source().brokers().ends(trial.sourcePartitions()).entrySet().stream()
                    .sorted(Comparator.comparing(end -> end.getKey().partition()))
                    .mapToInt(end -> end.getValue().intValue())
                    .toArray();
            instance = trial.fleet().launch(instanceId);
            List<Future<Double>> moments = List.of(
                    time(killedAt, trial.fleet()::awaitReady),
                    time(killedAt, () -> awaitAny(Kind.AT_LEAST_ONCE, unread)),
                    time(killedAt, () -> awaitAny(Kind.EXACTLY_ONCE, unread)));
            table.append("| ").append(label);
            moments.forEach(moment -> table.append(String.format(Locale.ROOT, " | %.1f", Time.result(moment))));
            trial.awaitCaughtUp();
            table.append(String.format(Locale.ROOT, " | %,d |%n", repeated() - repeatedBefore));
        }
    }

    private static Future<Double> time(long since, Runnable wait) {
        return Time.background("stopwatch", wait).thenApply(done -> Time.secondsSince(since));
    }

    private void awaitAny(Kind kind, int[] unread) {
        if (!Time.within(Trial.PATIENCE, () -> trial.ledger(kind).partitionsPast(unread) > 0)) {
            throw new IllegalStateException("The " + kind + " route did not resume.");
        }
    }

    private long repeated() {
        return trial.ledger(Kind.AT_LEAST_ONCE)
                .counts(trial.traffic().written())
                .repeated();
    }

    @Override
    public String toString() {
        return table.toString();
    }
}
