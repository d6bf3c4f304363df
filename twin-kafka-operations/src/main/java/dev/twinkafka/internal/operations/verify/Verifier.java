package dev.twinkafka.internal.operations.verify;

import static java.util.Objects.requireNonNullElse;

import dev.twinkafka.internal.checkpoint.OffsetNote;
import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.Clusters;
import dev.twinkafka.internal.cluster.admin.AdminCalls;
import dev.twinkafka.internal.cluster.admin.Answers;
import dev.twinkafka.internal.cluster.admin.TopicInfo;
import dev.twinkafka.internal.cluster.admin.TopicSettings;
import dev.twinkafka.internal.cluster.settings.HeaderNames;
import dev.twinkafka.internal.control.ControlTopic;
import dev.twinkafka.internal.history.HistoryLine;
import dev.twinkafka.internal.history.HistoryLines;
import dev.twinkafka.internal.history.Log;
import dev.twinkafka.internal.log.PartitionReader;
import dev.twinkafka.internal.provenance.TopicPair;
import dev.twinkafka.internal.route.Destination;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.topic.LoopGuard;
import dev.twinkafka.internal.topic.Pairings;
import dev.twinkafka.internal.topic.Repartitions;
import dev.twinkafka.internal.topic.RestoredHeaders;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.jspecify.annotations.Nullable;

/** Compares a route's source topics with their copies, reading both as streams. It changes nothing. */
public final class Verifier implements AutoCloseable {

    private static final Duration LOOK = Duration.ofMillis(250);

    private final Route route;

    private final Cluster source;

    private final Cluster target;

    private final @Nullable Instant since;
    private final ControlTopic onSource;
    private final ControlTopic onTarget;
    private final Map<ControlTopic, HistoryLines> lines = new HashMap<>();
    private final PartitionReader sourceReader;

    private final PartitionReader targetReader;

    /** Headers that a bridge rewrites or renames. */
    private final Set<String> contextHeaders = new HashSet<>(Set.of(HeaderNames.STANDARD_TRACEPARENT));

    /** How much longer open transactions are waited for, over all topics. */
    private Duration timeout;

    /** @param since the time of the earliest records to compare; null for all */
    public Verifier(Route route, Clusters clusters, Duration timeout, @Nullable Instant since) {
        this.route = route;
        this.source = clusters.get(route.from());
        this.target = clusters.get(route.to());
        this.sourceReader = RestoredHeaders.reader(source, "twin-kafka-verify", route);
        this.targetReader = RestoredHeaders.reader(target, "twin-kafka-verify", route);
        this.timeout = timeout;
        this.since = since;
        this.onSource = ControlTopic.of(source);
        this.onTarget = ControlTopic.of(target);
        for (HeaderNames names : List.of(route.headerNames(), target.headerNames())) {
            Stream.of(names.correlationId(), names.traceId(), names.traceparent())
                    .filter(Objects::nonNull)
                    .forEach(contextHeaders::add);
        }
    }

    /** Why a route's copies cannot be compared with their originals; null if they can. */
    public static @Nullable String obstacle(Route route) {
        Destination destination = route.fixedDestination();
        if (route.mayBlock() || (destination != null && destination.key() != null)) {
            return "it transforms or filters records";
        }
        if (destination == null) {
            return "its records choose their own targets";
        }
        return route.writesProvenance() ? null : "with loop-prevention off, its copies do not say where they came from";
    }

    /** @throws KafkaException if either side cannot be read to its end */
    public Comparison compare(TopicInfo topic) {
        String name = requireNonNullElse(route.fixedTarget(topic.name(), source.alias()), "");
        AdminCalls.Described described = target.readingAdmin().describe(name.isEmpty() ? List.of() : List.of(name));
        if (!described.denied().isEmpty()) {
            throw new TopicAuthorizationException(described.denied());
        }
        TopicInfo copy = described.found().getOrDefault(name, new TopicInfo(name, Uuid.ZERO_UUID, 0));
        // Where the target's settings may not be read, it is taken to be what the route would have made.
        Optional<TopicSettings> settings = copy.partitionCount() == 0
                ? Optional.empty()
                : target.readingAdmin().settings(List.of(name)).unlessRefused(name);
        boolean compacted = settings.or(() ->
                        source.readingAdmin().settings(List.of(topic.name())).unlessRefused(topic.name()))
                .filter(TopicSettings::compacted)
                .isPresent();
        // The source's ends first: on a running route, each record before them has then had some time to cross.
        Map<TopicPartition, Long> sourceEnds =
                readableEnds(source, topic.partitions(route.source().partitions()));
        Map<TopicPartition, Long> targetEnds = readableEnds(target, copy.partitions(List.of()));
        Answers<TopicPartition, Long> beginnings = source.readingAdmin().beginnings(sourceEnds.keySet());
        OffsetNote.Pairing pairing = pairingOf(topic, name);
        boolean preserved = route.keepsRecordsInPlace(pairing != null && pairing.samePartitions());
        PartitionComparison.Rules rules = new PartitionComparison.Rules(
                TopicPair.of(source, topic, target, copy),
                new LoopGuard(route, topic.name(), source, target),
                contextHeaders,
                compacted,
                settings.filter(TopicSettings::restamps).isPresent(),
                this::isCompared,
                route.limits().maxBufferBytes());
        Discrepancies found = new Discrepancies(topic.name());
        Map<TopicPartition, Long> sourceStarts = starts(source, sourceEnds);
        Map<TopicPartition, Long> targetStarts = starts(target, targetEnds);
        sourceEnds.forEach((partition, end) -> {
            long start = Math.max(
                    Math.max(beginnings.get(partition), sourceStarts.getOrDefault(partition, 0L)),
                    lines(onSource)
                            .returningBelow(
                                    route,
                                    topic,
                                    partition.partition(),
                                    rules.pair().targetLocation().cluster(),
                                    name));
            HistoryLine line =
                    lines(onTarget).between(rules.pair(), partition.partition()).orElse(null);
            long from = line == null ? start : Math.max(start, line.sourceEnd());
            if (line != null && start < line.sourceEnd()) {
                compareHistory(rules, partition, line, start, end, found);
            }
            PartitionComparison.Logs logs = new PartitionComparison.Logs(
                    partition.partition(),
                    from,
                    end,
                    () -> sourceReader.cursor(partition, from, end),
                    () -> targetEnds.entrySet().stream()
                            .filter(other -> !preserved || other.getKey().partition() == partition.partition())
                            .map(other -> targetReader.cursor(
                                    other.getKey(),
                                    Math.max(
                                            targetStarts.getOrDefault(other.getKey(), 0L),
                                            line != null && line.target().equals(other.getKey())
                                                    ? line.targetEnd()
                                                    : 0),
                                    other.getValue()))
                            .toList(),
                    lastCopy -> purgedBelow(topic, partition, targetEnds.containsKey(partition), lastCopy));
            new PartitionComparison(rules, logs, found).run();
        });
        return found.result(name);
    }

    /**
     * A repartition topic needs no copy of what its application has processed, on either cluster.
     *
     * @param sameOnTarget whether the copy has that name and partition too
     */
    private long purgedBelow(TopicInfo topic, TopicPartition partition, boolean sameOnTarget, long lastCopy) {
        if (!Repartitions.isNamedSo(topic.name())) {
            return 0;
        }
        long beginning = sameOnTarget ? target.readingAdmin().beginning(partition) : 0;
        boolean purged =
                beginning > Math.max(0, lastCopy) && Repartitions.isPurged(target.readingAdmin(), partition, beginning);
        return Math.max(
                Repartitions.processedBelow(source.readingAdmin(), partition),
                purged
                        ? OffsetNote.copiedUpTo(
                                source.readingAdmin()
                                        .groups()
                                        .committed(route.source().group())
                                        .get(partition),
                                topic)
                        : 0);
    }

    private HistoryLines lines(ControlTopic control) {
        return lines.computeIfAbsent(control, HistoryLines::read);
    }

    private boolean isCompared(long timestamp) {
        return (since == null || timestamp >= since.toEpochMilli())
                && !route.migration().isPastEnd(timestamp);
    }

    /** The offsets below which nothing is as late as {@code since}. */
    private Map<TopicPartition, Long> starts(Cluster cluster, Map<TopicPartition, Long> ends) {
        Map<TopicPartition, Long> starts = since == null
                ? new HashMap<>()
                : cluster.readingAdmin()
                        .offsets(ends.keySet(), OffsetSpec.forTimestamp(Math.max(0, since.toEpochMilli())))
                        .all();
        starts.replaceAll((partition, offset) -> offset < 0 ? ends.getOrDefault(partition, 0L) : offset);
        return starts;
    }

    private void compareHistory(
            PartitionComparison.Rules rules,
            TopicPartition partition,
            HistoryLine line,
            long start,
            long end,
            Discrepancies found) {
        PartitionReader.Cursor originals = sourceReader.cursor(partition, start, Math.min(end, line.sourceEnd()));
        ConsumerRecord<byte[], byte[]> first = originals.peek();
        if (first != null) {
            Log copies = Log.of(target, targetReader, line.target(), line.targetEnd());
            HistoryComparison history = new HistoryComparison(
                    partition.partition(),
                    rules.compacted(),
                    copies.read(copies.offsetAt(first.timestamp()), copies.end()),
                    found);
            originals.stream().filter(record -> isCompared(record.timestamp())).forEach(history::see);
            history.finish(() -> sourceReader.cursor(partition, line.sourceEnd(), end).stream());
        }
    }

    /** The high watermarks as they are now, once the transactions that are open below them have ended. */
    private Map<TopicPartition, Long> readableEnds(Cluster cluster, List<TopicPartition> partitions) {
        Map<TopicPartition, Long> ends = new TreeMap<>(Comparator.comparingInt(TopicPartition::partition));
        cluster.readingAdmin().ends(partitions).all().forEach((partition, end) -> ends.put(partition, end.offset()));
        for (Map<TopicPartition, String> open =
                        cluster.readingAdmin().producers().openTransactions(ends);
                !open.isEmpty();
                open = cluster.readingAdmin().producers().openTransactions(ends)) {
            if (timeout.isNegative()) {
                throw new KafkaException("On the " + cluster.alias() + " cluster, "
                        + open.values().iterator().next());
            }
            LockSupport.parkNanos(LOOK.toNanos());
            timeout = timeout.minus(LOOK);
        }
        return ends;
    }

    private OffsetNote.@Nullable Pairing pairingOf(TopicInfo topic, String targetTopic) {
        Pairings pairings = new Pairings();
        pairings.recall(source.readingAdmin().groups().committed(route.source().group()));
        return pairings.of(topic).get(targetTopic);
    }

    @Override
    public void close() {
        sourceReader.close();
        targetReader.close();
    }
}
