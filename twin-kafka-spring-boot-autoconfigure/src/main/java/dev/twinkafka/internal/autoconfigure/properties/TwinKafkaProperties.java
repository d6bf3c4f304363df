package dev.twinkafka.internal.autoconfigure.properties;

import dev.twinkafka.internal.route.CopyMode;
import dev.twinkafka.internal.route.DeliveryMode;
import dev.twinkafka.internal.route.OnFailure;
import dev.twinkafka.internal.route.OnGap;
import dev.twinkafka.internal.route.Partitioning;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.boot.convert.Delimiter;
import org.springframework.boot.kafka.autoconfigure.KafkaProperties;
import org.springframework.util.unit.DataSize;

/**
 * The keys under {@code twin-kafka}. They are bound one route at a time, so that an
 * annotation or an adapter file can stand beneath them; this type gives IDEs their metadata.
 *
 * @param instanceId Stable name of this instance, such as its pod's. With it, routes use static group membership and resume at once after a restart.
 * @param groupPrefix Begins the consumer group of each route that names none. By default the application's name.
 * @param autoStartup Whether routes start with the application.
 * @param partitionMetricsLimit Number of partitions read, or topics written, above which Kafka's client metrics for each are left out.
 * @param maxJsonSize Largest JSON that a rule or a handler's parameter is read from.
 * @param controlTopic Compacted topic for the state that all instances share.
 * @param switchover Moving the application's plain Kafka beans between two clusters.
 * @param console The page at /actuator/twinkafka.
 * @param clusters Clusters beside the primary and the secondary, by name.
 * @param routes Bridges between clusters, by id.
 * @param flows Second halves of routes, by name, for rules and adapter files to refer to.
 */
@ConfigurationProperties("twin-kafka")
public record TwinKafkaProperties(
        @Nullable String instanceId,
        @Nullable String groupPrefix,
        @DefaultValue("true") boolean autoStartup,

        @DefaultValue("100") int partitionMetricsLimit,

        @DefaultValue("16MB") DataSize maxJsonSize,

        @DefaultValue("__twin-control") String controlTopic,
        @DefaultValue SwitchoverKeys switchover,
        @DefaultValue ConsoleKeys console,
        Map<String, ClusterKeys> clusters,
        Map<String, RouteKeys> routes,
        Map<String, FlowKeys> flows) {

    /**
     * The console.
     *
     * @param showRecords Whether it may show the keys, headers and values of records.
     */
    public record ConsoleKeys(@DefaultValue("false") boolean showRecords) {}

    /**
     * The switchover.
     *
     * @param name Everything with this name moves together. Unset, the feature is off.
     * @param standby Cluster that the application's plain beans can move to.
     * @param timeout How long listeners may be stopped and sends held before a move is called off.
     */
    public record SwitchoverKeys(
            @Nullable String name,
            @DefaultValue("secondary") String standby,
            @DefaultValue("30s") Duration timeout) {}

    /**
     * A named cluster. It takes every key that follows {@code secondary.}; these are the ones that IDEs can be told of.
     *
     * @param kafka The same settings as under spring.kafka.
     * @param schema Its schema registry.
     */
    public record ClusterKeys(KafkaProperties kafka, ClusterSchemaKeys schema) {}

    /** @param registry The same settings as under schema.registry. */
    public record ClusterSchemaKeys(RegistryLocationKeys registry) {}

    /**
     * @param url Addresses of the registry.
     * @param properties Location of a file with its settings.
     */
    public record RegistryLocationKeys(
            List<String> url, @Nullable String properties) {}

    /**
     * One route. Its regex lists are bound unsplit, since Spring would also split at a comma inside a regex.
     *
     * @param from Name of the cluster to read.
     * @param to Name of the cluster to write. By default the other one of primary and secondary.
     * @param topics Topics to read.
     * @param topicPattern Regexes on the whole name, in place of topics.
     * @param excludePattern Regexes for topics that the pattern should leave out.
     * @param partition Partitions to read, where not all.
     * @param group Consumer group. By default the application's name, a dot and the route's id.
     * @param start Where a new group begins: earliest, latest, mirror-maker or an ISO instant.
     * @param end ISO instant from which records are no longer copied.
     * @param concurrency Number of consumers.
     * @param targetTopic Template for the target topic.
     * @param targetKey Template for the key.
     * @param partitioning How the target partition is chosen.
     * @param createTopics Whether a missing target is created and then follows its source.
     * @param delivery How often a record may arrive.
     * @param copy Whether records are copied one by one, or compressed batches are forwarded whole.
     * @param commitInterval How often delivered positions are committed.
     * @param maxPollRecords Most records taken in one poll.
     * @param maxBytesPerSecond Limit on the key and value bytes written each second.
     * @param maxRecordSize Largest record, after decompression, that the route copies.
     * @param maxBufferSize How many bytes of records each consumer may hold.
     * @param handler Bean that transforms or filters each record.
     * @param rules Rules that choose each record's target; the first match wins.
     * @param ttl Handler's deadline for one record.
     * @param maxRetries How often a failed record is tried again.
     * @param retryBackoff Wait between those tries.
     * @param dlqTopic Topic on the source cluster for records that cannot be delivered.
     * @param onFailure What becomes of such a record where there is no dead-letter topic.
     * @param onGap What to do when source records were deleted before they were copied, or the target lost copies.
     * @param loopPrevention Whether a record is kept from returning to where it has been.
     * @param maxHops Most bridges that a record may cross. With 1, only records first written on the source are copied.
     * @param syncGroups Regexes of consumer groups whose positions follow the records.
     * @param ignoreGroups Regexes of consumer groups that the status command need not wait for.
     * @param syncAcls Whether the ACLs of the route's topics and synced groups are copied.
     * @param topicSettings Further topic settings to copy and follow, or all.
     * @param schema Use of the schema registries.
     * @param correlation Source's correlation id header.
     * @param trace Source's legacy trace id header.
     * @param traceparent Source's traceparent header.
     */
    public record RouteKeys(
            @DefaultValue("primary") String from,
            @Nullable String to,
            @DefaultValue List<String> topics,
            @DefaultValue @Delimiter(Delimiter.NONE) List<String> topicPattern,
            @DefaultValue @Delimiter(Delimiter.NONE) List<String> excludePattern,
            @DefaultValue List<Integer> partition,
            @Nullable String group,
            @DefaultValue("earliest") String start,
            @Nullable String end,
            @DefaultValue("1") int concurrency,
            @Nullable String targetTopic,
            @Nullable String targetKey,
            @DefaultValue("auto") Partitioning partitioning,
            @Nullable Boolean createTopics,
            @DefaultValue("at-least-once") DeliveryMode delivery,
            @DefaultValue("records") CopyMode copy,
            @DefaultValue("100ms") Duration commitInterval,
            @Nullable Integer maxPollRecords,
            @Nullable DataSize maxBytesPerSecond,
            @DefaultValue("100MB") DataSize maxRecordSize,
            @DefaultValue("32MB") DataSize maxBufferSize,
            @Nullable String handler,
            @DefaultValue List<String> rules,
            @DefaultValue("30s") Duration ttl,
            @Nullable Integer maxRetries,
            @Nullable Duration retryBackoff,
            @Nullable String dlqTopic,
            @DefaultValue("block") OnFailure onFailure,
            @DefaultValue("recover") OnGap onGap,
            @DefaultValue("true") boolean loopPrevention,
            @Nullable Integer maxHops,
            @DefaultValue @Delimiter(Delimiter.NONE) List<String> syncGroups,
            @DefaultValue @Delimiter(Delimiter.NONE) List<String> ignoreGroups,
            @DefaultValue("false") boolean syncAcls,
            @DefaultValue List<String> topicSettings,
            @DefaultValue SchemaKeys schema,
            @DefaultValue IdKeys correlation,
            @DefaultValue IdKeys trace,
            @DefaultValue HeaderKey traceparent) {

        public FlowKeys ownFlow() {
            return new FlowKeys(
                    handler, targetTopic, targetKey, partitioning, new SubjectKeys(schema.subject(), schema.version()));
        }
    }

    /**
     * A route's use of the schema registries.
     *
     * @param enabled Whether values are decoded against the source's registry.
     * @param subject Subject in the target's registry that values are encoded with.
     * @param version That subject's version: a number, or latest.
     * @param translate Whose schemas are carried over with their ids rewritten: key, value or both.
     * @param subjectStrategy How translated schemas are named: topic, record or topic-record.
     * @param register Whether translation may register schemas, or only look them up.
     */
    public record SchemaKeys(
            @DefaultValue("false") boolean enabled,
            @Nullable String subject,
            @DefaultValue("latest") String version,
            @DefaultValue List<String> translate,
            @DefaultValue("topic") String subjectStrategy,
            @DefaultValue("true") boolean register) {}

    /**
     * One flow.
     *
     * @param handler Bean that transforms or filters each record.
     * @param targetTopic Template for the target topic.
     * @param targetKey Template for the key.
     * @param partitioning How the target partition is chosen.
     * @param schema Schema that values are encoded with.
     */
    public record FlowKeys(
            @Nullable String handler,
            @Nullable String targetTopic,
            @Nullable String targetKey,
            @DefaultValue("auto") Partitioning partitioning,
            @DefaultValue SubjectKeys schema) {}

    /**
     * The schema that a flow encodes with.
     *
     * @param subject Subject in the target's registry.
     * @param version That subject's version: a number, or latest.
     */
    public record SubjectKeys(
            @Nullable String subject,
            @DefaultValue("latest") String version) {}

    /**
     * An id that travels in a header.
     *
     * @param id The id's header.
     */
    public record IdKeys(@DefaultValue HeaderKey id) {}

    /**
     * A header.
     *
     * @param header Its name on this route's source.
     */
    public record HeaderKey(@Nullable String header) {}
}
