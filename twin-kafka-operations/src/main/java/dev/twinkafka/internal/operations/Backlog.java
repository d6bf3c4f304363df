package dev.twinkafka.internal.operations;

import static java.util.Objects.requireNonNull;

import dev.twinkafka.bridge.RouteStatus;
import dev.twinkafka.internal.checkpoint.OffsetNote;
import dev.twinkafka.internal.checkpoint.TargetCluster;
import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.admin.AdminCalls;
import dev.twinkafka.internal.problem.Problem;
import dev.twinkafka.internal.problem.Subject;
import dev.twinkafka.internal.route.OnGap;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.status.Lag;
import dev.twinkafka.internal.support.Printable;
import dev.twinkafka.internal.topic.Losses;
import dev.twinkafka.internal.topic.SourceView;
import dev.twinkafka.internal.topic.TargetCheck;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TopicAuthorizationException;

/**
 * What a route has yet to copy, by its group's offsets, and so over all its instances. Every command, the console and a
 * move take a route's lag from here.
 *
 * @param offsets its group's, in these partitions
 */
public record Backlog(
        Route route,
        SourceView view,
        Map<TopicPartition, OffsetAndMetadata> offsets,
        Map<TopicPartition, Lag> partitions) {

    /** Up to the high watermarks as they are now. */
    static Backlog ask(Route route, Cluster source) {
        return ask(route, source.readingAdmin(), viewOf(route, source));
    }

    /** The ends are asked for last, so that only a truncation can leave a position beyond one. */
    public static Backlog ask(Route route, AdminCalls source, SourceView view) {
        Map<TopicPartition, OffsetAndMetadata> committed =
                source.groups().committed(route.source().group());
        return of(
                route,
                source,
                view,
                committed,
                source.endOffsets(view.partitions(route.source().partitions())));
    }

    /** It asks the source only about partitions that the route has not begun. */
    public static Backlog of(
            Route route,
            AdminCalls source,
            SourceView view,
            Map<TopicPartition, OffsetAndMetadata> committed,
            Map<TopicPartition, Long> ends) {
        Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
        Map<TopicPartition, Long> positions = new HashMap<>();
        List<TopicPartition> fresh = new ArrayList<>();
        for (TopicPartition partition : view.partitions(route.source().partitions())) {
            OffsetAndMetadata offset = committed.get(partition);
            if (offset != null) {
                offsets.put(partition, offset);
            }
            if (offset == null
                    || OffsetNote.parse(offset.metadata())
                            .predates(requireNonNull(view.topics().get(partition.topic())))) {
                fresh.add(partition);
            } else {
                positions.put(partition, offset.offset());
            }
        }
        // The start is only for a new group: a topic that came later, or was made again, is read from its beginning.

        positions.putAll(
                isNew(route, committed)
                        ? SourceView.starts(source, fresh, route.source().start())
                        : source.beginnings(fresh).all());
        Map<TopicPartition, Lag> partitions =
                new TreeMap<>(Comparator.comparing(TopicPartition::topic).thenComparing(TopicPartition::partition));
        positions.forEach((partition, position) ->
                partitions.put(partition, new Lag(position, requireNonNull(ends.get(partition)))));
        return new Backlog(route, view, offsets, partitions);
    }

    public static boolean isNew(Route route, Map<TopicPartition, OffsetAndMetadata> committed) {
        return committed.keySet().stream()
                .map(TopicPartition::topic)
                .noneMatch(route.source().topics()::includes);
    }

    static SourceView viewOf(Route route, Cluster source) {
        SourceView view = SourceView.look(source.readingAdmin(), route.source());
        if (!view.denied().isEmpty()) {
            throw new TopicAuthorizationException(view.denied());
        }
        return view;
    }

    /** What is left now, up to the same ends. */
    Backlog again(AdminCalls source) {
        Map<TopicPartition, Long> ends = new HashMap<>();
        partitions.forEach((partition, lag) -> ends.put(partition, lag.end()));
        return of(route, source, view, source.groups().committed(route.source().group()), ends);
    }

    /** Counts the partitions that the route has not begun from after these offsets. */
    Backlog after(Map<TopicPartition, Long> lastCopied) {
        Map<TopicPartition, Lag> later = new LinkedHashMap<>(partitions);
        later.replaceAll((partition, lag) -> offsets.containsKey(partition)
                ? lag
                : new Lag(Math.max(lag.position(), lastCopied.getOrDefault(partition, -1L) + 1), lag.end()));
        return new Backlog(route, view, offsets, later);
    }

    long total() {
        return Lag.total(partitions.values());
    }

    /** The lag of each topic that has one. */
    Map<String, Long> byTopic() {
        return where(lag -> lag.offsets() > 0)
                .collect(Collectors.toMap(
                        TopicPartition::topic, partition -> lagOf(partition).offsets(), Long::sum, TreeMap::new));
    }

    /** By what an instance has checked against the log, which may be less than the group has stored. */
    long totalBy(RouteStatus status) {
        return Lag.total(status.partitions().stream()
                .filter(lane -> lane.position() >= 0)
                .flatMap(lane -> Stream.ofNullable(partitions.get(new TopicPartition(lane.topic(), lane.partition())))
                        .map(lag -> new Lag(lane.position(), lag.end())))
                .toList());
    }

    private Lag lagOf(TopicPartition partition) {
        return requireNonNull(partitions.get(partition));
    }

    Stream<TopicPartition> where(Predicate<Lag> wanted) {
        return partitions.keySet().stream().filter(partition -> wanted.test(lagOf(partition)));
    }

    static String named(Stream<TopicPartition> partitions) {
        return Printable.list(partitions.map(TopicPartition::toString).toList(), ", ", 10);
    }

    /** Where the route began or would begin a partition; -1 if that is not known. */
    long begunAt(TopicPartition partition) {
        return offsets.containsKey(partition)
                ? noteOf(partition).state().from()
                : lagOf(partition).position();
    }

    List<TopicPartition> notBegun() {
        return partitions.keySet().stream()
                .filter(partition -> !offsets.containsKey(partition))
                .toList();
    }

    /** What the route names or matches and the source does not have. */
    static List<Problem> absences(Route route, SourceView view) {
        Stream<String> causes =
                route.source().topics().isPattern() && view.topics().isEmpty()
                        ? Stream.of(route.source().topics() + " matches no topic on the source.")
                        : view.missing().stream().map(topic -> topic + " does not exist on the source.");
        return causes.map(cause -> Problem.ofRoute(route.id(), Problem.Kind.ABSENT, cause, ""))
                .toList();
    }

    public Optional<Problem> behind() {
        return total() == 0
                ? Optional.empty()
                : Optional.of(Problem.ofRoute(
                        route.id(),
                        Problem.Kind.BEHIND,
                        "it is " + total() + " offsets behind in " + named(where(lag -> lag.offsets() != 0)) + ".",
                        "Let it catch up, and see that it is not paused or blocked."));
    }

    /** For a backlog whose ends are not older than its offsets. */
    public List<Problem> overrun() {
        return where(Lag::beyondEnd)
                .map(partition -> unsafe(
                        partition
                                + " ends before the route's position, as after a truncation, so its lag is more than is shown.",
                        "Run the route."))
                .toList();
    }

    /** Why the route may not use its group's offsets, if they are for another target. */
    Optional<Problem> conflict(Cluster target) {
        return TargetCluster.mayAdopt(
                        TargetCluster.of(target), offsets, view.topics().keySet())
                ? Optional.empty()
                : Optional.of(unsafe(TargetCluster.conflict(route, target), ""));
    }

    List<Subject.OfRecord> blocking() {
        return blocking(route, offsets);
    }

    /** The records that block a route, as its instances have noted them beside its offsets. */
    static List<Subject.OfRecord> blocking(Route route, Map<TopicPartition, OffsetAndMetadata> offsets) {
        List<Subject.OfRecord> records = new ArrayList<>();
        offsets.forEach((partition, offset) -> {
            long at = OffsetNote.parse(offset.metadata()).blockedAt();
            if (at >= offset.offset() && route.source().topics().includes(partition.topic())) {
                records.add(new Subject.OfRecord(route.id(), partition, at));
            }
        });
        records.sort(Comparator.comparing(Subject.OfRecord::name));
        return records;
    }

    private OffsetNote noteOf(TopicPartition partition) {
        return OffsetNote.parse(requireNonNull(offsets.get(partition)).metadata());
    }

    /** The part of {@link #lostCopies} that the route has found itself, for which the target need not be asked. */
    public List<Problem> notedLosses() {
        return offsets.keySet().stream()
                .flatMap(partition -> Stream.ofNullable(noteOf(partition).lastCopy()))
                .filter(copy -> copy.lost() > 0)
                .map(copy -> lost(copy.partition().topic()))
                .distinct()
                .toList();
    }

    /** Each way in which the target lacks records that the route's offsets stand for. */
    public List<Problem> lostCopies(Cluster source, Cluster target) {
        Map<TopicPartition, Map<String, Long>> targetIds = new HashMap<>();
        offsets.forEach((partition, offset) -> {
            OffsetNote note = noteOf(partition);
            boolean copied = note.state().hasCopied(offset.offset());
            targetIds.put(
                    partition,
                    copied ? note.targetIds(route.fixedTarget(partition.topic(), source.alias())) : Map.of());
        });
        TargetCheck check = TargetCheck.ask(
                target.writingAdmin(),
                targetIds.values().stream()
                        .flatMap(ids -> ids.keySet().stream())
                        .collect(Collectors.toSet()),
                offsets.keySet().stream()
                        .flatMap(
                                partition -> Stream.ofNullable(noteOf(partition).lastCopy()))
                        .toList());
        check.ends().all();
        Set<Problem> found = new TreeSet<>(Comparator.comparing(Problem::cause));
        targetIds.forEach((partition, ids) -> {
            OffsetNote note = noteOf(partition);
            String fixedTarget = route.fixedTarget(partition.topic(), source.alias());
            Optional.ofNullable(note.state().gap())
                    .ifPresent(gap -> found.add(unsafe(Losses.unaccepted(route, partition, gap) + ".", "")));
            if (TargetCheck.renamed(fixedTarget, ids)) {
                found.add(unsafe(
                        fixedTarget + " lacks the records that were copied to " + String.join(", ", ids.keySet()) + ".",
                        "Run the route, which says how to choose."));
                return;
            }
            Set<String> lost = new HashSet<>(ids.keySet());
            // A target that records chose may be gone for good reason, and a route does not come back to it.
            lost.removeIf(name -> check.topics().all().containsKey(name)
                    || (route.source().onGap() == OnGap.CONTINUE && fixedTarget == null));
            lost.addAll(check.replaced(ids).keySet());
            Optional.ofNullable(note.lastCopy())
                    .filter(copy -> check.lostBefore(copy) > 0)
                    .ifPresent(copy -> lost.add(copy.partition().topic()));
            lost.forEach(name -> found.add(lost(name)));
        });
        return List.copyOf(found);
    }

    private Problem lost(String topic) {
        return unsafe(
                topic + " was deleted or truncated on the target, with copies in it.",
                "Once it exists, the route copies them again or says how to choose.");
    }

    /** What on the source keeps the route from the ends: open transactions that it has reached, and logs that no longer go that far. */
    List<Problem> obstacles(AdminCalls source) {
        Map<TopicPartition, Long> next = where(lag -> lag.offsets() > 0)
                .collect(Collectors.toMap(
                        Function.identity(), partition -> lagOf(partition).position() + 1));
        List<String> causes =
                new ArrayList<>(source.producers().openTransactions(next).values());
        source.endOffsets(next.keySet()).forEach((partition, end) -> {
            if (end < lagOf(partition).end()) {
                causes.add(partition + " was truncated or made again during this run. Run it again");
            }
        });
        return causes.stream()
                .sorted()
                .map(cause -> Problem.ofRoute(route.id(), Problem.Kind.NOTE, cause + ".", ""))
                .toList();
    }

    private Problem unsafe(String cause, String cure) {
        return Problem.ofRoute(route.id(), Problem.Kind.UNSAFE, cause, cure);
    }
}
