package dev.twinkafka.faults;

import dev.twinkafka.faults.lab.Brokers;
import dev.twinkafka.faults.lab.Time;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Future;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The bound on at-least-once repeats: once a record's offset is committed, the record is never copied again. Only an
 * instance that wakes from a freeze may still send what it did not know to be taken over.
 */
final class Commits implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Commits.class);

    /** How long a woken instance may take to learn that it has lost its partitions. */
    private static final long WAKING_MS = 5_000;

    /** @param targetEnd where the target ended just after the record was seen to be committed */
    private record Commit(Kind kind, int partition, Traffic.Mark mark, long seenAt, long targetEnd) {}

    private record Freeze(long from, long until) {
        boolean excuses(Commit commit) {
            return commit.seenAt() > from && commit.mark().acknowledgedAt() < until + WAKING_MS;
        }
    }

    private final Trial trial;
    private final Queue<Commit> commits = new ConcurrentLinkedQueue<>();
    private final Queue<Freeze> freezes = new ConcurrentLinkedQueue<>();
    private final List<Future<Void>> watching = new ArrayList<>();
    private volatile boolean stopping;

    Commits(Trial trial) {
        this.trial = trial;
        for (Kind kind : EnumSet.complementOf(EnumSet.of(Kind.EXACTLY_ONCE))) {
            int[] noted = new int[Samples.PARTITIONS];
            watching.add(Time.background("commits", () -> {
                while (!Time.within(Duration.ofSeconds(1), () -> stopping)) {
                    try {
                        look(kind, noted);
                    } catch (IllegalStateException e) {
                        LOG.debug("A cluster is down", e);
                    }
                }
            }));
        }
    }

    private void look(Kind kind, int[] noted) {
        String name = kind.nameIn(trial.name());
        Map<TopicPartition, OffsetAndMetadata> committed = Time.result(
                trial.source().brokers().admin().listConsumerGroupOffsets(name).partitionsToOffsetAndMetadata());
        long now = System.currentTimeMillis();
        trial.target()
                .brokers()
                .ends(Brokers.partitions(name, Samples.PARTITIONS))
                .forEach((copy, end) -> {
                    int partition = copy.partition();
                    OffsetAndMetadata offset = committed.get(new TopicPartition(trial.name(), partition));
                    List<Traffic.Mark> marks = trial.traffic().marks(partition);
                    while (offset != null
                            && noted[partition] < marks.size()
                            && marks.get(noted[partition]).offset() < offset.offset()) {
                        commits.add(new Commit(kind, partition, marks.get(noted[partition]++), now, end));
                    }
                });
    }

    /** Runs an action that freezes an instance and wakes it again. */
    void duringFreeze(Runnable action) {
        long from = System.currentTimeMillis();
        action.run();
        freezes.add(new Freeze(from, System.currentTimeMillis()));
    }

    /** Ends the watch, and returns how many commits it saw. */
    int finish() {
        stopping = true;
        watching.forEach(Time::result);
        if (commits.stream().map(Commit::kind).distinct().count() < watching.size()) {
            throw new IllegalStateException("No commit of some route was seen, so its repeats are held to no bound.");
        }
        return commits.size();
    }

    /** The repeats past the bound. Final once the targets are read to their ends. */
    List<String> needlessRepeats() {
        return commits.stream()
                .filter(commit -> {
                    Ledger.Place place = trial.ledger(commit.kind())
                            .placeOf(commit.partition(), commit.mark().number());
                    return place != null && place.last() > place.first() && place.last() >= commit.targetEnd();
                })
                .filter(commit -> freezes.stream().noneMatch(freeze -> freeze.excuses(commit)))
                .map(commit -> "A record was copied again after its commit: " + commit + ".")
                .toList();
    }

    @Override
    public void close() {
        stopping = true;
    }
}
