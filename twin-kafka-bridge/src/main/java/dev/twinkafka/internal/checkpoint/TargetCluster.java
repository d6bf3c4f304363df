package dev.twinkafka.internal.checkpoint;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.ClusterPair;
import dev.twinkafka.internal.provenance.TopicLocation;
import dev.twinkafka.internal.route.Route;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * The cluster that a route's position is for, as the two hashes that an offset note stores.
 *
 * @param identity of the configured identity, which tells apart two clusters with one id; 0 where none is set
 */
public record TargetCluster(long id, long identity) {

    /** Null until the cluster has answered. */
    public static @Nullable TargetCluster of(Cluster cluster) {
        return cluster.clusterId()
                .map(id -> new TargetCluster(
                        TopicLocation.hash(id),
                        cluster.settings().identity().map(TopicLocation::hash).orElse(0L)))
                .orElse(null);
    }

    /** Null until both have answered, and where the target is the source itself. */
    public static @Nullable TargetCluster of(ClusterPair clusters) {
        return clusters.distinct() ? of(clusters.target()) : null;
    }

    /** Whether an offset with this note may be read on from, for a target that may not be known yet. */
    public static boolean mayAdopt(@Nullable TargetCluster own, OffsetNote note) {
        TargetCluster stored = note.target();
        return stored == null
                || (own != null
                        && own.id == stored.id
                        && (own.identity == stored.identity || own.identity == 0 || stored.identity == 0));
    }

    /** Whether none of a group's offsets in these topics was committed for another target. */
    public static boolean mayAdopt(
            @Nullable TargetCluster own, Map<TopicPartition, OffsetAndMetadata> offsets, Set<String> topics) {
        return offsets.entrySet().stream()
                .filter(offset -> topics.contains(offset.getKey().topic()))
                .allMatch(offset ->
                        mayAdopt(own, OffsetNote.parse(offset.getValue().metadata())));
    }

    /** What to tell someone whose route may not adopt its group's offsets. */
    public static String conflict(Route route, Cluster target) {
        String group = route.source().group();
        return "The group " + group + " holds the position of a copy to another cluster than the " + target.alias()
                + " cluster ("
                + target.bootstrapServers() + "). To copy to both, set " + route.key("group")
                + " to a new name. To adopt the position and copy only what follows it, stop the other copy and run on the source: "
                + "kafka-consumer-groups.sh --group " + group + " --all-topics --reset-offsets --to-current --execute";
    }
}
