package dev.twinkafka.internal.sync.group;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.twinkafka.internal.checkpoint.OffsetNote;
import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.admin.AdminCalls;
import dev.twinkafka.internal.cluster.admin.Answers;
import dev.twinkafka.internal.cluster.admin.TopicInfo;
import dev.twinkafka.internal.control.ControlTopic;
import dev.twinkafka.internal.log.OffsetRanges.Range;
import dev.twinkafka.internal.place.Place;
import dev.twinkafka.internal.place.SyncMark;
import dev.twinkafka.internal.place.TopicPlaces;
import dev.twinkafka.internal.provenance.TopicLocation;
import dev.twinkafka.internal.provenance.TopicPair;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.support.KafkaErrors;
import dev.twinkafka.internal.support.Printable;
import dev.twinkafka.internal.topic.LoopGuard;
import dev.twinkafka.internal.topic.Repartitions;
import dev.twinkafka.internal.topic.TargetTopics;
import dev.twinkafka.mirror.GroupPosition;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.UnknownMemberIdException;
import org.jspecify.annotations.Nullable;

/** Writes consumer groups' source positions to the target, a round at a time, and says which groups are ready to move. */
public final class GroupSync implements AutoCloseable {

    private record GroupPartition(String group, TopicInfo source, TopicInfo target, int partition) {}

    /**
     * With the same commit and the same start, a final placement needs no reading.
     *
     * @param copied whether all that the group had read was on the target, so that a takeover's line was known too
     */
    private record Placed(int fingerprint, boolean copied, Placement placement) {}

    /** @param uncopied why the group has read records that the route has not delivered; null if it has not */
    private record Reader(
            GroupProgress progress,
            SourceCommit commit,
            @Nullable String uncopied) {

        /** Its position on the source if that came from the target, and so is not carried back; otherwise null. */
        @Nullable
        OffsetAndMetadata fromTarget(int partition) {
            return commit.offsets().containsKey(partition)
                    ? null
                    : requireNonNull(progress.group()
                                    .onSource()
                                    .get(commit.topic().name()))
                            .get(partition);
        }
    }

    /**
     * One target partition, before it is read.
     *
     * @param placements by group, of those that need no reading
     */
    private record Due(
            TopicPair pair,
            TopicPartition partition,
            List<Reader> readers,
            TargetLogs.Bounds bounds,
            Map<String, Placement> placements,
            List<GroupPlacer.Request> requests) {

        Range toRead() {
            return new Range(
                    requests.stream().mapToLong(GroupPlacer.Request::from).min().orElse(bounds.end()), bounds.end());
        }
    }

    private final Route route;

    private final Cluster source;

    private final Cluster target;

    private final TargetTopics targets;

    private final GroupPlacer placer;

    private final CarriedCommits carried;

    private final DetachedMarks marks;

    private final ControlTopic onTarget;
    private final TargetPurge purge;

    /** Where moves have put groups on the target, by group. */
    private Map<String, List<TopicPlaces>> placedByMoves = Map.of();

    private Map<GroupPartition, Placed> placed = Map.of();
    /** Whether the round under way writes nothing, and so need not look for a better position. */
    private boolean inspecting;

    private @Nullable String marksFailure;

    public GroupSync(Route route, ControlTopic onSource, ControlTopic onTarget, TargetTopics targets) {
        this.route = route;
        this.source = onSource.cluster();
        this.target = onTarget.cluster();
        this.targets = targets;
        this.placer = new GroupPlacer(route, onSource, onTarget);
        this.marks = new DetachedMarks(onSource, onTarget);
        this.onTarget = onTarget;
        this.purge = new TargetPurge(source, target);
        this.carried = new CarriedCommits(targets.pairings());
    }

    /**
     * A group or a partition that fails is reported, and the rest go on.
     *
     * @param own the topics whose positions this instance writes. A group is ready only if it is in the others too
     * @param last whether no round will follow, so that this one must go all the way
     * @throws KafkaException if a cluster does not answer at all
     */
    public SyncReport sync(Collection<TopicInfo> topics, Set<String> own, boolean last) {
        return round(topics, own, own, last);
    }

    /** Says which groups are ready as they stand on the target now, and writes nothing. */
    public SyncReport inspect(Collection<TopicInfo> topics) {
        return round(topics, topics.stream().map(TopicInfo::name).collect(Collectors.toSet()), Set.of(), true);
    }

    private synchronized SyncReport round(
            Collection<TopicInfo> topics, Set<String> read, Set<String> own, boolean last) {
        SyncedGroups groups = SyncedGroups.ask(source, target, requireNonNull(route.syncGroups()), read, marks);
        inspecting = own.isEmpty();
        // Before the takeover's lines and the target's ends are read, so that those cover all that these offsets do.
        Map<TopicPartition, OffsetAndMetadata> copiedUpTo =
                source.readingAdmin().groups().committed(route.source().group());
        if (!groups.groups().isEmpty()) {
            placer.beginRound();
            placedByMoves = onTarget.entries(TopicPlaces.KIND).stream()
                    .flatMap(entry -> TopicPlaces.of(entry).stream())
                    .collect(Collectors.groupingBy(TopicPlaces::group));
        }
        List<GroupProgress> progress =
                groups.groups().stream().map(GroupProgress::new).toList();
        Map<TopicInfo, List<Reader>> readers = readersOf(topics, progress, copiedUpTo);

        recall(readers, own, copiedUpTo);
        TargetLogs logs = new TargetLogs(
                source,
                target,
                readers.keySet().stream().collect(Collectors.toMap(Function.identity(), targets::knownTargetsOf)));

        placed = place(readers, own, logs, copiedUpTo, last);
        Map<String, String> failures = new TreeMap<>(groups.failures());
        write(progress, failures, last);
        purge.beginRound();
        readers.forEach((topic, ofTopic) -> ofTopic.stream()
                .filter(reader -> own.contains(topic.name())
                        && Repartitions.isOf(reader.commit().group(), topic.name()))
                .forEach(reader -> notePurge(reader, logs, copiedUpTo)));
        purge.endRound(logs, last);

        for (TopicInfo topic : topics) {
            carried.update(
                    topic,
                    readers.getOrDefault(topic, List.of()).stream()
                            .collect(Collectors.toMap(
                                    Reader::commit,
                                    reader -> !reader.progress().live()
                                            && reader.progress().isReadyIn(topic))),
                    groups.complete());
        }
        carried.retain(readers.values().stream()
                .flatMap(List::stream)
                .map(Reader::commit)
                .toList());
        return report(groups, readers, logs, failures);
    }

    private Map<TopicInfo, List<Reader>> readersOf(
            Collection<TopicInfo> topics,
            List<GroupProgress> groups,
            Map<TopicPartition, OffsetAndMetadata> copiedUpTo) {
        long targetCluster = TopicLocation.hash(target);
        Map<TopicInfo, List<Reader>> readers = new LinkedHashMap<>();
        for (TopicInfo topic : topics) {
            for (GroupProgress progress : groups) {
                Map<Integer, OffsetAndMetadata> offsets =
                        progress.group().onSource().get(topic.name());
                if (offsets != null) {
                    SourceCommit commit = SourceCommit.of(progress.group().id(), topic, offsets, targetCluster);
                    readers.computeIfAbsent(topic, key -> new ArrayList<>())
                            .add(new Reader(
                                    progress,
                                    commit,
                                    commit.uncopied(copiedUpTo, route.source().partitions())));
                }
            }
        }
        return readers;
    }

    /** Takes up what other instances have stored, and asks for the target of a topic that is read though it is empty. */
    private void recall(
            Map<TopicInfo, List<Reader>> readers, Set<String> own, Map<TopicPartition, OffsetAndMetadata> stored) {
        targets.pairings().recall(stored);
        readers.forEach((topic, ofTopic) -> {
            OffsetAndMetadata first =
                    stored.get(new TopicPartition(topic.name(), route.source().firstPartition()));
            if (!own.contains(topic.name()) && first != null) {
                targets.pairings()
                        .carried(topic, OffsetNote.parse(first.metadata()).carried());
            }
            if (ofTopic.stream().anyMatch(reader -> !reader.commit().offsets().isEmpty())) {
                targets.linkFixedTarget(topic.name());
            }
        });
    }

    /** Why a group at the target's beginning would skip records that the source still has. */
    private @Nullable String skippedAtBeginning(
            TopicPair pair,
            TopicPartition partition,
            TargetLogs.Bounds bounds,
            SourceCommit commit,
            Map<TopicPartition, OffsetAndMetadata> copiedUpTo) {
        Long offset = commit.offsets().get(partition.partition());
        OffsetAndMetadata copied =
                copiedUpTo.get(new TopicPartition(pair.source().name(), partition.partition()));
        OffsetNote.Pairing pairing = targets.pairings().of(pair.source()).get(partition.topic());
        return offset == null
                        || copied == null
                        || pairing == null
                        || !route.keepsRecordsInPlace(pairing.samePartitions())
                ? null
                : placer.beginnings()
                        .skipped(
                                pair,
                                partition,
                                bounds,
                                offset,
                                copied.offset(),
                                new LoopGuard(route, pair.source().name(), source, target));
    }

    private boolean isToBePlaced(Reader reader, TargetLogs logs) {
        SourceCommit commit = reader.commit();
        GroupProgress progress = reader.progress();
        if (progress.live()) {
            carried.runsOnTarget(commit);
            return false;
        }
        String absent = logs.absentTargetOf(commit.topic());
        progress.notReady(
                commit.topic(),
                absent == null ? null : "The topic " + absent + " does not exist on the target, or may not be read");
        progress.notYetReady(commit.topic(), reader.uncopied());
        requireNonNull(progress.group().onSource().get(commit.topic().name())).keySet().stream()
                .filter(number -> !commit.offsets().containsKey(number))
                .flatMap(number -> logs.pairsOf(commit.topic()).stream()
                        .filter(pair -> number < pair.target().partitionCount())
                        .map(pair -> new TopicPartition(pair.target().name(), number)))
                .filter(partition -> !progress.group().onTarget().containsKey(partition))
                .findFirst()
                .ifPresent(partition -> progress.notReady(
                        commit.topic(),
                        "Its position in " + partition
                                + " came from the target, which no longer has one. Set it there by hand"));
        return !commit.offsets().isEmpty();
    }

    private Map<GroupPartition, Placed> place(
            Map<TopicInfo, List<Reader>> readers,
            Set<String> own,
            TargetLogs logs,
            Map<TopicPartition, OffsetAndMetadata> copiedUpTo,
            boolean last) {
        List<Due> due = new ArrayList<>();
        readers.forEach((topic, ofTopic) -> {
            List<Reader> moving = ofTopic.stream()
                    .filter(reader -> isToBePlaced(reader, logs))
                    .toList();
            logs.pairsOf(topic)
                    .forEach(pair -> pair.target()
                            .partitions(List.of())
                            .forEach(partition -> attempt(
                                    pair,
                                    partition,
                                    moving,
                                    () -> due.add(dueIn(pair, partition, moving, logs.boundsOf(partition), last)))));
        });
        Map<TopicPartition, Range> toRead = new LinkedHashMap<>();
        Map<TopicPartition, Long> commits = new LinkedHashMap<>();
        for (Due each : due) {
            int number = each.partition().partition();
            toRead.putIfAbsent(each.partition(), each.toRead());
            each.requests().stream()
                    .flatMap(request ->
                            Stream.ofNullable(request.commit().offsets().get(number)))
                    .forEach(commit -> commits.merge(
                            new TopicPartition(each.pair().source().name(), number), commit, Math::min));
        }
        Map<GroupPartition, Placed> results = new HashMap<>();
        placer.together(
                toRead,
                commits,
                () -> due.forEach(each -> attempt(
                        each.pair(), each.partition(), each.readers(), () -> place(each, copiedUpTo, last, results))));
        readers.forEach((topic, ofTopic) -> logs.pairsOf(topic).stream()
                .filter(pair -> !own.contains(topic.name()))
                .forEach(pair -> ofTopic.forEach(reader -> reader.progress().leaveToOthers(pair))));
        return results;
    }

    private Due dueIn(
            TopicPair pair, TopicPartition partition, List<Reader> readers, TargetLogs.Bounds bounds, boolean last) {
        long sourceCluster = pair.sourceLocation().cluster();
        Map<String, Placement> placements = new HashMap<>();
        List<GroupPlacer.Request> requests = new ArrayList<>();
        for (Reader reader : readers) {
            SourceCommit commit = reader.commit();
            OffsetAndMetadata stands = reader.progress().group().onTarget().get(partition);
            SyncMark mark = ownMark(stands, sourceCluster);
            if (stands != null && mark == null && carried.contains(commit)) {
                continue;
            }
            OffsetAndMetadata unchanged = reader.fromTarget(partition.partition());
            if (stands == null && unchanged != null) {
                restored(pair, partition.partition(), unchanged, bounds)
                        .ifPresent(placement -> placements.put(commit.group(), placement));
                continue;
            }
            long from = Math.max(bounds.beginning(), stands == null ? 0 : stands.offset());
            Placed before =
                    placed.get(new GroupPartition(commit.group(), pair.source(), pair.target(), partition.partition()));
            Placement known = before != null && before.placement().position() == from ? before.placement() : null;
            Place ofMove = placeOfMove(pair, partition, commit);
            if (ofMove != null) {
                placements.put(
                        commit.group(),
                        new Placement(
                                Math.max(from, ofMove.position()),
                                Map.of(partition.partition(), ofMove.sourceOffset()),
                                Placement.Stop.AT_UNREAD));
            } else if (inspecting
                    && mark != null
                    && from < bounds.end()
                    && standsExactly(pair, partition, commit, mark)) {
                placements.put(commit.group(), new Placement(from, mark.passed(), Placement.Stop.AT_UNREAD));
            } else if (before != null
                    && known != null
                    && before.copied()
                    && before.fingerprint() == commit.fingerprint()
                    && known.stop().isFinal()
                    && !last) {
                placements.put(commit.group(), known);
            } else {
                Map<Integer, Long> passed = mark != null && mark.isFrom(pair)
                        ? mark.passed()
                        : known != null ? known.passed() : from == bounds.beginning() ? Map.of() : null;
                requests.add(new GroupPlacer.Request(commit, from, passed, last || carried.isAtRest(commit)));
            }
        }
        return new Due(pair, partition, readers, bounds, placements, requests);
    }

    private void place(
            Due due,
            Map<TopicPartition, OffsetAndMetadata> copiedUpTo,
            boolean last,
            Map<GroupPartition, Placed> results) {
        TopicPair pair = due.pair();
        TopicPartition partition = due.partition();
        TargetLogs.Bounds bounds = due.bounds();
        long sourceCluster = pair.sourceLocation().cluster();
        Map<String, Placement> placements = due.placements();
        placements.putAll(placer.place(pair, partition, bounds.end(), due.requests(), last));
        for (Reader reader : due.readers()) {
            SourceCommit commit = reader.commit();
            Placement placement = placements.get(commit.group());
            if (placement != null) {
                results.put(
                        new GroupPartition(commit.group(), pair.source(), pair.target(), partition.partition()),
                        new Placed(commit.fingerprint(), reader.uncopied() == null, placement));
                if (placement.position() == bounds.beginning()) {
                    reader.progress()
                            .notReady(pair.source(), skippedAtBeginning(pair, partition, bounds, commit, copiedUpTo));
                }
                boolean hasMovedOn = placement.stop() == Placement.Stop.AHEAD
                        && carried.ranOnTargetAfter(commit)
                        && ownMark(reader.progress().group().onTarget().get(partition), sourceCluster) == null;
                if (!hasMovedOn) {
                    reader.progress().placed(commit, partition, placement, sourceCluster, bounds);
                }
            }
        }
    }

    /**
     * Where a group stood on the target before its offset there expired, by the mark of the position that it has not left since.
     * Empty if that does not say, since the beginning would hide the loss.
     */
    private static Optional<Placement> restored(
            TopicPair pair, int partition, OffsetAndMetadata onSource, TargetLogs.Bounds bounds) {
        return Optional.ofNullable(SyncMark.of(onSource))
                .filter(mark -> mark.isFrom(pair.reversed()))
                .map(mark -> mark.passed().get(partition))
                .filter(left -> left <= bounds.highWatermark().offset())
                .map(left -> new Placement(
                        Math.max(left, bounds.beginning()),
                        Map.of(partition, onSource.offset()),
                        Placement.Stop.AT_UNREAD));
    }

    /** A partition that fails stops no other. */
    private void attempt(TopicPair pair, TopicPartition partition, List<Reader> readers, Runnable step) {
        try {
            step.run();
        } catch (InterruptException e) {
            throw e;
        } catch (KafkaException e) {
            placer.close();
            String reason = "Its position in " + partition + " on the target could not be worked out: " + describe(e);
            readers.forEach(reader -> reader.progress().notReady(pair.source(), reason));
        }
    }

    /** A move that has placed this very commit has decided, since its consumers skip records by that place. */
    private @Nullable Place placeOfMove(TopicPair pair, TopicPartition partition, SourceCommit commit) {
        Long offset = commit.offsets().get(partition.partition());
        return placedByMoves.getOrDefault(commit.group(), List.of()).stream()
                .filter(places -> places.areIn(target, pair.target()) && places.areFrom(source, pair.source()))
                .flatMap(places -> Stream.ofNullable(places.partitions().get(partition.partition())))
                .filter(place -> offset != null && place.sourceOffset() == offset)
                .reduce((earlier, later) -> later)
                .orElse(null);
    }

    /** Whether the group has passed all that it has read and nothing else, so that no reading could tell more. */
    private boolean standsExactly(TopicPair pair, TopicPartition partition, SourceCommit commit, SyncMark mark) {
        OffsetNote.Pairing pairing = targets.pairings().of(pair.source()).get(partition.topic());
        Long offset = commit.offsets().get(partition.partition());
        return pairing != null
                && offset != null
                && route.keepsRecordsInPlace(pairing.samePartitions())
                && !placer.isInHistory(pair, partition.partition(), offset)
                && mark.topicId() == pair.source().shortId()
                && mark.passed().equals(Map.of(partition.partition(), offset));
    }

    /** The mark of a position that was carried from this route's source. */
    private static @Nullable SyncMark ownMark(@Nullable OffsetAndMetadata position, long sourceCluster) {
        SyncMark mark = SyncMark.of(position);
        return mark != null && mark.lastCameFrom(sourceCluster) ? mark : null;
    }

    private void write(List<GroupProgress> groups, Map<String, String> failures, boolean last) {
        List<GroupProgress> moved =
                groups.stream().filter(progress -> !progress.moves().isEmpty()).toList();
        // The walk may have taken long enough for a group to come and go on the target.
        Answers<String, Map<TopicPartition, OffsetAndMetadata>> current = target.readingAdmin()
                .groups()
                .committed(moved.stream().map(progress -> progress.group().id()).toList());
        marks.attachOnTarget(current.found());
        Map<String, Map<TopicPartition, OffsetAndMetadata>> commits = new HashMap<>();
        for (GroupProgress progress : moved) {
            Map<TopicPartition, OffsetAndMetadata> now =
                    current.found().get(progress.group().id());
            if (now != null
                    && progress.moves().keySet().stream()
                            .allMatch(partition -> Objects.equals(
                                    now.get(partition),
                                    progress.group().onTarget().get(partition)))) {
                commits.put(progress.group().id(), marks.detach(progress.group().id(), progress.moves()));
            } else {
                progress.failed(
                        "Its offsets on the target have just changed, or could not be read. Wait for the next round");
            }
        }
        storeMarks(groups.stream()
                .filter(progress -> last || !progress.group().liveOnSource())
                .map(progress -> progress.group().id())
                .collect(Collectors.toSet()));
        Map<String, KafkaFuture<Void>> writes = target.readingAdmin().groups().commit(commits);
        moved.stream()
                .filter(progress -> writes.containsKey(progress.group().id()))
                .forEach(progress -> {
                    KafkaException refused = AdminCalls.failureOf(
                            requireNonNull(writes.get(progress.group().id())));
                    if (refused == null) {
                        progress.written();
                    } else if (refused instanceof UnknownMemberIdException) {
                        progress.turnedLive();
                    } else {
                        progress.failed("Writing its position to the target failed: " + describe(refused));
                        failures.put(progress.group().id(), describe(refused));
                    }
                });
    }

    /** Under another name a copy is no repartition topic, and its records may be wanted. */
    private void notePurge(Reader reader, TargetLogs logs, Map<TopicPartition, OffsetAndMetadata> copiedUpTo) {
        TopicInfo topic = reader.commit().topic();
        for (TopicPair pair : logs.pairsOf(topic)) {
            for (TopicPartition partition : pair.target().partitions(List.of())) {
                Placed found = placed.get(
                        new GroupPartition(reader.commit().group(), topic, pair.target(), partition.partition()));
                OffsetAndMetadata stands = reader.progress().group().onTarget().get(partition);
                long position = found == null
                                || stands == null
                                || reader.progress().live()
                                || found.placement().stop() == Placement.Stop.AHEAD
                                || ownMark(stands, pair.sourceLocation().cluster()) == null
                        ? 0
                        : Math.min(stands.offset(), found.placement().position());
                if (partition.topic().equals(topic.name())) {
                    purge.processed(
                            pair,
                            partition,
                            position,
                            reader.commit().offsets().getOrDefault(partition.partition(), 0L),
                            copiedUpTo.get(partition));
                }
            }
        }
    }

    /** Before their positions, or a route back would take those for the groups' own. */
    private void storeMarks(Set<String> groups) {
        KafkaException error = KafkaErrors.of(() -> marks.store(groups::contains));
        marksFailure = error == null
                ? null
                : "positions with metadata of their own could not be marked as synced in the topic " + onTarget.name()
                        + " on the target: " + describe(error);
    }

    private SyncReport report(
            SyncedGroups groups, Map<TopicInfo, List<Reader>> readers, TargetLogs logs, Map<String, String> failures) {
        List<GroupPosition> positions = new ArrayList<>();
        readers.forEach((topic, ofTopic) -> ofTopic.forEach(reader -> {
            logs.pairsOf(topic)
                    .forEach(pair -> reader.progress()
                            .positions(
                                    topic, pair.target().name(), pair.target().partitionCount())
                            .forEach(positions::add));
            if (logs.pairsOf(topic).isEmpty()) {
                reader.progress()
                        .positions(topic, requireNonNullElse(logs.absentTargetOf(topic), ""), 0)
                        .forEach(positions::add);
            }
        }));
        positions.sort(Comparator.comparing(GroupPosition::group));
        List<String> failed = new ArrayList<>();
        failures.forEach(
                (group, why) -> failed.add("the group " + Printable.quoted(group) + " could not be synced: " + why));
        Optional.ofNullable(marksFailure).ifPresent(failed::add);
        if (groups.listFailure() != null) {
            failed.add("some groups could not be listed: " + groups.listFailure());
        }
        List<String> warnings = groups.listFailure() != null
                ? List.of()
                : route.syncGroupEntries().stream()
                        .filter(entry -> groups.listed().stream().noneMatch(entry.asMatchPredicate()))
                        .map(entry -> "sync-groups has '" + entry
                                + "', which matches no group that the route may describe on the source")
                        .toList();
        return new SyncReport(
                List.copyOf(positions),
                failed,
                Stream.concat(warnings.stream(), purge.notices().stream()).toList());
    }

    /** An error of either cluster, free of the secrets of both. */
    public String describe(KafkaException error) {
        return source.describe(error, target);
    }

    @Override
    public synchronized void close() {
        boolean interrupted = Thread.interrupted();
        placer.close();
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
