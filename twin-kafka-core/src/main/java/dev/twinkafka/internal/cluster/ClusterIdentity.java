package dev.twinkafka.internal.cluster;

import dev.twinkafka.internal.support.Printable;
import java.util.Optional;
import org.apache.kafka.common.KafkaException;

/**
 * Tells a cluster from every other, whatever an application calls it.
 *
 * @param id Kafka's cluster id, or the address where the cluster gives none
 * @param given what {@code kafka.cluster.identity} says; empty if that is not set
 */
public record ClusterIdentity(String id, String given) {

    /** Empty until the cluster has first answered. */
    public static Optional<ClusterIdentity> of(Cluster cluster) {
        return cluster.clusterId()
                .map(id -> new ClusterIdentity(id, cluster.settings().identity().orElse("")));
    }

    /** @throws KafkaException if the cluster has never answered, and does not now */
    public static ClusterIdentity ask(Cluster cluster) {
        return of(cluster).orElseGet(() -> {
            String error = cluster.probe().error();
            return of(cluster)
                    .orElseThrow(() ->
                            new KafkaException("The " + cluster.alias() + " cluster has not told its id: " + error));
        });
    }

    public static ClusterIdentity parse(String text) {
        String[] parts = text.split("\n", 2);
        return new ClusterIdentity(parts[0], parts.length > 1 ? parts[1] : "");
    }

    public String format() {
        return given.isEmpty() ? id : id + "\n" + given;
    }

    /** One application may set an identity that another leaves out. */
    public boolean matches(ClusterIdentity other) {
        return given.isEmpty() || other.given.isEmpty() ? id.equals(other.id) : given.equals(other.given);
    }

    /** For a message. */
    @Override
    public String toString() {
        return Printable.quoted(given.isEmpty() ? id : given);
    }
}
