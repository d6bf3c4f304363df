package dev.twinkafka.faults;

import dev.twinkafka.faults.lab.Brokers;
import dev.twinkafka.faults.lab.Time;
import dev.twinkafka.internal.operations.RecordName;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.Future;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A topic that grows, is made again, is truncated and loses its oldest records, and another that is compacted. The bridges
 * run, are frozen or are dead during each change, and the network fails throughout. They make the target topics themselves.
 */
final class ChangingTopics implements AutoCloseable {
    static final int FIRST_PARTITIONS = 2;

    /** Of the plain topic. Either may take writes alone, so that an election can lose them. */
    static final List<Integer> REPLICAS = List.of(1, 2);

    static final int TARGET_LIMIT = 200_000;

    private static final Logger LOG = LoggerFactory.getLogger(ChangingTopics.class);

    private enum Presence {
        RUNNING,
        FROZEN,
        KILLED
    }

    private final Lab lab;
    private final String name;
    private final Feed plain;
    private final Feed compacted;
    private final Copies copies;
    private final Fleet fleet;
    private final Operator operator;
    private final Map<String, Integer> struck = new ConcurrentSkipListMap<>();
    private final List<String> problems = new ArrayList<>();
    private int[] copiedUpTo = new int[Samples.PARTITIONS];
    private volatile boolean over;

    /** @param lab with three brokers on the source */
    ChangingTopics(Lab lab, String name, Workload workload) {
        this.lab = lab;
        this.name = name;
        createPlain();
        source().createTopic(
                        new NewTopic(name + "-compacted", FIRST_PARTITIONS, (short) 3)
                                .configs(Map.of(
                                        "cleanup.policy",
                                        "compact",
                                        "segment.ms",
                                        "5000",
                                        "min.cleanable.dirty.ratio",
                                        "0.1")),
                        FIRST_PARTITIONS);
        Samples samples = new Samples(workload.seed(), System.currentTimeMillis());
        int rate = workload.recordsPerSecond();
        this.plain = new Feed(source().direct(), name, FIRST_PARTITIONS, samples, rate * 2 / 3);
        this.compacted =
                new Feed(source().direct(), name + "-compacted", FIRST_PARTITIONS, samples.withKeys(), rate / 3);
        this.copies = new Copies(lab.target().brokers(), plain, compacted, samples);
        List<String> topics = List.of(plain.topic(), compacted.topic());
        this.fleet =
                new Fleet(lab.directory(), name, workload, Routes.mirroring(topics, workload, lab, Brokers::proxied));
        this.operator = new Operator(Routes.mirroring(topics, workload, lab, Brokers::direct));
    }

    void createPlain() {
        Map<Integer, List<Integer>> assignment = IntStream.range(0, FIRST_PARTITIONS)
                .boxed()
                .collect(Collectors.toMap(partition -> partition, partition -> REPLICAS));
        source().createTopic(
                        new NewTopic(name, assignment).configs(Map.of("min.insync.replicas", "1")), FIRST_PARTITIONS);
    }

    /** Makes every change in seeded order, over and over, until there have been enough faults and records. */
    void rage(long seed, int faults, long records, List<TopicChange> changes) {
        Random random = new Random(seed);
        fleet.launch(null);
        fleet.launch("first");
        fleet.awaitReady();
        awaitCaughtUp();
        Kind.MIRRORS.forEach(
                kind -> lab.target().brokers().configure(kind.nameIn(name), "max.message.bytes", TARGET_LIMIT));
        Random weather = new Random(random.nextLong());
        Future<Void> network = Time.background("network", () -> {
            while (!Time.within(Fault.between(weather, 500, 5_000), () -> over)) {
                count((weather.nextBoolean() ? lab.source() : lab.target()).disturb(weather));
            }
        });
        do {
            List<TopicChange> deck = new ArrayList<>(changes);
            Collections.shuffle(deck, random);
            deck.forEach(change -> strike(change, random));
        } while (problems.isEmpty() && (faults() < faults || copies.records() < records));
        over = true;
        Time.result(network);
    }

    private void strike(TopicChange change, Random random) {
        Presence presence = switch (change) {
            case BLOCK_AND_SKIP -> Presence.RUNNING;
            case COMPACT_UNREAD -> random.nextBoolean() ? Presence.FROZEN : Presence.KILLED;
            default -> Presence.values()[random.nextInt(Presence.values().length)];
        };
        count(change + ", bridges " + presence.name().toLowerCase(Locale.ROOT));
        List<Long> gapsBefore = Kind.MIRRORS.stream().map(this::gapsReportedBy).toList();
        List<Fleet.Instance> instances = fleet.instances();
        if (presence == Presence.FROZEN) {
            instances.forEach(instance -> instance.process().freeze());
        } else if (presence == Presence.KILLED) {
            instances.forEach(fleet::kill);
        }
        Time.pause(Fault.between(random, 0, 1_500));
        Optional<Destroyed> destroyed = change.make(this, random);
        Time.pause(Fault.between(random, 0, 1_500));
        if (presence == Presence.FROZEN) {
            instances.forEach(instance -> instance.process().thaw());
        } else if (presence == Presence.KILLED) {
            instances.forEach(instance -> fleet.launch(instance.id()));
            fleet.awaitReady();
        }
        awaitCaughtUp();
        destroyed.ifPresent(copies::excuse);
        for (Kind kind : change == TopicChange.DELETE_RECORDS ? Kind.MIRRORS : List.<Kind>of()) {
            if (copies.lacks(kind, destroyed.orElseThrow())
                    && gapsReportedBy(kind) == gapsBefore.get(Kind.MIRRORS.indexOf(kind))) {
                problems.add("Records were deleted before the " + kind + " route read them, and it did not say so.");
            }
        }
    }

    private long gapsReportedBy(Kind kind) {
        return fleet.timesLogged(Pattern.compile("Route " + kind + ": .* were deleted before they were copied"));
    }

    private void count(String fault) {
        struck.merge(fault, 1, Integer::sum);
        LOG.info("Fault {}: {}", faults(), fault);
    }

    private int faults() {
        return struck.values().stream().mapToInt(Integer::intValue).sum();
    }

    private void awaitCaughtUp() {
        int[] marks = plain.written();
        if (!copies.awaitPast(marks, compacted.written())) {
            throw new IllegalStateException("The bridges do not catch up. See the logs in " + lab.directory());
        }
        copiedUpTo = marks;
    }

    /** By partition of the plain topic, the number before which every route had all records when the change began. */
    int[] copiedUpTo() {
        return copiedUpTo;
    }

    Feed plain() {
        return plain;
    }

    Brokers source() {
        return lab.source().brokers();
    }

    /** Of the plain topic. */
    Map<TopicPartition, Long> ends() {
        return source().ends(Brokers.partitions(name, plain.partitions()));
    }

    void deleteBefore(Map<TopicPartition, Long> offsets) {
        Time.result(source().admin()
                .deleteRecords(offsets.entrySet().stream()
                        .collect(Collectors.toMap(
                                Map.Entry::getKey, each -> RecordsToDelete.beforeOffset(each.getValue()))))
                .all());
    }

    void skip(Kind kind, RecordName record) {
        if (!Time.within(Trial.PATIENCE, () -> fleet.shows(kind, "BLOCKED"))) {
            problems.add("The " + kind + " route does not show that " + record + " blocks it.");
        }
        operator.skip(kind, record);
    }

    /** Ends the traffic, lets the bridges finish unaided, stops them, and only then reads the targets to their ends. */
    Verdict finish() {
        Stream.of(plain, compacted).forEach(Feed::finish);
        if (!copies.awaitLast() || !Kind.MIRRORS.stream().allMatch(operator::awaitNoLag)) {
            problems.add("The bridges did not catch up after the last fault.");
        }
        problems.addAll(fleet.finish());
        if (!copies.finish()) {
            problems.add("A copy could not be read to its end.");
        }
        Map<Kind, Counts> counts = copies.counts();
        counts.forEach((kind, found) -> problems.addAll(operator.disagreements(kind, found, true)));
        return new Verdict(counts, copies.toString(), problems);
    }

    @Override
    public String toString() {
        return Storm.table(struck) + "\n" + faults() + " faults.\n";
    }

    @Override
    public void close() {
        over = true;
        fleet.close();
        Stream.of(plain, compacted).forEach(Feed::close);
        operator.close();
        copies.close();
    }
}
