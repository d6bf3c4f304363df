package dev.twinkafka.internal.operations.move;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.support.Printable;
import dev.twinkafka.internal.switchover.Follower;
import dev.twinkafka.internal.switchover.protocol.Activation;
import dev.twinkafka.internal.switchover.protocol.MoveLogs;
import dev.twinkafka.internal.sync.Job;
import dev.twinkafka.switchover.Switchover;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds topics that are still written on the cluster that the applications have left, by the copies that routes make of them. */
public final class LateWriters implements Job {

    private static final Logger LOG = LoggerFactory.getLogger(Switchover.class);

    private final Follower follower;
    private MoveLogs.@Nullable Active seen;
    private Set<String> routeGroups = Set.of();
    private volatile List<String> warnings = List.of();

    LateWriters(Follower follower) {
        this.follower = follower;
    }

    List<String> warnings() {
        return warnings;
    }

    @Override
    public Duration run() {
        MoveLogs.Active active = follower.active();
        Activation last = active == null ? null : active.activation();
        if (!Objects.equals(active, seen)) {
            seen = active;
            routeGroups = Set.of();
            warnings = List.of();
        }
        if (active == null || last == null || last.copies().isEmpty()) {
            return SOON;
        }
        Cluster old = follower.settings().cluster(!active.onStandby());
        try {
            if (routeGroups.isEmpty()) {
                routeGroups = RouteGroups.find(old, follower.settings().cluster(active.onStandby()))
                        .offsets()
                        .keySet();
            }
            List<String> topics = RouteGroups.lastCopies(
                            old.readingAdmin()
                                    .groups()
                                    .committed(routeGroups)
                                    .found()
                                    .values(),
                            last.copies().keySet())
                    .entrySet()
                    .stream()
                    .filter(topic -> topic.getValue() > last.copies().getOrDefault(topic.getKey(), Long.MAX_VALUE))
                    .map(Map.Entry::getKey)
                    .toList();
            List<String> found = topics.isEmpty()
                    ? List.of()
                    : List.of("Since the move, something has written " + Printable.list(topics, ", ", 10)
                            + " on the old cluster, " + old.alias()
                            + ". Its records still cross, but not in order with the others. Move that writer too.");
            if (!found.isEmpty() && !found.equals(warnings)) {
                LOG.warn("Switchover '{}': {}", follower.settings().name(), found.get(0));
                warnings = found;
            }
        } catch (KafkaException e) {
            LOG.debug("The old cluster did not say what its routes have copied: {}", old.describe(e));
        }
        return Duration.ofSeconds(routeGroups.isEmpty() ? 30 : 3);
    }
}
