package dev.twinkafka.internal.cluster;

import java.util.Optional;

/** A route's source and target. Any thread may use it. */
public record ClusterPair(PinnedCluster source, PinnedCluster target) {

    /** Whether both have answered, each with an identity of its own. */
    public boolean distinct() {
        Optional<String> ofSource = source.identity();
        Optional<String> ofTarget = target.identity();
        return ofSource.isPresent() && ofTarget.isPresent() && !ofSource.equals(ofTarget);
    }

    /** Whether records may cross: both clusters are known, and their addresses still lead to them. */
    public boolean identified() {
        return distinct() && source.replacement() == null && target.replacement() == null;
    }
}
