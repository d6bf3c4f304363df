package dev.twinkafka.cluster;

import dev.twinkafka.Internal;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.producer.Producer;

/** One of the two clusters, as the rest of the library sees it. Safe for use by many threads. */
@Internal
public interface Cluster {

    Side side();

    /** The name in {@code {source}} and in messages. */
    String alias();

    /** The addresses that clients start from, separated by commas. */
    String bootstrapServers();

    /**
     * The configured identity, else Kafka's cluster id. Never blocks: it is empty until the cluster
     * has first answered, and asking starts an attempt to find out.
     */
    Optional<String> identity();

    /** Kafka's cluster id, or the address where the cluster gives none. It is as unknown at first as {@link #identity}. */
    Optional<String> clusterId();

    /** What {@code kafka.cluster.identity} says. */
    Optional<String> configuredIdentity();

    /** Asks the cluster whether it answers, and waits for as long as the health timeout. It needs no ACL. */
    Reachability probe();

    HeaderNames headerNames();

    boolean producerEnabled();

    boolean consumerEnabled();

    /** False where an outage of this cluster must not turn the application's health to DOWN. */
    boolean required();

    /** False where topics are provisioned by other means than Kafka's admin client. */
    boolean createsTopics();

    /** The producer settings that the user and the vendor's limits give. They hold secrets. */
    Map<String, Object> producerSettings();

    /** The consumer settings that the user and the vendor's limits give. They hold secrets. */
    Map<String, Object> consumerSettings();

    /** The schema registry's keys in that client's file, spelled as they are there. They hold secrets. */
    Map<String, String> registryKeys(ClientRole role);

    /**
     * Builds a producer of raw bytes that the caller owns: it is shared with nobody, closing it
     * really closes it, and it is transactional only if the overrides name a transactional id.
     *
     * @param overrides settings that win over {@link #producerSettings()}
     */
    Producer<byte[], byte[]> createProducer(Map<String, Object> overrides);

    /**
     * Builds a consumer of raw bytes that the caller owns. It may wait for the cluster's answer to
     * {@code group.protocol=auto}, for as long as the health timeout.
     *
     * @param overrides settings that win over {@link #consumerSettings()}
     * @param classicDefaults settings to use on the classic group protocol where the user set none
     */
    Consumer<byte[], byte[]> createConsumer(Map<String, Object> overrides, Map<String, Object> classicDefaults);

    /** The shared admin client with the credentials that read this cluster. Callers never close it. */
    Admin readingAdmin();

    /** The shared admin client with the credentials that write this cluster. Callers never close it. */
    Admin writingAdmin();

    /** Describes an error for a log, health or an endpoint: one bounded line, free of this cluster's secrets. */
    String describe(Throwable error);
}
