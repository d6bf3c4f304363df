package dev.twinkafka.internal.cluster;

import dev.twinkafka.internal.cluster.admin.AdminCalls;
import dev.twinkafka.internal.cluster.client.Reachability;
import dev.twinkafka.internal.cluster.settings.ClientRole;
import dev.twinkafka.internal.cluster.settings.ClusterName;
import dev.twinkafka.internal.cluster.settings.ClusterSettings;
import dev.twinkafka.internal.cluster.settings.HeaderNames;
import dev.twinkafka.internal.config.Secrets;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.producer.Producer;

/** One of the application's clusters, as the rest of the library sees it. Safe for use by many threads. */
public interface Cluster {

    ClusterSettings settings();

    default ClusterName clusterName() {
        return settings().clusterName();
    }

    /** The name in {@code {source}} and in messages. */
    default String alias() {
        return settings().alias();
    }

    default HeaderNames headerNames() {
        return settings().headerNames();
    }

    default boolean producerEnabled() {
        return settings().client(ClientRole.PRODUCER).enabled();
    }

    default boolean consumerEnabled() {
        return settings().client(ClientRole.CONSUMER).enabled();
    }

    /** The addresses that clients start from, separated by commas. */
    String bootstrapServers();

    /**
     * Kafka's cluster id, or the address where the cluster gives none. Never blocks: it is empty until the cluster has
     * first answered.
     */
    Optional<String> clusterId();

    /** What {@code kafka.cluster.identity} says, else the {@link #clusterId}. */
    Optional<String> identity();

    /** Asks the cluster whether it answers, and waits for as long as the health timeout. It needs no ACL. */
    Reachability probe();

    /** Present while the cluster is known to be retired. It then gives out no client. Never blocks. */
    Optional<Retirement> retirement();

    /** Whether this is a secondary that no setting mentions, while the primary holds some retirement. */
    boolean isDropped();

    /** Whether it is retired or dropped, so that nothing is to connect to it, wait for it or speak of it. */
    default boolean isGone() {
        return retirement().isPresent() || isDropped();
    }

    /** Empty unless it is retired or dropped. */
    default Optional<String> whyGone() {
        return isDropped()
                ? Optional.of(
                        "A cluster was retired, and no setting mentions the secondary any more. To use another, set "
                                + clusterName().key("kafka.bootstrap-servers"))
                : retirement().map(known -> known.reason(clusterName()));
    }

    /** @throws RetiredClusterException if it is retired or dropped */
    default void requireInService() {
        if (isGone()) {
            throw new RetiredClusterException(whyGone().orElse("The " + clusterName() + " cluster was retired"));
        }
    }

    /** False where topics are provisioned by other means than Kafka's admin client. */
    boolean createsTopics();

    /** The producer settings that the user and the vendor's limits give. They hold secrets. */
    Map<String, Object> producerSettings();

    /** The consumer settings that the user and the vendor's limits give. They hold secrets. */
    Map<String, Object> consumerSettings();

    /**
     * Builds a producer of raw bytes that the caller owns: it is shared with nobody, closing it really closes it, and it
     * is transactional only if the overrides name a transactional id.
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

    /** Whether the application's post-processors stand between those clients and their caller. */
    boolean wrapsClients();

    /** The shared admin client with the credentials that read this cluster. */
    AdminCalls readingAdmin();

    /** The shared admin client with the credentials that write this cluster. */
    AdminCalls writingAdmin();

    /** The one object of a type that all users of this cluster share. It is made when it is first asked for. */
    <T> T shared(Class<T> type, Function<Cluster, T> maker);

    /** Describes an error for a log, health or an endpoint: one bounded line, free of this cluster's secrets. */
    default String describe(Throwable error) {
        return describe(error, this);
    }

    /** The same for an error that may be of either of two clusters. */
    default String describe(Throwable error, Cluster other) {
        return Secrets.in(List.of(
                        producerSettings(), consumerSettings(), other.producerSettings(), other.consumerSettings()))
                .describe(error);
    }
}
