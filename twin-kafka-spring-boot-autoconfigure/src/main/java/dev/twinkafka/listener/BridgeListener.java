package dev.twinkafka.listener;

import dev.twinkafka.cluster.Side;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Makes a method a bridge: it is called for each record of the source topics, and its result is written to
 * the target cluster. The source offset is committed only once the target has acknowledged that result.
 *
 * <pre>
 * &#64;BridgeListener(topics = "orders.onprem", targetTopic = "orders.cloud")
 * Order toCloud(Order order, &#64;Header("region") String region) {
 *     return order.withoutCardNumber();
 * }
 * </pre>
 *
 * <p>Parameters may be the value (as {@code byte[]}, {@code String}, a {@code Map} or a JSON-mapped type), a
 * {@code ConsumerRecord}, a {@code Message}, and headers. The result replaces the value; a {@code ProducerRecord}
 * or {@code Message} sets more, a {@code Collection} fans out, {@code null} or an empty {@code Optional} filters,
 * {@code void} forwards the record unchanged, and a {@code CompletionStage} leaves it uncommitted until it completes.
 *
 * <p>The method is called in order within a partition, and for several partitions at once.
 *
 * <p>Each attribute is the route key of the same name, and may hold {@code ${...}}. An empty one has that key's
 * default, and {@code twin-kafka.routes.<id>.*} overrides any of them.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
public @interface BridgeListener {

    /** The route's id. By default the bean's name and the method's, as in {@code order-bridge-to-cloud}. */
    String id() default "";

    /** The cluster to read, of the first two. Unless {@link #toCluster} is set, the other one is written. */
    Side from() default Side.PRIMARY;

    /** The name of the cluster to read, in place of {@link #from}. It is the route key {@code from}. */
    String fromCluster() default "";

    /** The name of the cluster to write, which a bridge from a named cluster needs. It is the route key {@code to}. */
    String toCluster() default "";

    /** The most bridges that a record may cross. With 1, only records first written on the source are copied. */
    String maxHops() default "";

    /** The topics to read. */
    String[] topics() default {};

    /** A regex on the whole name, or a comma list of them, in place of {@link #topics}. */
    String topicPattern() default "";

    /** A regex, or a comma list of them, for topics that {@link #topicPattern} should leave out. */
    String excludePattern() default "";

    /** The partitions to read, where not all. */
    String[] partition() default {};

    /** The consumer group, used exactly as given. */
    String group() default "";

    /** Where a new group begins: {@code earliest}, {@code latest}, {@code mirror-maker} or an ISO instant. */
    String start() default "";

    /** An ISO instant from which records are no longer copied. */
    String end() default "";

    /** The number of consumers. */
    String concurrency() default "";

    /** A template for the target topic; by default the source's name. */
    String targetTopic() default "";

    /** A template for the key; by default the record's own. */
    String targetKey() default "";

    /** {@code auto}, {@code preserve} or {@code key}. */
    String partitioning() default "";

    /** Whether a missing target is created. */
    String createTopics() default "";

    /** {@code at-least-once} or {@code exactly-once}. */
    String delivery() default "";

    /** How often delivered positions are committed. */
    String commitInterval() default "";

    /** The most records taken in one poll. */
    String maxPollRecords() default "";

    /** A limit on the key and value bytes written each second. */
    String maxBytesPerSecond() default "";

    /** The largest record, after decompression, that the route copies. */
    String maxRecordSize() default "";

    /** How many bytes of records each consumer may hold. */
    String maxBufferSize() default "";

    /** Rules that choose each record's target; the method is called for those that go to a {@code topic://}. */
    String[] rules() default {};

    /** The method's deadline for one record. */
    String ttl() default "";

    /** How often a failed record is tried again. */
    String maxRetries() default "";

    /** The wait between those tries. */
    String retryBackoff() default "";

    /** The topic on the source cluster for records that cannot be delivered. */
    String dlqTopic() default "";

    /** With no dead-letter topic: {@code block} or {@code skip}. */
    String onFailure() default "";

    /** When a cluster has lost records: {@code recover}, {@code continue} or {@code block}. */
    String onGap() default "";

    /** Whether a record is kept from returning to where it has been. */
    String loopPrevention() default "";

    /** A regex, or a comma list of them, for consumer groups whose positions follow the records. */
    String syncGroups() default "";

    /** The same for groups that the {@code status} command need not wait for. */
    String ignoreGroups() default "";

    /** Whether the ACLs of the topics and synced groups are copied. */
    String syncAcls() default "";

    /** {@code all}, or a comma list of further topic settings to copy and follow. */
    String topicSettings() default "";

    /** Whether values are decoded against the source's schema registry. */
    String schemaEnabled() default "";

    /** The subject in the target's registry that results are encoded with. */
    String schemaSubject() default "";

    /** That subject's version. */
    String schemaVersion() default "";

    /** {@code value}, {@code key} or both: whose schema ids to translate. */
    String schemaTranslate() default "";

    /** How translated schemas are named: {@code topic}, {@code record} or {@code topic-record}. */
    String schemaSubjectStrategy() default "";

    /** Whether translation may register schemas. */
    String schemaRegister() default "";

    /** The source's name for the correlation id header. */
    String correlationIdHeader() default "";

    /** The source's name for a legacy trace id header. */
    String traceIdHeader() default "";

    /** The source's name for the traceparent header. */
    String traceparentHeader() default "";
}
