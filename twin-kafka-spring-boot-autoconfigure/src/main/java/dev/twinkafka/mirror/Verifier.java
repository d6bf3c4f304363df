package dev.twinkafka.mirror;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.twinkafka.Internal;
import dev.twinkafka.cluster.Cluster;
import dev.twinkafka.cluster.Clusters;
import dev.twinkafka.cluster.HeaderNames;
import dev.twinkafka.route.Destination;
import dev.twinkafka.route.Partitioning;
import dev.twinkafka.route.Route;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/** Compares a route's source topics with their copies, reading both as streams. It changes nothing. */
@Internal
public final class Verifier implements AutoCloseable {

    private final Route route;

    private final Cluster source;

    private final Cluster target;

    private final PartitionReader sourceReader;

    private final PartitionReader targetReader;

    /** Headers that a bridge rewrites or renames. */
    private final Set<String> contextHeaders = new HashSet<>(Set.of(HeaderNames.STANDARD_TRACEPARENT));

    public Verifier(Route route, Clusters clusters) {
        this.route = route;
        this.source = clusters.get(route.from());
        this.target = clusters.get(route.to());
        this.sourceReader = new PartitionReader(source, "twin-kafka-verify", IsolationLevel.READ_COMMITTED);
        this.targetReader = new PartitionReader(target, "twin-kafka-verify", IsolationLevel.READ_COMMITTED);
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

    /** @throws org.apache.kafka.common.KafkaException if either cluster cannot be read */
    public Comparison compare(SourceTopic topic) {
        String name = requireNonNullElse(route.fixedTarget(topic.name(), source.alias()), "");
        AdminCalls.Described described =
                AdminCalls.describe(target.readingAdmin(), name.isEmpty() ? List.of() : List.of(name));
        if (!described.denied().isEmpty()) {
            throw new TopicAuthorizationException(described.denied());
        }
        SourceTopic copy = described.found().getOrDefault(name, new SourceTopic(name, Uuid.ZERO_UUID, 0));
        Map<String, String> settings = copy.partitionCount() == 0
                ? Map.of()
                : AdminCalls.settings(target.readingAdmin(), List.of(name)).getOrDefault(name, Map.of());
        // The source's ends first: on a running route, each record before them has then had some time to cross.
        Map<TopicPartition, Long> sourceEnds = AdminCalls.ends(
                source.readingAdmin(), topic.partitions(route.source().partitions()));
        Map<TopicPartition, Long> targetEnds = AdminCalls.ends(target.readingAdmin(), copy.partitions(List.of()));
        OffsetNote.Pairing pairing = pairingOf(topic, name);
        Partitioning partitioning = requireNonNull(route.fixedDestination()).partitioning();
        boolean preserved = partitioning == Partitioning.PRESERVE
                || (partitioning == Partitioning.AUTO && pairing != null && pairing.samePartitions());
        Pass pass = new Pass(TopicPair.of(source, topic, target, copy), settings);
        sourceEnds.forEach((partition, end) -> pass.compare(
                sourceReader.cursor(partition, 0, end),
                partition.partition(),
                targetEnds.entrySet().stream()
                        .filter(other -> !preserved || other.getKey().partition() == partition.partition())
                        .map(other -> targetReader.cursor(other.getKey(), 0, other.getValue()))
                        .toList()));
        return pass.found.result(name);
    }

    private OffsetNote.@Nullable Pairing pairingOf(SourceTopic topic, String targetTopic) {
        Pairings pairings = new Pairings();
        pairings.recall(
                AdminCalls.committed(source.readingAdmin(), route.source().group()));
        return pairings.of(topic).get(targetTopic);
    }

    @Override
    public void close() {
        sourceReader.close();
        targetReader.close();
    }

    /** A merge by source offset: in each target partition, first copies stand in source order. */
    private final class Pass {

        private final TopicPair pair;

        private final LoopGuard loops;

        private final Discrepancies found;

        private final boolean compacted;

        private final boolean restamped;

        Pass(TopicPair pair, Map<String, String> settings) {
            this.pair = pair;
            this.loops = new LoopGuard(
                    route,
                    pair.source().name(),
                    source.identity().orElseThrow(),
                    target.identity().orElseThrow());
            this.found = new Discrepancies(pair.source().name());
            this.compacted = TopicLimits.of(settings).needsKey();
            this.restamped = "LogAppendTime".equals(settings.get(TopicConfig.MESSAGE_TIMESTAMP_TYPE_CONFIG));
        }

        void compare(PartitionReader.Cursor originals, int partition, List<PartitionReader.Cursor> targets) {
            List<Copies> copies = targets.stream()
                    .map(cursor -> new Copies(cursor, partition))
                    .toList();
            for (ConsumerRecord<byte[], byte[]> record = originals.next(); record != null; record = originals.next()) {
                Provenance history = loops.history(record);
                if (loops.barsCluster(history) || loops.bars(history, pair.targetPlace())) {
                    continue;
                }
                ConsumerRecord<byte[], byte[]> copy = null;
                for (int i = 0; i < copies.size() && copy == null; i++) {
                    copy = copies.get(i).take(record.offset());
                }
                if (copy == null) {
                    found.notFound(record, digest(record));
                } else {
                    found.found(record, isEqual(record, copy), compacted);
                }
            }
            copies.forEach(rest -> rest.take(Long.MAX_VALUE));
        }

        private boolean isEqual(ConsumerRecord<byte[], byte[]> record, ConsumerRecord<byte[], byte[]> copy) {
            return Arrays.equals(record.key(), copy.key())
                    && Arrays.equals(record.value(), copy.value())
                    && headersOf(record).equals(headersOf(copy))
                    && (restamped || record.timestamp() < 0 || record.timestamp() == copy.timestamp());
        }

        private long digest(ConsumerRecord<byte[], byte[]> record) {
            return ((long) Arrays.hashCode(record.value()) << Integer.SIZE)
                    ^ (31L * Arrays.hashCode(record.key()) + headersOf(record).hashCode());
        }

        private List<Header> headersOf(ConsumerRecord<byte[], byte[]> record) {
            return Arrays.stream(record.headers().toArray())
                    .filter(header -> !header.key().equals(Provenance.HEADER) && !contextHeaders.contains(header.key()))
                    .toList();
        }

        /** The copies of one source partition in one target partition. */
        private final class Copies {

            private final PartitionReader.Cursor cursor;

            private final int partition;

            private long highest = -1;

            private long nextOffset = -1;

            Copies(PartitionReader.Cursor cursor, int partition) {
                this.cursor = cursor;
                this.partition = partition;
            }

            /** The copy of a source offset, if it is the next here. Passes over all that comes before it. */
            @Nullable
            ConsumerRecord<byte[], byte[]> take(long offset) {
                for (ConsumerRecord<byte[], byte[]> record = cursor.peek();
                        record != null && nextOffset <= offset;
                        record = cursor.peek()) {
                    Provenance claim = Provenance.of(record);
                    if (claim != null
                            && claim.cameFrom(pair.sourcePlace(), pair.source())
                            && claim.partition() == partition) {
                        boolean intact = claim.isCopyAt(pair.targetPlace());
                        if (claim.replayed() || claim.offset() <= highest) {
                            if (intact) {
                                found.late(claim, digest(record));
                            }
                        } else if (claim.offset() > offset) {
                            nextOffset = claim.offset();
                            return null;
                        } else {
                            highest = claim.offset();
                            if (highest == offset) {
                                return cursor.next();
                            }
                        }
                    }
                    cursor.next();
                }
                return null;
            }
        }
    }
}
