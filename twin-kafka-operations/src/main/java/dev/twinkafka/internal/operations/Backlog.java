package dev.twinkafka.internal.operations;

import static java.util.Objects.requireNonNull;

import dev.twinkafka.bridge.RouteStatus;
import dev.twinkafka.internal.checkpoint.OffsetNote;
import dev.twinkafka.internal.checkpoint.TargetCluster;
import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.admin.AdminCalls;
import dev.twinkafka.internal.route.OnGap;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.support.Printable;
import dev.twinkafka.internal.topic.Losses;
import dev.twinkafka.internal.topic.SourceView;
import dev.twinkafka.internal.topic.TargetCheck;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.jspecify.annotations.Nullable;

/** What a route has yet to copy, by its group's offsets, and so over all its instances. */
final class Backlog {

    private final AdminCalls admin;

    private final Route route;

    private final String sourceAlias;
    private final SourceView view;

    private final Map<TopicPartition, Long> ends = new HashMap<>();

    private Map<TopicPartition, Long> copiedByMirrorMaker = Map.of();

    /** Fixes the topics and their high watermarks as they are now. */
    Backlog(Route route, Cluster source) {
        this.admin = source.readingAdmin();
        this.route = route;
        this.sourceAlias = source.alias();
        this.view = viewOf(route, source);
        admin.ends(view.partitions(route.source().partitions()))
                .all()
                .forEach((partition, end) -> ends.put(partition, end.offset()));
    }

    static SourceView viewOf(Route route, Cluster source) {
        SourceView view = SourceView.look(source.readingAdmin(), route.source());
        if (!view.denied().isEmpty()) {
            throw new TopicAuthorizationException(view.denied());
        }
        return view;
    }

    /** What the route names or matches and the source does not have. */
    static List<String> absences(Route route, SourceView view) {
        return route.source().topics().isPattern() && view.topics().isEmpty()
                ? List.of("Route " + route.id() + ": " + route.source().topics() + " matches no topic on the source.")
                : view.missing().stream()
                        .map(topic -> "Route " + route.id() + ": " + topic + " does not exist on the source.")
                        .toList();
    }

    SourceView view() {
        return view;
    }

    /** Why the route may not use its group's offsets, if they are for another target. */
    Optional<String> conflict(Cluster target) {
        return TargetCluster.mayAdopt(
                        TargetCluster.of(target),
                        admin.groups().committed(route.source().group()),
                        view.topics().keySet())
                ? Optional.empty()
                : Optional.of("Route " + route.id() + ": " + TargetCluster.conflict(route, target));
    }

    /** Counts the partitions that have no position yet from after these offsets. */
    void beginAfter(Map<TopicPartition, Long> lastCopied) {
        copiedByMirrorMaker = lastCopied;
    }

    /** Names the partitions that the route has never begun. */
    Optional<String> notBegun() {
        Set<TopicPartition> begun =
                admin.groups().committed(route.source().group()).keySet();
        List<String> names = ends.keySet().stream()
                .filter(partition -> !begun.contains(partition))
                .map(TopicPartition::toString)
                .sorted()
                .toList();
        return names.isEmpty() ? Optional.empty() : Optional.of(Printable.list(names, ", ", 5));
    }

    /** A sentence for each way in which the target lacks records that the route's offsets stand for. */
    List<String> lostCopies(Cluster target) {
        Map<TopicPartition, OffsetNote> notes = new HashMap<>();
        Map<TopicPartition, Map<String, Long>> targetIds = new HashMap<>();
        admin.groups().committed(route.source().group()).forEach((partition, offset) -> {
            OffsetNote note = OffsetNote.parse(offset.metadata());
            if (ends.containsKey(partition)) {
                notes.put(partition, note);
                boolean copied = note.state().hasCopied(offset.offset());
                targetIds.put(partition, copied ? note.targetIds(fixedTarget(partition)) : Map.of());
            }
        });
        TargetCheck check = TargetCheck.ask(
                target.writingAdmin(),
                targetIds.values().stream()
                        .flatMap(ids -> ids.keySet().stream())
                        .collect(Collectors.toSet()),
                notes.values().stream()
                        .map(OffsetNote::lastCopy)
                        .filter(Objects::nonNull)
                        .toList());
        check.ends().all();
        Set<String> sentences = new TreeSet<>();
        notes.forEach((partition, note) -> {
            Optional.ofNullable(note.state().gap())
                    .ifPresent(gap -> sentences.add(Losses.unaccepted(route, partition, gap) + "."));
            Map<String, Long> ids = requireNonNull(targetIds.get(partition));
            if (TargetCheck.renamed(fixedTarget(partition), ids)) {
                sentences.add(fixedTarget(partition) + " lacks the records that were copied to "
                        + String.join(", ", ids.keySet()) + ". Run the route, which says how to choose.");
                return;
            }
            Set<String> lost = new HashSet<>(ids.keySet());
            // A target that records chose may be gone for good reason, and a route does not come back to it.
            lost.removeIf(name -> check.topics().all().containsKey(name)
                    || (route.source().onGap() == OnGap.CONTINUE && fixedTarget(partition) == null));
            lost.addAll(check.replaced(ids).keySet());
            Optional.ofNullable(note.lastCopy())
                    .filter(copy -> check.lostBefore(copy) > 0)
                    .ifPresent(copy -> lost.add(copy.partition().topic()));
            lost.forEach(
                    name -> sentences.add(
                            name
                                    + " was deleted or truncated on the target, with copies in it. Once it exists, the route copies them again or says how to choose."));
        });
        return List.copyOf(sentences);
    }

    private @Nullable String fixedTarget(TopicPartition partition) {
        return route.fixedTarget(partition.topic(), sourceAlias);
    }

    /** The records that block a route, as its instances have noted them beside its offsets. */
    static List<String> blocking(Map<TopicPartition, OffsetAndMetadata> offsets, Route route) {
        return offsets.entrySet().stream()
                .filter(offset ->
                        route.source().topics().includes(offset.getKey().topic()))
                .flatMap(offset -> LongStream.of(
                                OffsetNote.parse(offset.getValue().metadata()).blockedAt())
                        .filter(at -> at >= offset.getValue().offset())
                        .mapToObj(at -> offset.getKey() + "@" + at))
                .sorted()
                .toList();
    }

    Map<TopicPartition, Long> ends() {
        return ends;
    }

    /** The offsets left in each topic. */
    Map<String, Long> lag() {
        Map<String, Long> lag = new TreeMap<>();
        positions()
                .forEach((partition, position) -> lag.merge(partition.topic(), left(partition, position), Long::sum));
        return lag;
    }

    /** The same by what an instance has checked against the log, which may be less than the group has stored. */
    long lag(RouteStatus status) {
        return status.partitions().stream()
                .filter(partition -> partition.position() >= 0)
                .mapToLong(partition ->
                        left(new TopicPartition(partition.topic(), partition.partition()), partition.position()))
                .sum();
    }

    /** Names the partitions that have not reached their ends. */
    Optional<String> behind() {
        List<String> behind = positions().entrySet().stream()
                .filter(position -> left(position.getKey(), position.getValue()) > 0)
                .map(position -> position.getKey().toString())
                .sorted()
                .toList();
        return behind.isEmpty()
                ? Optional.empty()
                : Optional.of("Route " + route.id() + ": " + Printable.list(behind, ", ", 10)
                        + " did not move. Another instance in the group "
                        + route.source().group() + " may be paused or blocked.");
    }

    private long left(TopicPartition partition, long position) {
        return Math.max(0, ends.getOrDefault(partition, 0L) - position);
    }

    /** What on the source keeps the route from the ends: open transactions that it has reached, and logs that no longer go that far. */
    List<String> obstacles() {
        Map<TopicPartition, Long> next = positions();
        next.entrySet().removeIf(position -> left(position.getKey(), position.getValue()) == 0);
        next.replaceAll((partition, position) -> position + 1);
        List<String> obstacles =
                new ArrayList<>(admin.producers().openTransactions(next).values());
        admin.ends(next.keySet()).all().forEach((partition, end) -> {
            if (end.offset() < requireNonNull(ends.get(partition))) {
                obstacles.add(partition + " was truncated or made again during this run. Run it again");
            }
        });
        return obstacles.stream()
                .sorted()
                .map(text -> "Route " + route.id() + ": " + text + ".")
                .toList();
    }

    Map<TopicPartition, Long> positions() {
        Map<TopicPartition, OffsetAndMetadata> committed =
                admin.groups().committed(route.source().group());
        committed
                .entrySet()
                .removeIf(entry -> !ends.containsKey(entry.getKey())
                        || OffsetNote.parse(entry.getValue().metadata())
                                .predates(requireNonNull(
                                        view.topics().get(entry.getKey().topic()))));
        List<TopicPartition> fresh = ends.keySet().stream()
                .filter(partition -> !committed.containsKey(partition))
                .toList();
        Map<TopicPartition, Long> positions = new HashMap<>(
                committed.isEmpty()
                        ? SourceView.starts(admin, fresh, route.source().start())
                        : admin.beginnings(fresh).all());
        positions.replaceAll(
                (partition, start) -> Math.max(start, copiedByMirrorMaker.getOrDefault(partition, -1L) + 1));
        committed.forEach((partition, offset) -> positions.put(partition, offset.offset()));
        return positions;
    }

    /** The partitions whose stored offsets lie beyond their ends, so that their lag of 0 means nothing. */
    List<TopicPartition> overrun() {
        Map<TopicPartition, Long> positions = positions();
        return admin.ends(positions.keySet()).all().entrySet().stream()
                .filter(end -> requireNonNull(positions.get(end.getKey()))
                        > end.getValue().offset())
                .map(Map.Entry::getKey)
                .toList();
    }
}
