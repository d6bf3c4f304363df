package dev.twinkafka.internal.history;

import static java.util.Objects.requireNonNull;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.admin.AdminCalls;
import dev.twinkafka.internal.cluster.admin.TopicInfo;
import dev.twinkafka.internal.cluster.admin.TopicSettings;
import dev.twinkafka.internal.control.ControlRecord;
import dev.twinkafka.internal.control.ControlTopic;
import dev.twinkafka.internal.provenance.TopicLocation;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.support.Printable;
import dev.twinkafka.internal.topic.PartitionReader;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import org.apache.kafka.clients.admin.ListTopicsOptions;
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
    private final Cluster source;
    private final Cluster target;
    private final MirrorMakerOffsets offsets;
    private final HistoryLines lines;
    private final Consumer<String> warnings;
    private final PartitionReader everything;
    private final PartitionReader committed;
    private final PartitionReader copies;
    private final List<ControlRecord> drawn = new ArrayList<>();

    /** Both clusters' identities must be known. */
    public Takeover(Route route, Cluster source, ControlTopic control, Consumer<String> warnings) {
        this.route = route;
        this.source = source;
        this.target = control.cluster();
        this.warnings = warnings;
        this.offsets = MirrorMakerOffsets.read(route, source, target);
        control.refreshOrFail();
        this.lines = HistoryLines.in(control);
        String clientId = "twin-kafka-takeover-" + Uuid.randomUuid();
        this.everything =
                new PartitionReader(source, clientId + "-all", IsolationLevel.READ_UNCOMMITTED, route.limits());
        this.committed = new PartitionReader(source, clientId, IsolationLevel.READ_COMMITTED, route.limits());
        this.copies = new PartitionReader(target, clientId + "-copies", IsolationLevel.READ_COMMITTED, route.limits());
    }

    /** The lines that must be on the target before any of the positions is used. */
    public List<ControlRecord> drawn() {
        return drawn;
    }

    /**
     * The first source offset that is left to copy; -1 for the partition's beginning.
     *
     * @throws Refused if MirrorMaker's offsets do not fit the route
     */
    public long begin(TopicInfo topic, int number) {
        TopicPartition partition = new TopicPartition(topic.name(), number);
        String name = route.fixedTarget(topic.name(), source.alias());
        if (name == null) {
            return -1;
        }
        TopicPartition copy = new TopicPartition(name, number);
        long cluster = TopicLocation.hash(source.identity().orElseThrow());
        long stored = offsets.of(source.alias()).getOrDefault(partition, -1L);
        TopicInfo targetTopic =
                target.readingAdmin().describe(List.of(name)).all().get(name);
        HistoryLine earlier = lines.drawnFor(copy, cluster, topic.name()).orElse(null);
        if (earlier != null && earlier.sourceId() != topic.shortId()) {
            return -1;
        }
        if (earlier != null && stored < earlier.sourceEnd()) {
            return targetTopic != null && earlier.hasCopiesIn(targetTopic) ? earlier.sourceEnd() : -1;
        }
        long targetEnd = targetTopic == null || number >= targetTopic.partitionCount()
                ? 0
                : requireNonNull(MirrorMakerOffsets.settledEnds(target.readingAdmin(), List.of(copy))
                        .get(copy));
        requireFit(partition, copy, stored, targetEnd);
        LineSearch.Found found =
                targetEnd == 0 ? new LineSearch.Found(0, 0, true) : search(partition, copy, stored, targetEnd);
        drawn.add(new HistoryLine(
                        copy,
                        targetTopic == null ? 0 : targetTopic.shortId(),
                        found.targetEnd(),
                        cluster,
                        topic.name(),
                        topic.shortId(),
                        found.sourceEnd())
                .toRecord());
        return found.targetEnd() == 0 ? -1 : found.sourceEnd();
    }

    private void requireFit(TopicPartition partition, TopicPartition copy, long stored, long targetEnd) {
        String otherwise = " To copy everything again, set " + route.key("start") + " to earliest.";
        if (stored >= 0 && targetEnd == 0) {
            throw new Refused("MirrorMaker 2 has copied " + partition + " up to offset " + stored + ", but " + copy
                    + " on the " + target.alias() + " cluster is missing or empty. Set " + route.key("target-topic")
                    + " to the name that it used, such as '{source}.{topic}'." + otherwise);
        }
        Set<String> aliases = new TreeSet<>(offsets.byAlias().keySet());
        if (!offsets.exists()) {
            AdminCalls.get(target.readingAdmin()
                            .client()
                            .listTopics(new ListTopicsOptions().timeoutMs(AdminCalls.READ_TIMEOUT_MS))
                            .names())
                    .stream()
                    .filter(name -> name.matches("mm2-offsets\\..+\\.internal"))
                    .forEach(name -> aliases.add(name.replaceFirst("mm2-offsets\\.(.+)\\.internal", "$1")));
        }
        if (!aliases.contains(source.alias())
                && (!aliases.isEmpty() || !offsets.exists())
                && (targetEnd > 0 || !source.settings().hasOwnAlias() && !aliases.isEmpty())) {
            throw new Refused("The " + target.alias() + " cluster has no offsets of MirrorMaker 2 for the alias '"
                    + source.alias() + "' in " + offsets.topic()
                    + (aliases.isEmpty() ? "" : ", only for " + Printable.of(aliases.toString(), 200))
                    + ". Set " + source.clusterName().key("kafka.cluster.alias")
                    + " to MirrorMaker's name for the source, or name its offsets topic as in start: mirror-maker:connect-offsets."
                    + otherwise);
        }
    }

    private LineSearch.Found search(TopicPartition partition, TopicPartition copy, long stored, long targetEnd) {
        AdminCalls admin = source.readingAdmin();
        long end = admin.ends(List.of(partition)).get(partition).offset();
        if (stored >= end) {
            throw new Refused("MirrorMaker 2 has copied " + partition + " up to offset " + stored + ", but it ends at "
                    + end + ", so its offsets are of another topic or cluster. Check the source's address, or set "
                    + route.key("start") + " to earliest.");
        }
        Log all = Log.of(source, everything, partition, end);
        Log history = Log.of(target, copies, copy, targetEnd);
        LineSearch.Found found = LineSearch.find(
                all,
                Log.of(
                        source,
                        committed,
                        partition,
                        all.beginning(),
                        admin.stableEnds(List.of(partition)).get(partition)),
                history,
                stored);
        if (!found.proven()
                && isMissing(all.stream(stored, stored + 1).findFirst().orElse(null), copy, history)) {
            throw new Refused("MirrorMaker 2 has copied " + partition + " up to offset " + stored + ", but " + copy
                    + " on the " + target.alias()
                    + " cluster has no record like that one. Its offsets may be of an earlier topic, or it changed the records or wrote elsewhere. Check "
                    + route.key("target-topic") + ", or set " + route.key("start") + " to earliest or to an instant.");
        }
        if (!found.proven() && stored + 1 < end) {
            warnings.accept("the last record that MirrorMaker 2 copied from " + partition
                    + " is not on both clusters, so all of " + copy
                    + " counts as its history, and records that it copied after offset " + stored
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
        return original != null
                && !expired
                && target.readingAdmin()
                        .settings(List.of(copy.topic()))
                        .unlessRefused(copy.topic())
                        .filter(TopicSettings::compacted)
                        .isEmpty();
    }

    @Override
    public void close() {
        try (everything;
                committed) {
            copies.close();
        }
    }
}
