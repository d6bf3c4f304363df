package dev.twinkafka.cluster;

import dev.twinkafka.Internal;

/** An application's two clusters. */
@Internal
public record Clusters(Cluster primary, Cluster secondary) {

    public Cluster get(Side side) {
        return side == Side.PRIMARY ? primary : secondary;
    }
}
