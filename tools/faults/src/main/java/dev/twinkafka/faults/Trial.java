package dev.twinkafka.faults;

import static java.util.Objects.requireNonNull;

import dev.twinkafka.faults.lab.Brokers;
import dev.twinkafka.faults.lab.Time;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** One source topic under steady traffic, the bridges that copy it, and the checkers. */
final class Trial implements AutoCloseable {

    static final Duration PATIENCE = Duration.ofMinutes(3);

    private final Lab lab;

    private final String name;

    private final Map<Kind, Checker> checkers = new EnumMap<>(Kind.class);

    private final Traffic traffic;

    private final Fleet fleet;

    private final Map<Kind, Ledger> ledgers = new EnumMap<>(Kind.class);
    private final Ledger written;
    private final Checker origin;
    private final @Nullable Noise noise;
    private final Operator operator;
    private final SyncedGroup group;
    private final Commits commits;

    Trial(Lab lab, String name, Workload workload) {
        this.lab = lab;
        this.name = name;
        Samples samples = new Samples(workload.seed(), System.currentTimeMillis());
        String source = lab.source().brokers().direct();
        // The source must keep each record once, whatever the route back reads.
        this.written = new Ledger(Kind.EXACTLY_ONCE, samples);
        lab.source().brokers().createTopic(name, Samples.PARTITIONS);
        this.origin = new Checker(lab.source().brokers(), name, written::add);
        for (Kind kind : Kind.values()) {
            ledgers.put(kind, new Ledger(kind, samples));
            lab.target().brokers().createTopic(kind.nameIn(name), Samples.PARTITIONS);
            checkers.put(kind, new Checker(lab.target().brokers(), kind.nameIn(name), ledger(kind)::add));
        }
        this.fleet = new Fleet(lab.directory(), name, workload, Routes.of(name, workload, lab, Brokers::proxied));
        this.operator = new Operator(Routes.of(name, workload, lab, Brokers::direct));
        lab.registries().register(name);
        this.traffic = new Traffic(source, name, samples, workload.recordsPerSecond());
        this.noise = workload.mixed() ? new Noise(source, name, workload.seed()) : null;
        this.group = new SyncedGroup(this, readersOf(name));
        this.commits = new Commits(this);
    }

    static String readersOf(String trial) {
        return trial + "-readers";
    }

    String name() {
        return name;
    }

    Brokers replicated() {
        return lab.replicated();
    }

    Registries registries() {
        return lab.registries();
    }

    Operator operator() {
        return operator;
    }

    SyncedGroup group() {
        return group;
    }

    Commits commits() {
        return commits;
    }

    Lights.Findings lights() {
        return Lights.judge(fleet.logs(), traffic);
    }

    /** What the source itself holds. */
    Counts origin() {
        return written.counts(traffic.written());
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
        return requireNonNull(ledgers.get(kind));
    }

    boolean flowing() {
        return ledgers.values().stream().allMatch(Ledger::flowing);
    }

    /** Returns when all copies hold, in every partition, a record that is not yet written now. */
    void awaitCaughtUp() {
        int[] marks = traffic.written();
        if (!Time.within(
                PATIENCE,
                () -> ledgers.values().stream().allMatch(ledger -> ledger.partitionsPast(marks) == marks.length))) {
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

    /** Waits until all routes have committed these offsets, which is their own claim to have copied that far. */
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
        ledgers.forEach((kind, ledger) -> counts.put(kind, ledger.counts(traffic.written())));
        return counts;
    }

    /** Ends the traffic, lets the bridges finish unaided, stops them, and only then reads the targets to their ends. */
    Verdict finish() {
        Optional.ofNullable(noise).ifPresent(Noise::finish);
        traffic.finish();
        List<String> problems = new ArrayList<>();
        if (!awaitAllCommitted()) {
            problems.add("The bridges did not catch up after the last fault.");
        }
        fleet.heal();
        operator.replay().ifPresent(problems::add);
        if (!group.comesToRest(PATIENCE)) {
            problems.add("The group's positions did not reach its next records.");
        }
        problems.addAll(fleet.finish());
        int watched = commits.finish();
        checkers.forEach((kind, checker) -> {
            if (!checker.finish(PATIENCE)) {
                problems.add("The " + kind + " copy could not be read to its end.");
            }
        });
        if (!origin.finish(PATIENCE) || !origin().allowedFor(Kind.EXACTLY_ONCE)) {
            problems.add("Records came back to the source, or it did not keep what was written: " + origin() + ".");
        }
        Lights.Findings lights = lights();
        Stream.of(group.skips(), lights.falseGreens(), commits.needlessRepeats())
                .forEach(found -> problems.addAll(found.stream().limit(10).toList()));
        Kind.MIRRORS.forEach(kind ->
                problems.addAll(operator.disagreements(kind, ledger(kind).counts(traffic.written()), false)));
        return new Verdict(
                counts(),
                String.format(
                        Locale.ROOT,
                        "%,d records crossed in whole batches, and %,d in rewritten ones. %,d positions of the group, %,d lags of 0 and %,d commits were checked.",
                        ledger(Kind.BATCHES).forwarded(),
                        Lights.rewritten(fleet.logs()),
                        group.sightings(),
                        lights.greens(),
                        watched),
                problems);
    }

    /** A busy machine may take long over a backlog, so only a standstill counts as failure. */
    private boolean awaitAllCommitted() {
        Map<Kind, Counts> before;
        do {
            before = counts();
            Map<TopicPartition, Long> ends = source().brokers().ends(sourcePartitions());
            if (awaitCommitted(
                    sourcePartitions().stream()
                            .mapToInt(partition ->
                                    requireNonNull(ends.get(partition)).intValue())
                            .toArray(),
                    PATIENCE)) {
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
        group.close();
        commits.close();
        Optional.ofNullable(noise).ifPresent(Noise::close);
        traffic.close();
        operator.close();
        origin.close();
        checkers.values().forEach(Checker::close);
    }
}
