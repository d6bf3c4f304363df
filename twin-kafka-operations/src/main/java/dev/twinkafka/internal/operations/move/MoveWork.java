package dev.twinkafka.internal.operations.move;

import static java.util.Objects.requireNonNull;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.ClusterPair;
import dev.twinkafka.internal.cluster.PinnedCluster;
import dev.twinkafka.internal.cluster.admin.AdminCalls;
import dev.twinkafka.internal.cluster.admin.Answers;
import dev.twinkafka.internal.cluster.admin.GroupCalls;
import dev.twinkafka.internal.cluster.admin.Rights;
import dev.twinkafka.internal.cluster.admin.TopicInfo;
import dev.twinkafka.internal.cluster.admin.TopicSettings;
import dev.twinkafka.internal.operations.Backlog;
import dev.twinkafka.internal.problem.Problem;
import dev.twinkafka.internal.problem.Subject;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.support.Printable;
import dev.twinkafka.internal.switchover.Census;
import dev.twinkafka.internal.switchover.MoveTasks;
import dev.twinkafka.internal.switchover.protocol.Uses;
import dev.twinkafka.internal.sync.group.MovePlacer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.MemberDescription;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/** The coordinator's work, for clusters that routes connect. Others may read and write the same topics meanwhile, on either cluster. */
final class MoveWork implements MoveTasks {

    /** How soon the routes must reach the ends that a check sees. It allows for their longest idle fetch. */
    private static final Duration PACE = Duration.ofSeconds(8);

    private static final Duration LOOK = Duration.ofMillis(20);

    /** Left for the call-off, so that it has the coordinator's reason and not just an instance's timeout. */
    private static final long MARGIN_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    private static final String HANGING =
            "Wait until it times out. If it stays, a crash has left it hanging: find and abort it with kafka-transactions.sh.";

    /**
     * Where the work learns what else is on the clusters, which one command asks only once.
     *
     * @param declared the command's own routes
     */
    record Surroundings(
            List<Route> declared, Supplier<Census> census, BiFunction<Cluster, Cluster, RouteGroups> routeGroups) {}

    private final ClusterPair clusters;
    private final Cluster source;
    private final Cluster target;
    private final Surroundings around;
    private final Context context;
    private final List<String> warnings = new ArrayList<>();
    private final GroupPlacement placement;
    private Coverage coverage = new Coverage(Map.of(), Map.of(), List.of(), List.of());
    private Set<String> sharedGroups = Set.of();
    private Uses checked = Uses.NOTHING;

    MoveWork(Context context, Surroundings around) {
        this.clusters =
                new ClusterPair(new PinnedCluster(context.source()), new PinnedCluster(context.target()), List.of());
        this.source = clusters.source();
        this.target = clusters.target();
        this.around = around;
        this.context = context;
        this.placement = new GroupPlacement(source, target, context.move(), context.arrival(), context.recorder());
    }

    @Override
    public List<String> warnings() {
        return Stream.concat(coverage.warnings().stream(), warnings.stream()).toList();
    }

    @Override
    public List<String> check(Uses uses, long deadline) {
        return Problem.messages(obstaclesTo(uses, deadline));
    }

    /** The check, as {@code status} and the console take it too. */
    List<Problem> obstaclesTo(Uses uses, long deadline) {
        Census census = around.census().get();
        source.readingAdmin();
        target.writingAdmin();
        if (!clusters.distinct()) {
            return List.of(Problem.unsafe(Subject.of(target), "Both addresses lead to one cluster.", "Check them."));
        }
        cover(uses);
        List<Problem> obstacles = new ArrayList<>(coverage.obstacles());
        obstacles.addAll(inseparable(uses, census));
        obstacles.addAll(strangers(uses));
        new Rights(target.readingAdmin())
                .unreadableGroups(uses.groups().keySet())
                .forEach(group -> obstacles.add(Problem.unsafe(
                        new Subject.OfGroup(group),
                        "The command's login on the " + target.alias() + " cluster lacks READ on the group "
                                + Printable.quoted(group) + ".",
                        "Grant it.")));
        // Once, and before the ends: a listener that keeps up is always ahead of the route.
        MovePlacer.Offsets offsets = placement.offsets(uses);
        if (obstacles.isEmpty()) {
            Map<TopicPartition, Long> ends = ends(uses);
            Map<TopicPartition, Long> targetEnds = endsOf(
                    target.writingAdmin(), target.writingAdmin().describe(uses.topics()).found().values().stream());
            obstacles.addAll(retry(
                    Math.min(deadline, System.nanoTime() + PACE.toNanos()),
                    () -> Stream.of(
                                    behind(ends),
                                    missingOnTarget(),
                                    unsettledOnTarget(uses),
                                    openOn(target, targetEnds))
                            .flatMap(List::stream)
                            .toList()));
            obstacles.addAll(obstacles.isEmpty() ? List.of() : openOn(source, ends));
        }
        if (obstacles.isEmpty()) {
            new StreamsState(uses).restoreOn(target).ifPresent(warnings::add);
            // The first try does the long reading, which is not counted against those that follow.
            obstaclesOf(() -> placement.find(coverage, uses, offsets));
            obstacles.addAll(retry(
                    Math.min(deadline, System.nanoTime() + PACE.toNanos() / 2),
                    () -> placement.find(coverage, uses, offsets)));
        }
        return obstacles;
    }

    /** What cannot be on one cluster while the other names, and clients without a name, are on the other. */
    private List<Problem> inseparable(Uses uses, Census census) {
        Sharing sharing = new Sharing(
                context.names(),
                uses,
                census.names().stream()
                        .filter(other -> !context.names().contains(other.name())
                                && !context.target().equals(other.active()))
                        .collect(Collectors.toMap(Census.Name::name, Census.Name::uses)),
                OutsideWriters.in(source, coverage, uses.samples()));
        sharedGroups = sharing.sharedGroups();
        Answers<String, TopicSettings> settings = source.readingAdmin().settings(sharing.sharedTopics());
        Set<String> compacted = settings.found().keySet().stream()
                .filter(topic -> settings.get(topic).compacted())
                .collect(Collectors.toSet());
        warnings.addAll(sharing.warnings(compacted));
        List<Problem> found = new ArrayList<>(sharing.obstacles(compacted));
        settings.failed().forEach((topic, error) -> {
            if (uses.written().contains(topic) && !(error instanceof UnknownTopicOrPartitionException)) {
                found.add(Problem.unsafe(
                        new Subject.OfTopic(topic),
                        topic + " has other writers, and it is not known whether it is compacted: "
                                + source.describe(error),
                        "Grant the command's login DescribeConfigs on it."));
            }
        });
        return found;
    }

    /** Where the routes' offsets stand for more than the target has, so that no lag shows it. */
    private List<Problem> missingOnTarget() {
        return coverage.routes().keySet().stream()
                .map(route -> Backlog.ask(route, source.readingAdmin(), coverage.viewOf(route)))
                .flatMap(backlog ->
                        Stream.concat(backlog.overrun().stream(), backlog.lostCopies(source, target).stream()))
                .toList();
    }

    private static Map<TopicPartition, Long> endsOf(AdminCalls admin, Stream<TopicInfo> topics) {
        return admin.endOffsets(topics.distinct()
                .flatMap(topic -> topic.partitions(List.of()).stream())
                .toList());
    }

    /** It hides all that follows it: from the route on the source, and from committed readers on the target. */
    private static List<Problem> openOn(Cluster cluster, Map<TopicPartition, Long> ends) {
        return cluster.readingAdmin().producers().openTransactions(ends).values().stream()
                .map(text -> Problem.unsafe(
                        Subject.of(cluster), "On the " + cluster.alias() + " cluster, " + text + ".", HANGING))
                .toList();
    }

    /** A transaction that a crash left open there would keep the group's consumers from ever getting their positions. */
    private List<Problem> unsettledOnTarget(Uses uses) {
        return target.readingAdmin().groups().withUnstableOffsets(uses.groups().keySet()).stream()
                .map(group -> Problem.ofGroup(
                        group, "has offsets in an open transaction on the " + target.alias() + " cluster.", HANGING))
                .toList();
    }

    private void cover(Uses uses) {
        checked = uses;
        coverage = Coverage.of(source, target, around.declared(), uses, around.routeGroups());
    }

    @Override
    public List<String> placeGroups(Uses uses, long deadline) {
        if (!checked.topics().containsAll(uses.topics())
                || !checked.groups().keySet().containsAll(uses.groups().keySet())) {
            cover(uses);
        }
        List<Problem> obstacles = new ArrayList<>(coverage.obstacles());
        obstacles.addAll(strangers(uses));
        return Problem.messages(
                !obstacles.isEmpty() ? obstacles : retry(deadline - MARGIN_NANOS, () -> placement.put(coverage, uses)));
    }

    @Override
    public List<String> drain(Uses uses, long deadline) {
        if (!checked.topics().containsAll(uses.topics())) {
            cover(uses);
        }
        if (!coverage.obstacles().isEmpty()) {
            return Problem.messages(coverage.obstacles());
        }
        // All that the instances were acknowledged for lies below these. What others write later does not matter.
        Map<TopicPartition, Long> ends = ends(uses);
        List<Problem> obstacles = new ArrayList<>(retry(deadline - MARGIN_NANOS, () -> behind(ends)));
        obstacles.addAll(
                !obstacles.isEmpty()
                        ? openOn(source, ends)
                        : retry(deadline - MARGIN_NANOS, () -> placement.confirm(coverage, uses)));
        obstacles.addAll(strangers(uses));
        return Problem.messages(obstacles);
    }

    @Override
    public List<String> prepareForce(Uses uses, boolean dryRun) {
        Cluster survivor = context.target();
        warnings.addAll(Stranded.describe(context.source(), survivor, uses));
        new StreamsState(uses).costOfForce().ifPresent(warnings::add);
        try {
            warnings.addAll(UnsyncedPartitions.place(survivor, uses, context.arrival(), dryRun));
            return List.of();
        } catch (KafkaException e) {
            return List.of("The groups' offsets on the " + survivor.alias() + " cluster could not be made sure of: "
                    + survivor.describe(e));
        }
    }

    /** The high watermarks, or the offset after the last acknowledged record where a follower has yet to fetch that. */
    private Map<TopicPartition, Long> ends(Uses uses) {
        Map<TopicPartition, Long> ends = endsOf(
                source.readingAdmin(), coverage.routes().values().stream().flatMap(List::stream));
        ends.replaceAll((partition, end) -> Math.max(end, uses.acknowledged().getOrDefault(partition, 0L)));
        return ends;
    }

    /** One request serves all routes, since sends may be held meanwhile. */
    private List<Problem> behind(Map<TopicPartition, Long> ends) {
        AdminCalls admin = source.readingAdmin();
        Map<String, Map<TopicPartition, OffsetAndMetadata>> offsets = admin.groups()
                .committed(coverage.routes().keySet().stream()
                        .map(route -> route.source().group())
                        .distinct()
                        .toList())
                .all();

        List<Problem> found = new ArrayList<>();
        Map<TopicPartition, Long> uncovered = new HashMap<>(ends);
        for (Route route : coverage.routes().keySet()) {
            Map<TopicPartition, OffsetAndMetadata> committed =
                    requireNonNull(offsets.get(route.source().group()));
            Backlog backlog = Backlog.of(route, admin, coverage.viewOf(route), committed, ends);
            backlog.behind().ifPresent(found::add);
            found.addAll(backlog.notedLosses());
            // Its start says where it would begin, and not that anything has been copied.
            if (Backlog.isNew(route, committed)) {
                found.add(Coverage.notRunning(route));
            }
            uncovered.keySet().removeAll(backlog.partitions().keySet());
        }
        uncovered.values().removeIf(end -> end == 0);
        uncovered
                .keySet()
                .forEach(partition -> found.add(Problem.unsafe(
                        new Subject.OfPartition(partition),
                        "No running route copies " + partition + ".",
                        "Add it to one.")));
        return found;
    }

    /** The groups' members that do not take part, on either cluster. */
    private List<Problem> strangers(Uses uses) {
        List<Problem> found = new ArrayList<>();
        new TreeMap<>(target.readingAdmin()
                        .groups()
                        .members(uses.groups().keySet())
                        .all())
                .forEach((group, members) -> {
                    if (!members.isEmpty()) {
                        found.add(Problem.ofGroup(
                                group,
                                "already has members on the " + target.alias() + " cluster: "
                                        + GroupCalls.inWords(members) + ".",
                                context.arrival().forced()
                                        ? "Those from before the forced move are dead, and their sessions are running out. That takes session.timeout.ms from that cluster's restart, 45 s by default. Stop any that stay longer."
                                        : "Stop them. A killed member stays until its session times out."));
                    }
                });
        new TreeMap<>(source.readingAdmin()
                        .groups()
                        .members(uses.groups().keySet())
                        .all())
                .forEach((group, members) -> {
                    // By their number, since one that has just joined may not have reported its id.
                    Set<String> ours = requireNonNull(uses.groups().get(group)).members();
                    if (members.size() > ours.size() && !sharedGroups.contains(group)) {
                        List<MemberDescription> others = members.stream()
                                .filter(member -> !ours.contains(member.consumerId()))
                                .toList();
                        found.add(Problem.ofGroup(
                                group,
                                "has " + members.size() + " members, and only " + ours.size() + " take part.",
                                "Give the others the switchover's name, or stop them: " + GroupCalls.inWords(others)
                                        + ". A killed member stays until its session times out."));
                    }
                });
        return found;
    }

    /** Tries until nothing stands in the way, the time is up or the move has ended. */
    private List<Problem> retry(long deadline, Supplier<List<Problem>> attempt) {
        List<Problem> obstacles = obstaclesOf(attempt);
        while (!obstacles.isEmpty()
                && System.nanoTime() - deadline < 0
                && !context.ended().getAsBoolean()) {
            LockSupport.parkNanos(LOOK.toNanos());
            obstacles = obstaclesOf(attempt);
        }
        return obstacles;
    }

    private List<Problem> obstaclesOf(Supplier<List<Problem>> attempt) {
        try {
            return attempt.get();
        } catch (RetriableException e) {
            return List.of(
                    Problem.unknown(Subject.REPORTER, "A cluster did not answer: " + source.describe(e, target)));
        }
    }

    @Override
    public void close() {
        placement.close();
    }
}
