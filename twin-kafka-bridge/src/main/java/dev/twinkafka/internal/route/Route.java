package dev.twinkafka.internal.route;

import dev.twinkafka.internal.cluster.settings.ClusterName;
import dev.twinkafka.internal.cluster.settings.HeaderNames;
import dev.twinkafka.internal.log.PartitionReader;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One bridge, however it was declared: what it reads, what becomes of each record, and its guarantees.
 *
 * @param rules decide each record's fate; a route declared without any has one that always applies
 * @param headerNames the names that this route's source uses
 * @param maxHops how many bridges a record may have crossed once this one has copied it
 * @param syncGroups the consumer groups whose positions follow the records
 * @param syncGroupEntries each entry of that list on its own; empty where it is unset
 */
public record Route(
        String id,
        ClusterName from,
        ClusterName to,
        Source source,
        Rules rules,
        SchemaHandling schema,
        FailurePolicy failures,
        Limits limits,
        HeaderNames headerNames,
        DeliveryMode delivery,
        CopyMode copy,
        boolean loopPrevention,
        @Nullable Integer maxHops,
        @Nullable Pattern syncGroups,
        List<Pattern> syncGroupEntries,
        Migration migration) {

    /**
     * @param partitions those that the route is pinned to; empty for all
     */
    public record Source(TopicSelection topics, List<Integer> partitions, String group, Start start, OnGap onGap) {

        /** Each topic's groups are synced by the instance that holds this partition, so that no two write at once. */
        public int firstPartition() {
            return partitions.stream().min(Integer::compare).orElse(0);
        }
    }

    /**
     * @param subjectStrategy how translated schemas are named on the target
     * @param register false where translation may only look schemas up
     */
    public record SchemaHandling(
            boolean decode, boolean translateKey, boolean translateValue, String subjectStrategy, boolean register) {

        public boolean any() {
            return decode || translateKey || translateValue;
        }
    }

    /**
     * @param ttl the handler's deadline
     * @param createDeadLetterTopic whether a missing dead-letter topic may be created
     */
    public record FailurePolicy(
            Duration ttl,
            int maxRetries,
            Duration retryBackoff,
            @Nullable String deadLetterTopic,
            Duration deadLetterTimeout,
            boolean createDeadLetterTopic,
            OnFailure onFailure) {}

    /**
     * @param maxBytesPerSecond zero for no limit
     * @param maxRecordBytes the largest record, after decompression, that the route copies
     * @param maxBufferBytes how many bytes of records each consumer may hold
     */
    public record Limits(
            int concurrency,
            Duration commitInterval,
            @Nullable Integer maxPollRecords,
            long maxBytesPerSecond,
            long maxRecordBytes,
            long maxBufferBytes,
            JsonLimits json)
            implements PartitionReader.Limits {}

    /** Whether copies say where they came from, which loop prevention, group sync and verification read. */
    public boolean writesProvenance() {
        return loopPrevention || syncGroups != null || maxHops != null;
    }

    /** Whether it may write copies that say where they came from by their run, and not by a header. */
    public boolean writesRuns() {
        return copy == CopyMode.BATCHES && writesProvenance();
    }

    /** One that copies topics as they are. It stands for a route of which only the group is known. */
    public static Route plain(ClusterName from, ClusterName to, String group, List<String> topics) {
        return new Route(
                group,
                from,
                to,
                new Source(TopicSelection.of(topics), List.of(), group, Start.EARLIEST, OnGap.CONTINUE),
                new Rules(
                        List.of(),
                        new Destination(
                                null,
                                Template.parse("{topic}", Set.of("topic")),
                                false,
                                null,
                                Partitioning.AUTO,
                                false,
                                null,
                                "latest")),
                new SchemaHandling(false, false, false, "topic", false),
                new FailurePolicy(Duration.ZERO, 0, Duration.ZERO, null, Duration.ZERO, false, OnFailure.BLOCK),
                new Limits(1, Duration.ZERO, null, 0, 100L << 20, 32L << 20, JsonLimits.DEFAULT),
                HeaderNames.DEFAULTS,
                DeliveryMode.AT_LEAST_ONCE,
                CopyMode.RECORDS,
                true,
                null,
                Pattern.compile(".*"),
                List.of(),
                Migration.NONE);
    }

    public boolean syncs(String group) {
        return syncGroups != null && syncGroups.matcher(group).matches();
    }

    /** What the ids of its clients and the names of its threads begin with. */
    public String clientId() {
        return "twin-kafka-" + id;
    }

    /** One of the route's keys, for a message. */
    public String key(String name) {
        return "twin-kafka.routes." + id + "." + name;
    }

    /** Whether a record's way may run user code, search its content or call a registry. */
    public boolean mayBlock() {
        return schema.any() || rules.conditional() || rules.actions().stream().anyMatch(Action::mayBlock);
    }

    /** The one destination of a route whose target follows from the source topic alone; else null. */
    public @Nullable Destination fixedDestination() {
        return !rules.conditional() && rules.otherwise() instanceof Destination only && only.fixedBySourceTopic()
                ? only
                : null;
    }

    /** Whether every record goes to the partition of its own number, in a target that began with or without the source's count. */
    public boolean keepsRecordsInPlace(boolean samePartitions) {
        Destination only = fixedDestination();
        return only != null
                && only.handler() == null
                && (only.partitioning() == Partitioning.PRESERVE
                        || (only.partitioning() == Partitioning.AUTO && samePartitions && only.key() == null));
    }

    /** Whether it looks on the target before it sends a record that may be there. Syncing groups gives it the right to. */
    public boolean avoidsRepeats() {
        return syncGroups != null && delivery == DeliveryMode.AT_LEAST_ONCE && keepsRecordsInPlace(true);
    }

    /** The one target of a source topic; null where records decide it or the name would be illegal. */
    public @Nullable String fixedTarget(String sourceTopic, String sourceAlias) {
        Destination only = fixedDestination();
        try {
            return only == null ? null : only.topicFor(Bindings.ofTopic(sourceTopic, sourceAlias, source.topics()));
        } catch (RecordFault illegalName) {
            return null;
        }
    }
}
