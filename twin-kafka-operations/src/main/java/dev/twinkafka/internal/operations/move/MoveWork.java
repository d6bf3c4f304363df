package dev.twinkafka.internal.operations.move;

import static java.util.Objects.requireNonNull;

import dev.twinkafka.internal.checkpoint.LastCopy;
import dev.twinkafka.internal.checkpoint.OffsetNote;
import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.ClusterPair;
import dev.twinkafka.internal.cluster.PinnedCluster;
import dev.twinkafka.internal.cluster.admin.AdminCalls;
import dev.twinkafka.internal.cluster.admin.GroupCalls;
import dev.twinkafka.internal.cluster.admin.Rights;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.support.Printable;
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
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RetriableException;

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
    private final GroupPlacement placement;
    private Coverage coverage = new Coverage(Map.of(), List.of(), List.of());
    private Uses checked = Uses.NOTHING;

    private Map<String, Long> lastCopies = Map.of();

    /** @param ended whether the move has got an outcome meanwhile */
    MoveWork(
            Cluster source,
            Cluster target,
            List<Route> declared,
            BiFunction<Cluster, Cluster, GroupPlacement> placement,
            BooleanSupplier ended) {
        this.clusters = new ClusterPair(new PinnedCluster(source), new PinnedCluster(target), List.of());
        this.source = clusters.source();
        this.target = clusters.target();
        this.declared = declared;
        this.ended = ended;
        this.placement = placement.apply(this.source, this.target);
    }

    List<String> warnings() {
        return coverage.warnings();
    }

    Map<String, Long> lastCopies() {
        return lastCopies;
    }

    /** Writes nothing, so it is the same for a dry run. */
    List<String> check(Uses uses, long deadline) {
        source.readingAdmin();
        target.writingAdmin();
        if (!clusters.distinct()) {
            return List.of("Both addresses lead to one cluster. Check them.");
        }
        cover(uses);
        List<String> obstacles = new ArrayList<>(coverage.obstacles());
        obstacles.addAll(strangers(uses));
        new Rights(target.readingAdmin())
                .unreadableGroups(uses.groups().keySet())
                .forEach(group -> obstacles.add("The command's login on the " + target.alias()
                        + " cluster lacks READ on the group " + Printable.quoted(group) + ". Grant it."));
        // Once, and before the ends: a listener that keeps up is always ahead of the route.
        MovePlacer.Offsets offsets = placement.offsets(uses);
        if (obstacles.isEmpty()) {
            Map<TopicPartition, Long> ends = ends(uses);
            Map<TopicPartition, Long> targetEnds = targetEnds(uses);
            obstacles.addAll(retry(
                    Math.min(deadline, System.nanoTime() + PACE.toNanos()),
                    () -> Stream.of(behind(ends), unsettledOnTarget(uses), openOnTarget(targetEnds))
                            .flatMap(List::stream)
                            .toList()));
        }
        if (obstacles.isEmpty()) {
            // The first try does the long reading, which is not counted against those that follow.
            obstaclesOf(() -> placement.find(coverage, uses, offsets));
            obstacles.addAll(retry(
                    Math.min(deadline, System.nanoTime() + PACE.toNanos() / 2),
                    () -> placement.find(coverage, uses, offsets)));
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
        return target.writingAdmin().producers().openTransactions(ends).values().stream()
                .map(text -> "On the " + target.alias() + " cluster, " + text + ". " + HANGING)
                .toList();
    }

    /** A transaction that a crash left open there would keep the group's consumers from ever getting their positions. */
    private List<String> unsettledOnTarget(Uses uses) {
        AdminCalls admin = target.readingAdmin();
        return uses.groups().keySet().stream()
                .filter(admin.groups()::hasUnstableOffsets)
                .map(group -> "The group " + Printable.quoted(group) + " has offsets in an open transaction on the "
                        + target.alias()
                        + " cluster. " + HANGING)
                .toList();
    }

    private void cover(Uses uses) {
        checked = uses;
        coverage = Coverage.of(source, target, declared, uses);
    }

    /** With every listener at rest: puts the groups on the target, so that little is left for when sends are held. */
    List<String> placeGroups(Uses uses, long deadline) {
        if (!checked.topics().containsAll(uses.topics())
                || !checked.groups().keySet().containsAll(uses.groups().keySet())) {
            cover(uses);
        }
        List<String> obstacles = new ArrayList<>(coverage.obstacles());
        obstacles.addAll(strangers(uses));
        return !obstacles.isEmpty() ? obstacles : retry(deadline - MARGIN_NANOS, () -> placement.put(coverage, uses));
    }

    /** With every send held: waits until the target has all, and sees that the places stand and nothing else has changed. */
    List<String> drain(Uses uses, long deadline) {
        if (!checked.topics().containsAll(uses.topics())) {
            cover(uses);
        }
        // A commit returns before its markers are written.
        List<String> open = retry(
                Math.min(deadline - MARGIN_NANOS, System.nanoTime() + TimeUnit.SECONDS.toNanos(2)),
                () -> source.readingAdmin().producers().openTransactions(ends(Uses.NOTHING)).values().stream()
                        .map(text -> "A writer does not take part: " + text + ".")
                        .toList());
        if (!open.isEmpty() || !coverage.obstacles().isEmpty()) {
            return Stream.concat(open.stream(), coverage.obstacles().stream()).toList();
        }
        Map<TopicPartition, Long> ends = ends(uses);
        long stillUntil = System.nanoTime() + STILLNESS.toNanos();
        List<String> obstacles = new ArrayList<>(retry(deadline - MARGIN_NANOS, () -> {
            if (!grown(ends, uses).isEmpty()) {
                return List.of();
            }
            List<String> behind = behind(ends);
            return behind.isEmpty() ? placement.put(coverage, uses) : behind;
        }));
        obstacles.addAll(strangers(uses));
        while (obstacles.isEmpty() && System.nanoTime() - stillUntil < 0) {
            LockSupport.parkNanos(stillUntil - System.nanoTime());
        }
        List<String> grown = grown(ends, uses);
        if (!grown.isEmpty()) {
            obstacles.add(
                    "A writer does not take part: " + Printable.list(grown, ", ", 10) + " grew on the " + source.alias()
                            + " cluster while every instance was held. Stop it, or give it the switchover's name.");
        }
        return obstacles;
    }

    /** The high watermarks, or the offset after the last acknowledged record where a follower has yet to fetch that. */
    private Map<TopicPartition, Long> ends(Uses uses) {
        Map<TopicPartition, Long> ends = new HashMap<>();
        source.readingAdmin()
                .ends(coverage.routes().values().stream()
                        .flatMap(List::stream)
                        .distinct()
                        .flatMap(topic -> topic.partitions(List.of()).stream())
                        .toList())
                .all()
                .forEach((partition, end) -> ends.put(
                        partition, Math.max(end.offset(), uses.acknowledged().getOrDefault(partition, 0L))));
        return ends;
    }

    private List<String> grown(Map<TopicPartition, Long> before, Uses uses) {
        return ends(uses).entrySet().stream()
                .filter(end -> !end.getValue().equals(before.get(end.getKey())))
                .map(end -> end.getKey().toString())
                .sorted()
                .toList();
    }

    private List<String> behind(Map<TopicPartition, Long> ends) {
        Map<String, Map<TopicPartition, OffsetAndMetadata>> offsets = source.readingAdmin()
                .groups()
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
                            if (offset != null && !note.predates(topic) && (copy == null || copy.lost() == 0)) {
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

    /** The groups' members that do not take part, on either cluster. */
    private List<String> strangers(Uses uses) {
        List<String> found = new ArrayList<>();
        new TreeMap<>(target.readingAdmin()
                        .groups()
                        .members(uses.groups().keySet())
                        .all())
                .forEach((group, members) -> {
                    if (!members.isEmpty()) {
                        found.add("The group " + Printable.quoted(group) + " already has members on the "
                                + target.alias() + " cluster: " + GroupCalls.inWords(members) + ". Stop them.");
                    }
                });
        new TreeMap<>(source.readingAdmin()
                        .groups()
                        .members(uses.groups().keySet())
                        .all())
                .forEach((group, members) -> {
                    // By their number, since one that has just joined may not have reported its id.
                    Set<String> ours = requireNonNull(uses.groups().get(group)).members();
                    if (members.size() > ours.size()) {
                        found.add("The group " + Printable.quoted(group) + " has " + members.size()
                                + " members, and only " + ours.size()
                                + " take part. Give the others the switchover's name, or stop them: "
                                + GroupCalls.inWords(members.stream()
                                        .filter(member -> !ours.contains(member.consumerId()))
                                        .toList())
                                + ". A killed member stays until its session times out.");
                    }
                });
        return found;
    }

    /** Tries until nothing stands in the way, the time is up or the move has ended. */
    private List<String> retry(long deadline, Supplier<List<String>> attempt) {
        List<String> obstacles = obstaclesOf(attempt);
        while (!obstacles.isEmpty() && System.nanoTime() - deadline < 0 && !ended.getAsBoolean()) {
            LockSupport.parkNanos(LOOK.toNanos());
            obstacles = obstaclesOf(attempt);
        }
        return obstacles;
    }

    private List<String> obstaclesOf(Supplier<List<String>> attempt) {
        try {
            return attempt.get();
        } catch (RetriableException e) {
            return List.of("A cluster did not answer: " + source.describe(e, target));
        }
    }

    @Override
    public void close() {
        placement.close();
    }
}
