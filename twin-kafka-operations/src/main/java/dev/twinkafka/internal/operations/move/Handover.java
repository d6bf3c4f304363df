package dev.twinkafka.internal.operations.move;

import static java.util.Objects.requireNonNull;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.ClusterPair;
import dev.twinkafka.internal.cluster.PinnedCluster;
import dev.twinkafka.internal.cluster.admin.AdminCalls;
import dev.twinkafka.internal.cluster.admin.GroupCalls;
import dev.twinkafka.internal.cluster.admin.Rights;
import dev.twinkafka.internal.cluster.admin.TopicInfo;
import dev.twinkafka.internal.operations.Backlog;
import dev.twinkafka.internal.operations.move.HandoverResult.Outcome;
import dev.twinkafka.internal.operations.move.HandoverResult.Position;
import dev.twinkafka.internal.place.SyncMark;
import dev.twinkafka.internal.problem.Problem;
import dev.twinkafka.internal.problem.Subject;
import dev.twinkafka.internal.provenance.TopicLocation;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.support.Printable;
import dev.twinkafka.internal.switchover.Census;
import dev.twinkafka.internal.switchover.protocol.Uses;
import dev.twinkafka.internal.sync.group.MovePlacer;
import dev.twinkafka.internal.topic.SourceView;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.MemberDescription;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/** Places one group on the target as a move would, for consumers that can neither be held nor skip records. */
final class Handover {

    private static final Duration LOOK = Duration.ofMillis(200);

    /** For what passes by itself, such as an open transaction. It is also all that a dry run gives the routes. */
    private static final Duration PATIENCE = Duration.ofSeconds(8);

    private final HandoverRequest request;
    private final String group;
    private final Cluster source;
    private final Cluster target;
    private final ClusterPair clusters;
    private final List<Route> declared;
    private final Consumer<String> progress;
    private final long deadline;
    private final Set<String> warnings = new LinkedHashSet<>();

    Handover(HandoverRequest request, Cluster source, Cluster target, List<Route> declared, Consumer<String> progress) {
        this.request = request;
        this.group = request.group();
        this.clusters = new ClusterPair(new PinnedCluster(source), new PinnedCluster(target), List.of());
        this.source = clusters.source();
        this.target = clusters.target();
        this.declared = declared;
        this.progress = progress;
        this.deadline = System.nanoTime() + (request.dryRun() ? PATIENCE : request.limit()).toNanos();
    }

    HandoverResult run() {
        List<Problem> obstacles = check();
        if (!obstacles.isEmpty()) {
            return refused(obstacles);
        }
        if (!membersOn(target).isEmpty()) {
            return membersOn(source).isEmpty()
                    ? result(Outcome.ALREADY_THERE, List.of(), List.of())
                    : refused(List.of(Problem.ofGroup(
                            group,
                            "has members on both clusters, which process records twice.",
                            "Stop those on the " + target.alias() + " cluster: " + GroupCalls.inWords(membersOn(target))
                                    + ".")));
        }
        if (!membersOn(source).isEmpty()) {
            // So that nobody stops a consumer for a handover that no route could serve.
            obstacles = obstaclesIn(cover(offsets()));
            if (obstacles.isEmpty() && request.dryRun()) {
                warnings.add("The group still has members on the " + source.alias()
                        + " cluster. The handover waits for them to stop, and its place will be a later one.");
            } else if (obstacles.isEmpty()) {
                obstacles = await(deadline, this::stillRunning);
            }
        }
        return obstacles.isEmpty() ? place() : refused(obstacles);
    }

    private List<Problem> check() {
        source.readingAdmin();
        target.writingAdmin();
        if (!clusters.distinct()) {
            return List.of(Problem.unsafe(Subject.of(target), "Both addresses lead to one cluster.", "Check them."));
        }
        List<Problem> obstacles = new ArrayList<>();
        Census.take(List.of(source, target)).names().stream()
                .filter(name -> name.uses().groups().containsKey(group))
                .forEach(name -> obstacles.add(Problem.ofGroup(
                        group,
                        "belongs to the name " + name.name() + ", and moves with it.",
                        "Run: switchover --name " + name.name() + " --to "
                                + target.clusterName().label())));
        if (!new Rights(target.readingAdmin()).unreadableGroups(Set.of(group)).isEmpty()) {
            obstacles.add(Problem.ofGroup(
                    group,
                    "may not be read by the command's login on the " + target.alias() + " cluster.",
                    "Grant it READ."));
        }
        return obstacles;
    }

    private Collection<MemberDescription> membersOn(Cluster cluster) {
        return cluster.readingAdmin().groups().members(Set.of(group)).get(group);
    }

    private List<Problem> stillRunning() {
        Collection<MemberDescription> members = membersOn(source);
        return members.isEmpty()
                ? List.of()
                : List.of(Problem.ofGroup(
                        group,
                        "still has members on the " + source.alias() + " cluster: " + GroupCalls.inWords(members) + ".",
                        "Stop them. A killed or static member stays until its session times out."));
    }

    /** The group's offsets on the target are read first, so that group sync cannot have put them past the source's. */
    private GroupOffsets offsets() {
        MovePlacer.Offsets both = MovePlacer.Offsets.ask(source, target, Set.of(group));
        return new GroupOffsets(
                requireNonNull(both.onSource().get(group)),
                requireNonNull(both.onTarget().get(group)));
    }

    private record GroupOffsets(
            Map<TopicPartition, OffsetAndMetadata> onSource, Map<TopicPartition, OffsetAndMetadata> onTarget) {

        Set<String> topics() {
            return onSource.keySet().stream().map(TopicPartition::topic).collect(Collectors.toCollection(TreeSet::new));
        }
    }

    private Uses usesOf(GroupOffsets offsets) {
        return Uses.of(Set.of(), Map.of(group, new Uses.Group(offsets.topics(), Set.of(), false, false)), Map.of());
    }

    private Coverage cover(GroupOffsets offsets) {
        return Coverage.of(source, target, declared, usesOf(offsets), RouteGroups::find);
    }

    /** A group that is not synced can be placed all the same. */
    private List<Problem> obstaclesIn(Coverage coverage) {
        Map<Boolean, List<Problem>> ofGroup = coverage.obstacles().stream()
                .collect(Collectors.partitioningBy(problem -> problem.subject().equals(new Subject.OfGroup(group))));
        warnings.addAll(coverage.warnings());
        warnings.addAll(Problem.messages(requireNonNull(ofGroup.get(true))));
        return requireNonNull(ofGroup.get(false));
    }

    private HandoverResult place() {
        List<Problem> obstacles = request.dryRun() ? List.of() : await(deadline, this::unsettled);
        if (!obstacles.isEmpty()) {
            return refused(obstacles);
        }
        HandedPlaces handed = HandedPlaces.on(target, group);
        GroupOffsets all = offsets();
        GroupOffsets due = withoutThoseDone(all, handed);
        if (due.onSource().isEmpty()) {
            return !all.onTarget().isEmpty()
                    ? result(Outcome.ALREADY_THERE, List.of(), List.of())
                    : refused(List.of(Problem.ofGroup(
                            group,
                            "has committed no offset, so it has no place.",
                            "Let it commit on the " + source.alias() + " cluster first.")));
        }
        Coverage coverage = cover(due);
        obstacles = obstaclesIn(coverage);
        obstacles = obstacles.isEmpty() ? await(deadline, () -> uncopied(coverage, due)) : obstacles;
        if (!obstacles.isEmpty()) {
            return refused(obstacles);
        }
        warnOfPartitionsWithoutOffset(coverage, all);
        try (GroupPlacement placement = new GroupPlacement(
                source,
                target,
                HandedPlaces.KEY,
                HandedPlaces.on(source, group).asArrival(),
                places -> handed.store(target, places))) {
            MovePlacer.Offsets offsets =
                    new MovePlacer.Offsets(Map.of(group, due.onTarget()), Map.of(group, due.onSource()));
            obstacles =
                    await(System.nanoTime() + PATIENCE.toNanos(), () -> placement.find(coverage, usesOf(due), offsets));
            return obstacles.isEmpty() ? conclude(placement, all) : refused(obstacles);
        }
    }

    private HandoverResult conclude(GroupPlacement placement, GroupOffsets placed) {
        List<Position> positions = Position.of(placement.places());
        GroupOffsets now = offsets();
        List<Problem> obstacles = new ArrayList<>(rewinds(positions, now));
        if (obstacles.isEmpty() && !request.acceptRepeats()) {
            obstacles.addAll(repeats(positions));
        }
        if (!request.dryRun()
                && !(now.onSource().equals(placed.onSource())
                        && membersOn(source).isEmpty()
                        && membersOn(target).isEmpty())) {
            obstacles.add(Problem.ofGroup(
                    group,
                    "has committed or got a member while it was being placed.",
                    "Stop all its consumers, and run this again."));
        }
        if (!obstacles.isEmpty() || request.dryRun()) {
            return result(obstacles.isEmpty() ? Outcome.POSSIBLE : Outcome.REFUSED, positions, obstacles);
        }
        placement.write();
        return result(Outcome.HANDED_OVER, positions, List.of());
    }

    private List<Problem> unsettled() {
        return Stream.of(source, target)
                .filter(cluster -> cluster.readingAdmin().groups().hasUnstableOffsets(group))
                .map(cluster -> Problem.ofGroup(
                        group,
                        "has offsets in an open transaction on the " + cluster.alias() + " cluster.",
                        "Wait until it times out."))
                .toList();
    }

    /** Leaves out each partition whose offset came from the target, or was handed over before: the group may have gone on since. */
    private GroupOffsets withoutThoseDone(GroupOffsets offsets, HandedPlaces handed) {
        Map<String, TopicInfo> topics =
                source.readingAdmin().describe(offsets.topics()).all();
        Map<String, TopicInfo> copies =
                target.writingAdmin().describe(topics.keySet()).all();
        Map<TopicPartition, OffsetAndMetadata> due = new HashMap<>(offsets.onSource());
        due.entrySet().removeIf(commit -> {
            OffsetAndMetadata stands = offsets.onTarget().get(commit.getKey());
            TopicInfo topic = topics.get(commit.getKey().topic());
            TopicInfo copy = copies.get(commit.getKey().topic());
            if (stands == null || topic == null || copy == null) {
                return false;
            }
            SyncMark mark = SyncMark.of(commit.getValue());
            return (mark != null && mark.lastCameFrom(TopicLocation.hash(target)) && mark.topicId() == copy.shortId())
                    || handed.places().stream()
                            .filter(each -> each.areFrom(source, topic) && each.areIn(target, copy))
                            .flatMap(each -> Stream.ofNullable(
                                    each.partitions().get(commit.getKey().partition())))
                            .anyMatch(place ->
                                    place.sourceOffset() == commit.getValue().offset()
                                            && place.position() <= stands.offset());
        });
        return new GroupOffsets(due, offsets.onTarget());
    }

    private List<Problem> uncopied(Coverage coverage, GroupOffsets offsets) {
        AdminCalls admin = source.readingAdmin();
        return coverage.routes().keySet().stream()
                .flatMap(route -> {
                    SourceView view = coverage.viewOf(route);
                    Map<TopicPartition, Long> read = view.partitions(List.of()).stream()
                            .collect(Collectors.toMap(
                                    Function.identity(),
                                    partition -> Optional.ofNullable(
                                                    offsets.onSource().get(partition))
                                            .map(OffsetAndMetadata::offset)
                                            .orElse(0L)));
                    Backlog backlog = Backlog.of(
                            route,
                            admin,
                            view,
                            admin.groups().committed(route.source().group()),
                            read);
                    return Stream.concat(backlog.behind().stream(), backlog.notedLosses().stream());
                })
                .toList();
    }

    private void warnOfPartitionsWithoutOffset(Coverage coverage, GroupOffsets offsets) {
        List<String> without = coverage.routes().values().stream()
                .flatMap(List::stream)
                .distinct()
                .flatMap(topic -> topic.partitions(List.of()).stream())
                .filter(partition -> !offsets.onSource().containsKey(partition)
                        && !offsets.onTarget().containsKey(partition))
                .map(TopicPartition::toString)
                .toList();
        if (!without.isEmpty()) {
            warnings.add("The group has no offset in " + Printable.list(without, ", ", 10)
                    + ". Its auto.offset.reset decides there, as at any restart.");
        }
    }

    /** Such an offset either stands for work on the target or skips records, and only the group's owner knows which. */
    private List<Problem> rewinds(List<Position> positions, GroupOffsets offsets) {
        List<String> ahead = positions.stream()
                .filter(position -> {
                    OffsetAndMetadata stands = offsets.onTarget().get(position.where());
                    return stands != null && SyncMark.of(stands) == null && stands.offset() > position.targetOffset();
                })
                .map(position -> position.where().toString())
                .toList();
        return ahead.isEmpty()
                ? List.of()
                : List.of(
                        Problem.ofGroup(
                                group,
                                "has offsets of its own on the " + target.alias()
                                        + " cluster that lie beyond its place, in " + Printable.list(ahead, ", ", 10)
                                        + ".",
                                "If it has moved there already, it needs no handover. Otherwise delete its offsets there, and run this again."));
    }

    private List<Problem> repeats(List<Position> positions) {
        long repeats = positions.stream().mapToLong(Position::repeats).sum();
        return repeats == 0
                ? List.of()
                : List.of(
                        Problem.ofGroup(
                                group,
                                "would read up to " + repeats + " records again on the " + target.alias()
                                        + " cluster, where they lie among those that it has yet to read. That comes of writers on both clusters, or of a route that copied records twice.",
                                "To avoid it, start the group again on the " + source.alias()
                                        + " cluster, move all writers of its topics to one cluster, let it catch up, and run this again. Or add --accept-repeats."));
    }

    /** Looks until nothing stands in the way, or the time is up. */
    private List<Problem> await(long until, Supplier<List<Problem>> look) {
        List<Problem> obstacles = look.get();
        while (!obstacles.isEmpty() && System.nanoTime() - until < 0) {
            progress.accept(obstacles.get(0).message());
            LockSupport.parkNanos(LOOK.toNanos());
            obstacles = look.get();
        }
        return obstacles;
    }

    private HandoverResult refused(List<Problem> obstacles) {
        return result(Outcome.REFUSED, List.of(), obstacles);
    }

    private HandoverResult result(Outcome outcome, List<Position> positions, List<Problem> obstacles) {
        return new HandoverResult(
                group,
                source.clusterName().label(),
                target.clusterName().label(),
                outcome,
                positions.stream().mapToLong(Position::repeats).sum(),
                positions,
                Problem.messages(obstacles),
                List.copyOf(warnings));
    }
}
