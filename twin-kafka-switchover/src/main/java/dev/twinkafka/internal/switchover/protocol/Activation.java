package dev.twinkafka.internal.switchover.protocol;

import dev.twinkafka.internal.cluster.ClusterIdentity;
import dev.twinkafka.internal.control.ControlRecord;
import dev.twinkafka.internal.provenance.TopicLocation;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Which cluster became active, as one cluster's control topic says it.
 *
 * @param epoch 0 for the cluster on which the applications first ran
 * @param here whether it is the cluster that holds this record
 * @param time its writer's, which only settles between two forced moves that did not know of each other
 * @param move the planned move whose places of groups stand; empty for none
 * @param cluster the active one; null where an earlier release wrote the record
 */
public record Activation(
        long epoch,
        boolean here,
        boolean forced,
        long time,
        String move,
        @Nullable ClusterIdentity cluster) {

    public static final String KIND = "active";

    /** It has no time, so that instances which start together write the same record, and any two that differ have an order. */
    static Activation first(ClusterIdentity cluster) {
        return new Activation(0, true, false, TopicLocation.hash(cluster.id()) >>> 1, "", cluster);
    }

    public static Optional<Activation> of(ControlRecord record) {
        return record.read((key, value) -> new Activation(
                Long.parseLong(key.get(1)),
                value.get(0).equals("here"),
                value.get(1).equals("forced"),
                Long.parseLong(value.get(2)),
                value.size() > 4 ? value.get(4) : "",
                clusterIn(value, 5)));
    }

    static @Nullable ClusterIdentity clusterIn(List<String> fields, int index) {
        return fields.size() <= index || fields.get(index).isEmpty() ? null : ClusterIdentity.parse(fields.get(index));
    }

    static String format(@Nullable ClusterIdentity cluster) {
        return cluster == null ? "" : cluster.format();
    }

    public ControlRecord toRecord(String name) {
        return ControlRecord.of(
                KIND,
                List.of(name, epoch, time),
                List.of(here ? "here" : "other", forced ? "forced" : "planned", time, "", move, format(cluster)));
    }

    /** The same, for some cluster's control topic. */
    Activation with(boolean isHere, @Nullable ClusterIdentity named) {
        return new Activation(epoch, isHere, forced, time, move, named);
    }

    boolean isAfter(@Nullable Activation other) {
        return other == null || epoch > other.epoch || (epoch == other.epoch && time > other.time);
    }

    /** Whether it is later, or the same with the cluster that the other leaves unnamed. */
    boolean replaces(@Nullable Activation other) {
        return other == null || isAfter(other) || (!other.isAfter(this) && cluster != null && other.cluster == null);
    }
}
