package dev.twinkafka.internal.operations.move;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.admin.GroupCalls;
import dev.twinkafka.internal.support.BoundedCache;
import dev.twinkafka.internal.support.Printable;
import dev.twinkafka.internal.switchover.Follower;
import dev.twinkafka.internal.switchover.protocol.MoveLogs;
import dev.twinkafka.internal.switchover.protocol.Uses;
import dev.twinkafka.internal.sync.Job;
import dev.twinkafka.switchover.Switchover;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.kafka.clients.admin.MemberDescription;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds the application's groups that have members on the standby too, where they process every record a second time. */
final class SplitGroups implements Job {

    private static final Logger LOG = LoggerFactory.getLogger(Switchover.class);

    private static final Duration INTERVAL = Duration.ofSeconds(4);

    private final Follower follower;

    /** A cluster that was dead keeps the members that have moved until their sessions end. */
    private final BoundedCache<String, Boolean> takingPart = new BoundedCache<>(20_000);

    private Set<String> seenBefore = Set.of();

    private volatile List<String> warnings = List.of();

    SplitGroups(Follower follower) {
        this.follower = follower;
    }

    /** One for each such group. */
    List<String> warnings() {
        return warnings;
    }

    @Override
    public Duration run() {
        MoveLogs.Active active = follower.active();
        if (active == null) {
            return SOON;
        }
        Map<String, Uses.Group> groups =
                follower.logs().uses(active.onStandby(), System.nanoTime()).groups();
        groups.values().forEach(group -> group.members().forEach(member -> takingPart.put(member, true)));
        Cluster standby = follower.settings().cluster(!active.onStandby());
        if (standby.isGone()) {
            seenBefore = Set.of();
            warnings = List.of();
            return INTERVAL;
        }
        // A standby that does not answer is reported as such.
        Map<String, Collection<MemberDescription>> members = new TreeMap<>(
                standby.readingAdmin().groups().members(groups.keySet()).found());
        Set<String> seen = new HashSet<>();
        List<String> found = new ArrayList<>();
        members.forEach((group, all) -> {
            List<MemberDescription> strangers = all.stream()
                    .filter(member -> takingPart.getIfPresent(member.consumerId()) == null)
                    .toList();
            // Only at the second look, since at the first this instance may be the one that has yet to hear of a move.
            if (!strangers.isEmpty() && seen.add(group) && seenBefore.contains(group)) {
                found.add("The group " + Printable.quoted(group) + " also has members on the " + standby.alias()
                        + " cluster, which is not active, so records are processed twice: "
                        + GroupCalls.inWords(strangers)
                        + ". Stop them, or give them the switchover's name.");
            }
        });
        seenBefore = active.equals(follower.active()) ? seen : Set.of();
        found.stream()
                .filter(warning -> !warnings.contains(warning))
                .forEach(warning ->
                        LOG.error("Switchover '{}': {}", follower.settings().name(), warning));
        warnings = found;
        return INTERVAL;
    }
}
