package dev.twinkafka.internal.operations;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.ClusterIdentity;
import dev.twinkafka.internal.cluster.Clusters;
import dev.twinkafka.internal.cluster.settings.ClusterName;
import dev.twinkafka.internal.switchover.Census;
import dev.twinkafka.internal.switchover.MoveEntry;
import dev.twinkafka.internal.switchover.MoveJournal;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.jspecify.annotations.Nullable;

/** Follows the moves closely, which is cheap, and takes a census when one has changed or the last is old. One thread at a time may use it. */
final class NameWatch {

    private static final Duration CENSUS_INTERVAL = Duration.ofSeconds(4);

    /** A census may wait for heartbeats, and the phases would not show meanwhile. */
    private static final Duration WHILE_MOVING = Duration.ofSeconds(10);

    private static final Duration AFTER_REFUSAL = Duration.ofSeconds(30);

    private final Clusters clusters;
    private final BiFunction<Census, Cluster, Map<String, Set<String>>> findTies;
    private List<Object> stamp = List.of();
    private long takenAt;
    private Census census = new Census(List.of());
    private Map<String, Set<String>> ties = Map.of();
    private boolean moving;
    private @Nullable Names refused;
    private long refusedAt;

    NameWatch(Clusters clusters, BiFunction<Census, Cluster, Map<String, Set<String>>> findTies) {
        this.clusters = clusters;
        this.findTies = findTies;
    }

    Names ask(List<ClusterState> states) {
        // After a retirement two settings may lead to the cluster that remains.
        Set<ClusterIdentity> seen = new HashSet<>();
        List<Cluster> answering = states.stream()
                .filter(ClusterState::reachable)
                .map(state -> clusters.get(new ClusterName(state.side())))
                .filter(cluster -> seen.add(ClusterIdentity.ask(cluster)))
                .toList();
        if (answering.stream().anyMatch(cluster -> !cluster.consumerEnabled())) {
            return new Names(
                    List.of(), List.of(), "A cluster's consumer is switched off, so its control topic cannot be read.");
        }
        if (answering.isEmpty()) {
            throw new KafkaException("No cluster answers");
        }
        try {
            return refused != null && System.nanoTime() - refusedAt < AFTER_REFUSAL.toNanos()
                    ? refused
                    : ask(answering, states);
        } catch (AuthorizationException e) {
            refusedAt = System.nanoTime();
            refused = new Names(
                    List.of(), List.of(), "The login may not read the control topics: " + clusters.describe(e));
            return refused;
        }
    }

    private Names ask(List<Cluster> answering, List<ClusterState> states) {
        // A name that has never moved is on the first cluster, even while that is silent.
        boolean firstAnswers = states.get(0).reachable();
        List<MoveEntry> moves = MoveJournal.read(answering);
        List<Object> now = List.of(
                answering,
                moves.stream()
                        .filter(MoveEntry::made)
                        .map(move -> move.id() + move.outcome())
                        .toList());
        if (!now.equals(stamp) || System.nanoTime() - takenAt > (moving ? WHILE_MOVING : CENSUS_INTERVAL).toNanos()) {
            census = Census.take(answering);
            ties = findTies.apply(census, answering.get(0));
            stamp = now;
            takenAt = System.nanoTime();
        }
        List<MoveEntry> settled = moves.stream()
                .map(move -> move.settled(census, Instant.now(), states.stream().allMatch(ClusterState::reachable)))
                .toList();
        moving = settled.stream().anyMatch(move -> move.outcome() == null && !move.made());
        return new Names(
                census.names().stream()
                        .map(name -> new Names.Name(
                                name.name(),
                                Optional.ofNullable(name.active())
                                        .filter(active -> firstAnswers || name.epoch() > 0)
                                        .map(active -> active.clusterName().label())
                                        .orElse(null),
                                name.epoch(),
                                name.instances(),
                                name.uses(),
                                ties.getOrDefault(name.name(), Set.of())))
                        .toList(),
                settled,
                null);
    }
}
