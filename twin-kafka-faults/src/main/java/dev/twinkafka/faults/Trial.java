package dev.twinkafka.faults;

import static java.util.Objects.requireNonNull;

import dev.twinkafka.faults.lab.Brokers;
import dev.twinkafka.faults.lab.Time;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;

/** One source topic under steady traffic, the bridges that copy it, and a checker for each kind of delivery. */
final class Trial implements AutoCloseable {

    static final Duration PATIENCE = Duration.ofMinutes(3);

    private final Lab lab;

    private final String name;

    private final Map<Kind, Checker> checkers = new EnumMap<>(Kind.class);

    private final Traffic traffic;

    private final Fleet fleet;

    Trial(Lab lab, String name, long seed, int recordsPerSecond, Sabotage sabotage) {
        this.lab = lab;
        this.name = name;
        Samples samples = new Samples(seed, System.currentTimeMillis());
        lab.source().brokers().createTopic(name, Samples.PARTITIONS);
        for (Kind kind : Kind.values()) {
            checkers.put(kind, new Checker(lab.target().brokers(), kind.nameIn(name), new Ledger(kind, samples)));
        }
        this.fleet = new Fleet(lab, name, sabotage);
        this.traffic = new Traffic(lab.source().brokers().direct(), name, samples, recordsPerSecond);
    }

    Site source() {
        return lab.source();
    }

    Site target() {
        return lab.target();
    }

    List<TopicPartition> sourcePartitions() {
        return Brokers.partitions(name, Samples.PARTITIONS);
    }

    Fleet fleet() {
        return fleet;
    }

    Traffic traffic() {
        return traffic;
    }

    Ledger ledger(Kind kind) {
        return requireNonNull(checkers.get(kind)).ledger();
    }

    boolean flowing() {
        return checkers.values().stream().allMatch(checker -> checker.ledger().flowing());
    }

    /** Returns when both copies hold, in every partition, a record that is not yet written now. */
    void awaitCaughtUp() {
        int[] marks = traffic.written();
        if (!Time.within(
                PATIENCE,
                () -> checkers.values().stream()
                        .allMatch(checker -> checker.ledger().partitionsPast(marks) == marks.length))) {
            throw new IllegalStateException("The bridges do not catch up. See the logs in " + lab.directory());
        }
    }

    /** Waits until each route's group has this many members, and all of them have partitions. */
    boolean awaitMembers(int members, Duration limit) {
        List<String> groups =
                checkers.keySet().stream().map(kind -> kind.nameIn(name)).toList();
        return askSource(
                limit,
                admin -> admin.describeConsumerGroups(groups)
                        .all()
                        .thenApply(found -> found.values().stream()
                                .allMatch(group -> group.members().size() == members
                                        && group.members().stream()
                                                .noneMatch(member -> member.assignment()
                                                        .topicPartitions()
                                                        .isEmpty()))));
    }

    /** Waits until both routes have committed these offsets, which is their own claim to have copied that far. */
    boolean awaitCommitted(int[] offsets, Duration limit) {
        long deadline = System.nanoTime() + limit.toNanos();
        List<TopicPartition> partitions = sourcePartitions();
        return checkers.keySet().stream()
                .allMatch(kind -> askSource(
                        Duration.ofNanos(deadline - System.nanoTime()),
                        admin -> admin.listConsumerGroupOffsets(kind.nameIn(name))
                                .partitionsToOffsetAndMetadata()
                                .thenApply(committed -> partitions.stream()
                                        .allMatch(partition -> committed.get(partition) != null
                                                && committed.get(partition).offset()
                                                        >= offsets[partition.partition()]))));
    }

    /** A source that is down, or a group that does not exist yet, answers "not yet". */
    private boolean askSource(Duration limit, Function<Admin, KafkaFuture<Boolean>> question) {
        return Time.within(limit, () -> {
            Time.pause(Duration.ofMillis(200));
            CompletableFuture<Boolean> answer = new CompletableFuture<>();
            question.apply(source().brokers().admin())
                    .whenComplete((yes, error) -> answer.complete(error == null && yes));
            return Time.result(answer.completeOnTimeout(false, 2, TimeUnit.SECONDS));
        });
    }

    Map<Kind, Counts> counts() {
        Map<Kind, Counts> counts = new EnumMap<>(Kind.class);
        checkers.forEach((kind, checker) -> counts.put(kind, checker.ledger().counts(traffic.written())));
        return counts;
    }

    /** Ends the traffic, lets the bridges finish unaided, stops them, and only then reads the targets to their ends. */
    Verdict finish() {
        traffic.finish();
        List<String> problems = new ArrayList<>();
        if (!awaitAllCommitted()) {
            problems.add("The bridges did not catch up after the last fault.");
        }
        fleet.stopAll();
        if (fleet.hungStops() > 0) {
            problems.add(fleet.hungStops() + " instances did not end on SIGTERM.");
        }
        checkers.forEach((kind, checker) -> {
            if (!checker.finish(PATIENCE)) {
                problems.add("The " + kind + " copy could not be read to its end.");
            }
        });
        return new Verdict(counts(), problems);
    }

    /** A busy machine may take long over a backlog, so only a standstill counts as failure. */
    private boolean awaitAllCommitted() {
        Map<Kind, Counts> before;
        do {
            before = counts();
            if (awaitCommitted(traffic.written(), PATIENCE)) {
                return true;
            }
        } while (missing(counts()) < missing(before));
        return false;
    }

    private static long missing(Map<Kind, Counts> counts) {
        return counts.values().stream().mapToLong(Counts::lost).sum();
    }

    @Override
    public void close() {
        fleet.close();
        traffic.close();
        checkers.values().forEach(Checker::close);
    }
}
