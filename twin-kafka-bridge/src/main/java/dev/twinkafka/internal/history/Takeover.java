package dev.twinkafka.internal.history;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.admin.AdminCalls;
import dev.twinkafka.internal.cluster.admin.TopicInfo;
import dev.twinkafka.internal.control.ControlRecord;
import dev.twinkafka.internal.control.ControlTopic;
import dev.twinkafka.internal.log.PartitionReader;
import dev.twinkafka.internal.provenance.TopicLocation;
import dev.twinkafka.internal.route.MirrorMakerStart;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.route.Start;
import dev.twinkafka.internal.support.Printable;
import dev.twinkafka.internal.topic.SourceView;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/** Begins a route's partitions where MirrorMaker 2 stopped, and records where its history ends on the target. */
public final class Takeover implements AutoCloseable {

    /** What the user must put right before a partition can be taken over. */
    public static final class Refused extends KafkaException {
        private static final long serialVersionUID = 1L;

        Refused(String message) {
            super(message);
        }
    }

    private final Route route;
    private final MirrorMakerStart start;
    private final Cluster source;
    private final Cluster target;
    private final MirrorMakerOffsets offsets;
    private final HistoryLines lines;
    private final Predicate<TopicPartition> mirroredHere;
    private final Consumer<String> warnings;
    private final PartitionReader everything;
    private final PartitionReader committed;
    private final PartitionReader copies;
    private final long cluster;
    private final Map<TopicPartition, HistoryLine> drawn = new HashMap<>();

    /**
     * Both clusters' identities must be known.
     *
     * @param mirroredHere whether a source partition is itself the target of MirrorMaker's flow the other way
     */
    public Takeover(
            Route route,
            Cluster source,
            ControlTopic control,
            Predicate<TopicPartition> mirroredHere,
            Consumer<String> warnings) {
        this.route = route;
        this.start = requireNonNull(route.source().start().mirrorMaker());
        this.mirroredHere = mirroredHere;
        this.source = source;
        this.target = control.cluster();
        this.warnings = warnings;
        this.cluster = TopicLocation.hash(source);
        this.offsets = MirrorMakerOffsets.read(route, source, target);
        control.refreshOrFail();
        this.lines = HistoryLines.in(control);
        String clientId = "twin-kafka-takeover-" + Uuid.randomUuid();
        this.everything =
                new PartitionReader(source, clientId + "-all", IsolationLevel.READ_UNCOMMITTED, route.limits());
        this.committed = new PartitionReader(source, clientId, IsolationLevel.READ_COMMITTED, route.limits());
        this.copies = new PartitionReader(target, clientId + "-copies", IsolationLevel.READ_COMMITTED, route.limits());
    }

    public MirrorMakerOffsets offsets() {
        return offsets;
    }

    /** The lines that must be on the target before any of the positions is used. */
    public List<ControlRecord> drawn() {
        return drawn.values().stream().map(HistoryLine::toRecord).toList();
    }

    /**
     * A MirrorMaker that began at each partition's end has no offset where no record has come since. There, what is older
     * than its last stored offset stays behind. This is decided once, for all partitions, so later ones are read whole.
     */
    public void leaveOldRecords(SourceView view) {
        List<TopicPartition> all = view.partitions(route.source().partitions()).stream()
                .filter(partition -> copyOf(partition) != null)
                .toList();
        OptionalLong stopped = offsets.lastStoredAt();
        boolean notItsOffsets =
                !offsets.exists() || (stopped.isEmpty() && !offsets.aliases().isEmpty());
        if (notItsOffsets || all.stream().anyMatch(partition -> lineOf(partition) != null)) {
            return;
        }
        SourceView.starts(
                        source.readingAdmin(),
                        all.stream()
                                .filter(partition -> offsets.of(partition).isEmpty())
                                .toList(),
                        stopped.isEmpty() ? Start.LATEST : Start.at(Instant.ofEpochMilli(stopped.getAsLong())))
                .forEach((partition, offset) -> draw(
                        requireNonNull(view.topics().get(partition.topic())),
                        partition,
                        null,
                        new LineSearch.Found(offset, 0, true)));
    }

    /** The partition that it is copied to; null if that would have an illegal name. */
    public @Nullable TopicPartition copyOf(TopicPartition partition) {
        String name = route.fixedTarget(partition.topic(), source.alias());
        return name == null ? null : new TopicPartition(name, partition.partition());
    }

    private @Nullable HistoryLine lineOf(TopicPartition partition) {
        return lines.drawnFor(requireNonNull(copyOf(partition)), cluster, partition.topic())
                .orElse(drawn.get(partition));
    }

    private void draw(
            TopicInfo topic, TopicPartition partition, @Nullable TopicInfo targetTopic, LineSearch.Found found) {
        drawn.put(
                partition,
                new HistoryLine(
                        requireNonNull(copyOf(partition)),
                        targetTopic == null ? 0 : targetTopic.shortId(),
                        found.targetEnd(),
                        cluster,
                        topic.name(),
                        topic.shortId(),
                        found.sourceEnd()));
    }

    /**
     * The first source offset that is left to copy.
     *
     * @param beginning that of the partition's log
     * @throws Refused if MirrorMaker's offsets do not fit the route
     */
    public long begin(TopicInfo topic, TopicPartition partition, long beginning) {
        TopicPartition copy = copyOf(partition);
        HistoryLine earlier = copy == null ? null : lineOf(partition);
        if (copy == null || (earlier != null && earlier.sourceId() != topic.shortId())) {
            return beginning;
        }
        long stored = storedFor(partition);
        TopicInfo targetTopic =
                target.readingAdmin().describe(List.of(copy.topic())).all().get(copy.topic());
        if (earlier != null && earlier.targetEnd() > 0 && stored < earlier.sourceEnd()) {
            return targetTopic != null && earlier.hasCopiesIn(targetTopic) ? earlier.sourceEnd() : beginning;
        }
        // With no copies, a line only says what stays behind.
        LineSearch.Found found = new LineSearch.Found(earlier == null ? 0 : earlier.sourceEnd(), 0, true);
        if (stored >= 0 || ((earlier == null || start.latest()) && !mirroredHere.test(partition))) {
            long targetEnd = targetTopic == null || copy.partition() >= targetTopic.partitionCount()
                    ? 0
                    : requireNonNull(MirrorMakerOffsets.settledEnds(target.readingAdmin(), List.of(copy))
                            .get(copy));
            requireFit(partition, copy, stored, targetEnd);
            LineSearch.Found copied = targetEnd == 0 ? found : search(partition, copy, stored, targetEnd);
            found = copied.targetEnd() == 0 ? found : copied;
        }
        draw(topic, partition, targetTopic, found);
        return found.targetEnd() == 0 ? Math.max(beginning, found.sourceEnd()) : found.sourceEnd();
    }

    /** Whether MirrorMaker has copied any of a partition that has begun. */
    public boolean foundCopies(TopicPartition partition) {
        HistoryLine line = copyOf(partition) == null ? null : drawn.getOrDefault(partition, lineOf(partition));
        return line != null && line.targetEnd() > 0;
    }

    /** -1 for none. */
    private long storedFor(TopicPartition partition) {
        Map<String, Long> stored = offsets.of(partition);
        String named = start.connector();
        boolean unknown = named != null
                && !offsets.connectors().isEmpty()
                && !offsets.connectors().contains(named)
                // In Connect, one whose topics are still empty shares the offsets topic with others.
                && (!start.inConnect() || offsets.mentions(partition.topic()));
        if (unknown || Set.copyOf(stored.values()).size() > 1) {
            throw new Refused("The topic " + offsets.topic() + " holds offsets of the connectors "
                    + Printable.of((unknown ? offsets.connectors() : stored.keySet()).toString(), 400)
                    + (unknown
                            ? ", and none of " + Printable.quoted(String.valueOf(named))
                            : ", which differ for " + partition)
                    + ". Name the one that copied last: set " + route.key("start") + " to '"
                    + start.withConnector("<name>") + "'.");
        }
        return stored.values().stream().findFirst().orElse(-1L);
    }

    private void requireFit(TopicPartition partition, TopicPartition copy, long stored, long targetEnd) {
        String otherwise = " To copy everything again, set " + route.key("start") + " to earliest.";
        if (stored >= 0 && targetEnd == 0) {
            throw new Refused("MirrorMaker 2 has copied " + partition + " up to offset " + stored + ", but " + copy
                    + " on the " + target.alias() + " cluster is missing or empty. Set " + route.key("target-topic")
                    + " to the name that it used, such as '{source}.{topic}'." + otherwise);
        }
        String alias = requireNonNullElse(start.alias(), source.alias());
        Set<String> aliases = new TreeSet<>(offsets.aliases());
        if (!offsets.exists()) {
            target.readingAdmin().topicNames().stream()
                    .filter(name -> name.matches("mm2-offsets\\..+\\.internal"))
                    .forEach(name -> aliases.add(name.replaceFirst("mm2-offsets\\.(.+)\\.internal", "$1")));
        }
        if ((!offsets.exists() || (!aliases.isEmpty() && !aliases.contains(alias)))
                && (targetEnd > 0 || !source.settings().hasOwnAlias() && !aliases.isEmpty())) {
            throw new Refused("The " + target.alias() + " cluster has no offsets of MirrorMaker 2 for the alias '"
                    + alias + "' in " + offsets.topic()
                    + (aliases.isEmpty() ? "" : ", only for '" + Printable.of(String.join("', '", aliases), 200) + "'")
                    + ". Set " + source.clusterName().key("kafka.cluster.alias")
                    + " to MirrorMaker's name for the source, or name its offsets topic and its source.cluster.alias as in start: mirror-maker:connect-offsets,alias=source."
                    + otherwise);
        }
    }

    private LineSearch.Found search(TopicPartition partition, TopicPartition copy, long stored, long targetEnd) {
        AdminCalls admin = source.readingAdmin();
        long end = admin.end(partition);
        if (stored >= end) {
            throw new Refused("MirrorMaker 2 has copied " + partition + " up to offset " + stored + ", but it ends at "
                    + end + ", so its offsets are of another topic or cluster. Check the source's address, or set "
                    + route.key("start") + " to earliest.");
        }
        Log history = Log.of(target, copies, copy, targetEnd);
        Log all = Log.of(source, everything, partition, end);
        if (stored < 0 && start.latest()) {
            all = Log.of(source, everything, partition, LineSearch.firstCopied(all, history), end);
        }
        LineSearch.Found found = LineSearch.find(
                all,
                Log.of(source, committed, partition, all.beginning(), admin.stableEnd(partition)),
                history,
                stored);
        if (!found.proven()
                && isMissing(all.stream(stored, stored + 1).findFirst().orElse(null), copy, history)) {
            throw new Refused("MirrorMaker 2 has copied " + partition + " up to offset " + stored + ", but " + copy
                    + " on the " + target.alias()
                    + " cluster has no record like that one. Its offsets may be of an earlier topic, or it changed the records or wrote elsewhere. Check "
                    + route.key("target-topic") + ", or set " + route.key("start") + " to earliest or to an instant.");
        }
        if (!found.proven()) {
            long stopped = offsets.lastStoredAt().orElseThrow()
                    + (stored + 1 < end ? MirrorMakerWatch.STORES_WITHIN.toMillis() : 0);
            found = new LineSearch.Found(found.sourceEnd(), LineSearch.endBy(history, stopped), false);
        }
        if (!found.proven() && stored + 1 < end) {
            warnings.accept("the last record that MirrorMaker 2 is known to have copied from " + partition
                    + " is not on both clusters, so any that it copied after offset " + stored
                    + " are copied again");
        } else if (history.stream(found.targetEnd(), targetEnd).findAny().isPresent()) {
            warnings.accept("from offset " + found.targetEnd() + " on, " + copy + " does not go on as " + partition
                    + " does, so those records count as the target's own. Any copies among them are made again");
        }
        return found;
    }

    /** Whether neither retention nor compaction explains that a record has no copy. */
    private boolean isMissing(@Nullable Fingerprint original, TopicPartition copy, Log history) {
        boolean expired = original != null
                && history.beginning() > 0
                && history.stream(0, history.end())
                        .findFirst()
                        .filter(first -> first.timestamp() <= original.timestamp())
                        .isEmpty();
        return original != null && !expired && !target.readingAdmin().isKnownCompacted(copy.topic());
    }

    @Override
    public void close() {
        try (everything;
                committed) {
            copies.close();
        }
    }
}
