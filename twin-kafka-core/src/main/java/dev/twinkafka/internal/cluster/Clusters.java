package dev.twinkafka.internal.cluster;

import dev.twinkafka.internal.cluster.settings.ClusterName;
import dev.twinkafka.internal.config.Secrets;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** An application's clusters: the primary, the secondary, and then the named ones. */
public record Clusters(List<? extends Cluster> all) {

    public Optional<Cluster> find(String label) {
        return all.stream()
                .filter(cluster -> cluster.clusterName().label().equalsIgnoreCase(label))
                .findFirst()
                .map(Cluster.class::cast);
    }

    public Cluster get(ClusterName name) {
        return find(name.label()).orElseThrow();
    }

    public Cluster primary() {
        return get(ClusterName.PRIMARY);
    }

    public Cluster secondary() {
        return get(ClusterName.SECONDARY);
    }

    /** Describes an error that may be of any of them, free of the secrets of all. */
    public String describe(Throwable error) {
        return Secrets.in(all.stream()
                        .flatMap(cluster -> Stream.of(cluster.producerSettings(), cluster.consumerSettings()))
                        .toList())
                .describe(error);
    }
}
