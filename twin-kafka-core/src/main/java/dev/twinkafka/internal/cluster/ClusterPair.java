package dev.twinkafka.internal.cluster;

import java.util.List;

/**
 * A route's source and target. Any thread may use it.
 *
 * @param others the further clusters that the application's routes use
 */
public record ClusterPair(PinnedCluster source, PinnedCluster target, List<? extends Cluster> others) {

    /** Whether both have answered, each with an identity of its own. */
    public boolean distinct() {
        return source.identity().isPresent()
                && target.identity().isPresent()
                && lookalikes().isEmpty();
    }

    /** Two clusters that provenance cannot tell apart, one of which is this route's; empty if there are none. */
    public List<Cluster> lookalikes() {
        if (sameIdentity(source, target)) {
            return List.of(source, target);
        }
        for (Cluster other : others) {
            for (Cluster own : List.of(source, target)) {
                if (sameIdentity(own, other) && !knownToBeOne(own, other)) {
                    return List.of(own, other);
                }
            }
        }
        return List.of();
    }

    private static boolean sameIdentity(Cluster one, Cluster other) {
        return one.identity().isPresent() && one.identity().equals(other.identity());
    }

    /** One cluster may have two names, for two logins. */
    private static boolean knownToBeOne(Cluster one, Cluster other) {
        return one.clusterId().equals(other.clusterId())
                && (one.bootstrapServers().equals(other.bootstrapServers())
                        || (one.settings().identity().isPresent()
                                && other.settings().identity().isPresent()));
    }

    /** Whether records may cross: both clusters are known, and their addresses still lead to them. */
    public boolean identified() {
        return distinct() && source.replacement() == null && target.replacement() == null;
    }
}
