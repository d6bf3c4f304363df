package dev.twinkafka.internal.cluster;

import dev.twinkafka.cluster.Side;

/** An application's two clusters. */
public record Clusters(Cluster primary, Cluster secondary) {

    public Cluster get(Side side) {
        return side == Side.PRIMARY ? primary : secondary;
    }
}
