package dev.twinkafka.internal.operations.move;

import static java.util.Objects.requireNonNull;

import dev.twinkafka.internal.checkpoint.LastCopy;
import dev.twinkafka.internal.checkpoint.OffsetNote;
import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.ClusterPair;
import dev.twinkafka.internal.cluster.PinnedCluster;
import dev.twinkafka.internal.cluster.admin.AdminCalls;
import dev.twinkafka.internal.cluster.admin.Answers;
import dev.twinkafka.internal.cluster.admin.OpenTransactions;
import dev.twinkafka.internal.cluster.admin.TopicInfo;
import dev.twinkafka.internal.control.ControlTopic;
import dev.twinkafka.internal.provenance.TopicPair;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.support.Printable;
import dev.twinkafka.internal.switchover.protocol.Uses;
import dev.twinkafka.internal.sync.group.GroupSync;
import dev.twinkafka.internal.sync.group.SyncReport;
import dev.twinkafka.internal.topic.PartitionReader;
import dev.twinkafka.internal.topic.TargetTopics;
import dev.twinkafka.mirror.GroupPosition;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.ConsumerGroupDescription;
import org.apache.kafka.clients.admin.DescribeConsumerGroupsOptions;
import org.apache.kafka.clients.admin.ListConsumerGroupOffsetsOptions;
import org.apache.kafka.clients.admin.MemberDescription;
import org.apache.kafka.clients.admin.MemberToRemove;
import org.apache.kafka.clients.admin.RemoveMembersFromConsumerGroupOptions;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.GroupIdNotFoundException;
import org.springframework.util.StringUtils;

/** The coordinator's part of each step of a planned move. Each method returns what stands in the way. */
final class MoveWork implements AutoCloseable {

    /** How soon the routes must reach the ends that a check sees. It allows for their longest idle fetch. */
    private static final Duration PACE = Duration.ofSeconds(8);

    /** How long the source must stay still with all instances held. A writer that sends more rarely is found afterwards. */
    private static final Duration STILLNESS = Duration.ofMillis(400);

    private static final Duration LOOK = Duration.ofMillis(20);

    /** Left for the call-off, so that it has the coordinator's reason and not just an instance's timeout. */
    private static final long MARGIN_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    private static final String HANGING =
            "Wait until it times out. If it stays, a crash has left it hanging: find and abort it with kafka-transactions.sh.";

    private final ClusterPair clusters;
    private final Cluster source;
    private final Cluster target;
    private final List<Route> declared;
    private final BooleanSupplier ended;
    private final Map<Route, GroupSync> syncs = new LinkedHashMap<>();
    private Coverage coverage = new Coverage(Map.of(), List.of(), List.of());
    private Uses checked = Uses.NOTHING;
    private Map<String, Map<TopicPartition, OffsetAndMetadata>> placedFrom = Map.of();
    private Map<String, Long> lastCopies = Map.of();

    /** @param ended whether the move has got an outcome meanwhile */
    MoveWork(Cluster source, Cluster target, List<Route> declared, BooleanSupplier ended) {
        this.clusters = new ClusterPair(new PinnedCluster(source), new PinnedCluster(target), List.of());
        this.source = clusters.source();
        this.target = clusters.target();
        this.declared = declared;
        this.ended = ended;
    }

    List<String> warnings() {
        return coverage.warnings();
    }

    Map<String, Long> lastCopies() {
        return lastCopies;
    }

    /** @param dryRun whether to write no position */
    List<String> check(Uses uses, boolean dryRun, long deadline) {
        source.readingAdmin();
        target.writingAdmin();
        if (!clusters.distinct()) {
            return List.of("Both addresses lead to one cluster. Check them.");
        }
        cover(uses);
        List<String> obstacles = new ArrayList<>(coverage.obstacles());
        membersOn(target, uses)
                .forEach((group, members) -> obstacles.add("The group " + Printable.quoted(group)
                        + " already has members on the " + target.alias() + " cluster. Stop them."));
        membersOn(source, uses).forEach((group, members) -> {
            if (members.size() > uses.consumersIn(group)) {
                obstacles.add(
                        "The group " + Printable.quoted(group) + " has " + members.size() + " members, and only "
                                + uses.consumersIn(group)
                                + " take part. Give the others the switchover's name, or stop them. A killed member stays until its session times out.");
            }
        });
        if (obstacles.isEmpty()) {
            Map<TopicPartition, Long> ends = ends();
            Map<TopicPartition, Long> targetEnds = targetEnds(uses);
            obstacles.addAll(retry(
                    Math.min(deadline, System.nanoTime() + PACE.toNanos()),
                    () -> Stream.of(behind(ends), unsettledOnTarget(uses), openOnTarget(targetEnds))
                            .flatMap(List::stream)
                            .toList()));
        }
        if (obstacles.isEmpty()) {
            obstacles.addAll(retry(Math.min(deadline, System.nanoTime() + 2 * PACE.toNanos()), () -> {
                Map<Route, SyncReport> reports = round(!dryRun);
                List<String> lasting = notReady(reports, reason -> !SyncReport.passes(reason));
                return lasting.isEmpty() ? repeats(reports) : lasting;
            }));
        }
        return obstacles;
    }

    private Map<TopicPartition, Long> targetEnds(Uses uses) {
        AdminCalls admin = target.writingAdmin();
        Map<TopicPartition, Long> ends = new HashMap<>();
        admin.ends(admin.describe(uses.topics()).found().values().stream()
                        .flatMap(topic -> topic.partitions(List.of()).stream())
                        .toList())
                .all()
                .forEach((partition, end) -> ends.put(partition, end.offset()));
        return ends;
    }

    /** It would hide from committed readers all that the applications write after the move. */
    private List<String> openOnTarget(Map<TopicPartition, Long> ends) {
        return OpenTransactions.before(target.writingAdmin(), ends).values().stream()
                .map(text -> "On the " + target.alias() + " cluster, " + text + ". " + HANGING)
                .toList();
    }

    /** A transaction that a crash left open there would keep the group's consumers from ever getting their positions. */
    private List<String> unsettledOnTarget(Uses uses) {
        AdminCalls admin = target.readingAdmin();
        return uses.groups().keySet().stream()
                .filter(group -> !AdminCalls.get(admin.client()
                                .listConsumerGroupOffsets(
                                        group,
                                        new ListConsumerGroupOffsetsOptions()
                                                .requireStable(true)
                                                .timeoutMs(AdminCalls.READ_TIMEOUT_MS))
                                .partitionsToOffsetAndMetadata())
                        .keySet()
                        .containsAll(admin.committed(group).keySet()))
                .map(group -> "The group " + Printable.quoted(group) + " has offsets in an open transaction on the "
                        + target.alias()
                        + " cluster. " + HANGING)
                .toList();
    }

    private void cover(Uses uses) {
        close();
        checked = uses;
        coverage = Coverage.of(source, target, declared, uses);
        ControlTopic onSource = new ControlTopic(source);
        ControlTopic onTarget = new ControlTopic(target);
        if (!uses.groups().isEmpty()) {
            coverage.routes()
                    .keySet()
                    .forEach(route -> syncs.put(
                            route,
                            new GroupSync(
                                    route.syncing(uses.groups().keySet()),
                                    onSource,
                                    onTarget,
                                    new TargetTopics(route, clusters, () -> {}))));
        }
    }

    /** With every listener stopped: writes the groups' last positions to the target. */
    List<String> placeGroups(Uses uses, long deadline) {
        if (!uses.groups().equals(checked.groups())) {
            cover(uses);
        }
        List<String> obstacles = new ArrayList<>(coverage.obstacles());
        membersOn(source, uses).forEach((group, members) -> removeStaticMembers(group, members, uses));
        obstacles.addAll(retry(
                Math.min(deadline - MARGIN_NANOS, System.nanoTime() + PACE.toNanos()),
                () -> stillReading(source, uses)));
        return !obstacles.isEmpty()
                ? obstacles
                : retry(deadline - MARGIN_NANOS, () -> {
                    placedFrom = source.readingAdmin()
                            .committed(uses.groups().keySet())
                            .all();
                    return notReady(round(true), reason -> true);
                });
    }

    /** With every send held: waits until the target has all, and sees that nothing else has changed. */
    List<String> drain(Uses uses, long deadline) {
        if (!checked.topics().containsAll(uses.topics())) {
            cover(uses);
        }
        // A commit returns before its markers are written.
        List<String> open = retry(
                Math.min(deadline - MARGIN_NANOS, System.nanoTime() + TimeUnit.SECONDS.toNanos(2)),
                () -> OpenTransactions.before(source.readingAdmin(), ends()).values().stream()
                        .map(text -> "A writer does not take part: " + text + ".")
                        .toList());
        if (!open.isEmpty() || !coverage.obstacles().isEmpty()) {
            return Stream.concat(open.stream(), coverage.obstacles().stream()).toList();
        }
        Map<TopicPartition, Long> ends = ends();
        long stillUntil = System.nanoTime() + STILLNESS.toNanos();
        List<String> behind = retry(deadline - MARGIN_NANOS, () -> grown(ends).isEmpty() ? behind(ends) : List.of());
        List<String> obstacles = new ArrayList<>(behind);
        obstacles.addAll(stillReading(source, uses));
        obstacles.addAll(stillReading(target, uses));
        if (!offsetsOnly(placedFrom)
                .equals(offsetsOnly(
                        source.readingAdmin().committed(uses.groups().keySet()).all()))) {
            obstacles.add("A group's offsets changed after its listeners had stopped. Ask again.");
        }
        while (obstacles.isEmpty() && System.nanoTime() - stillUntil < 0) {
            LockSupport.parkNanos(stillUntil - System.nanoTime());
        }
        List<String> grown = grown(ends);
        if (!grown.isEmpty()) {
            obstacles.add(
                    "A writer does not take part: " + Printable.list(grown, ", ", 10) + " grew on the " + source.alias()
                            + " cluster while every instance was held. Stop it, or give it the switchover's name.");
        }
        return obstacles;
    }

    private static Map<List<Object>, Long> offsetsOnly(Map<String, Map<TopicPartition, OffsetAndMetadata>> groups) {
        Map<List<Object>, Long> offsets = new HashMap<>();
        groups.forEach((group, each) ->
                each.forEach((partition, offset) -> offsets.put(List.of(group, partition), offset.offset())));
        return offsets;
    }

    private Map<TopicPartition, Long> ends() {
        Map<TopicPartition, Long> ends = new HashMap<>();
        source.readingAdmin()
                .ends(coverage.routes().values().stream()
                        .flatMap(List::stream)
                        .distinct()
                        .flatMap(topic -> topic.partitions(List.of()).stream())
                        .toList())
                .all()
                .forEach((partition, end) -> ends.put(partition, end.offset()));
        return ends;
    }

    private List<String> grown(Map<TopicPartition, Long> before) {
        return ends().entrySet().stream()
                .filter(end -> !end.getValue().equals(before.get(end.getKey())))
                .map(end -> end.getKey().toString())
                .sorted()
                .toList();
    }

    private List<String> behind(Map<TopicPartition, Long> ends) {
        Map<String, Map<TopicPartition, OffsetAndMetadata>> offsets = source.readingAdmin()
                .committed(coverage.routes().keySet().stream()
                        .map(route -> route.source().group())
                        .distinct()
                        .toList())
                .all();
        Map<TopicPartition, Long> left = new HashMap<>(ends);
        coverage.routes()
                .forEach((route, topics) -> topics.forEach(topic -> topic.partitions(
                                route.source().partitions())
                        .forEach(partition -> {
                            OffsetAndMetadata offset = requireNonNull(
                                            offsets.get(route.source().group()))
                                    .get(partition);
                            OffsetNote note = OffsetNote.parse(offset == null ? null : offset.metadata());
                            LastCopy copy = note.lastCopy();
                            if (offset != null
                                    && !topic.replaces(note.topicId())
                                    && (copy == null || copy.lost() == 0)) {
                                left.merge(partition, requireNonNull(ends.get(partition)) - offset.offset(), Math::min);
                            }
                        })));
        left.values().removeIf(lag -> lag <= 0);
        lastCopies = RouteGroups.lastCopies(offsets.values(), checked.topics());
        return left.isEmpty()
                ? List.of()
                : List.of("The routes are "
                        + left.values().stream().mapToLong(Long::longValue).sum() + " offsets behind in "
                        + Printable.list(
                                left.keySet().stream()
                                        .map(TopicPartition::toString)
                                        .sorted()
                                        .toList(),
                                ", ",
                                10)
                        + ". Let them catch up, and see that none is paused or blocked.");
    }

    private Map<Route, SyncReport> round(boolean write) {
        Map<Route, SyncReport> reports = new LinkedHashMap<>();
        syncs.forEach((route, sync) -> {
            List<TopicInfo> topics = requireNonNull(coverage.routes().get(route));
            reports.put(
                    route,
                    write
                            ? sync.sync(
                                    topics, topics.stream().map(TopicInfo::name).collect(Collectors.toSet()), true)
                            : sync.inspect(topics));
        });
        return reports;
    }

    private static List<String> notReady(Map<Route, SyncReport> reports, Predicate<String> counts) {
        return reports.values().stream()
                .flatMap(report -> Stream.concat(
                        report.failures().stream().map(StringUtils::capitalize),
                        report.positions().stream()
                                .flatMap(position -> Stream.ofNullable(
                                                position.reason() != null ? position.reason() : position.note())
                                        .filter(counts)
                                        .map(reason -> "The group " + Printable.quoted(position.group())
                                                + " is not ready. " + reason + "."))))
                .distinct()
                .toList();
    }

    private List<String> repeats(Map<Route, SyncReport> reports) {
        Set<String> found = new TreeSet<>();
        reports.forEach((route, report) -> {
            Map<String, TopicInfo> copies = target.writingAdmin()
                    .describe(report.positions().stream()
                            .map(GroupPosition::topic)
                            .distinct()
                            .toList())
                    .all();
            Answers<TopicPartition, Long> ends = target.readingAdmin()
                    .stableEnds(copies.values().stream()
                            .flatMap(topic -> topic.partitions(List.of()).stream())
                            .toList());
            try (PartitionReader reader =
                    PartitionReader.withProvenance(target, "twin-kafka-repeats-" + Uuid.randomUuid(), route)) {
                for (TopicInfo topic : requireNonNull(coverage.routes().get(route))) {
                    report.positions().stream()
                            .filter(position ->
                                    position.topic().equals(topic.name()) && copies.containsKey(topic.name()))
                            .forEach(position -> {
                                TopicPair pair =
                                        TopicPair.of(source, topic, target, requireNonNull(copies.get(topic.name())));
                                Optional.ofNullable(Repeats.ahead(
                                                reader,
                                                pair,
                                                position,
                                                ends.get(new TopicPartition(topic.name(), position.partition()))))
                                        .ifPresent(place -> found.add("The group " + Printable.quoted(position.group())
                                                + " would process records twice: a route repeated some at " + place
                                                + " on the target. Let it read past them on the source."));
                            });
                }
            }
        });
        return List.copyOf(found);
    }

    private List<String> stillReading(Cluster cluster, Uses uses) {
        return membersOn(cluster, uses).entrySet().stream()
                .map(group -> "The group " + Printable.quoted(group.getKey()) + " has members on the " + cluster.alias()
                        + " cluster that do not take part: "
                        + Printable.list(
                                group.getValue().stream()
                                        .map(member -> Printable.of(member.clientId() + " at " + member.host(), 100))
                                        .toList(),
                                ", ",
                                5)
                        + ". Stop them. A killed member stays until its session times out.")
                .toList();
    }

    private static Map<String, Collection<MemberDescription>> membersOn(Cluster cluster, Uses uses) {
        Answers<String, Collection<MemberDescription>> members = Answers.of(
                uses.groups().isEmpty()
                        ? Map.of()
                        : cluster.readingAdmin()
                                .client()
                                .describeConsumerGroups(
                                        uses.groups().keySet(),
                                        new DescribeConsumerGroupsOptions().timeoutMs(AdminCalls.READ_TIMEOUT_MS))
                                .describedGroups(),
                ConsumerGroupDescription::members);
        members.failed().values().removeIf(GroupIdNotFoundException.class::isInstance);
        members.found().values().removeIf(Collection::isEmpty);
        return new TreeMap<>(members.all());
    }

    /** They have closed, and Kafka keeps their places for their return. */
    private void removeStaticMembers(String group, Collection<MemberDescription> members, Uses uses) {
        List<MemberToRemove> closed = members.stream()
                .flatMap(member -> member.groupInstanceId().stream())
                .filter(uses.staticMembers()::contains)
                .map(MemberToRemove::new)
                .toList();
        if (!closed.isEmpty()) {
            AdminCalls.get(source.readingAdmin()
                    .client()
                    .removeMembersFromConsumerGroup(
                            group,
                            new RemoveMembersFromConsumerGroupOptions(closed).timeoutMs(AdminCalls.READ_TIMEOUT_MS))
                    .all());
        }
    }

    /** Tries until nothing stands in the way, the time is up or the move has ended. */
    private List<String> retry(long deadline, Supplier<List<String>> attempt) {
        List<String> obstacles = attempt.get();
        while (!obstacles.isEmpty() && System.nanoTime() - deadline < 0 && !ended.getAsBoolean()) {
            LockSupport.parkNanos(LOOK.toNanos());
            obstacles = attempt.get();
        }
        return obstacles;
    }

    @Override
    public void close() {
        syncs.values().forEach(GroupSync::close);
        syncs.clear();
    }
}
