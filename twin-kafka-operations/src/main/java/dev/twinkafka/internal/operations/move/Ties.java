package dev.twinkafka.internal.operations.move;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.switchover.Census;
import dev.twinkafka.internal.switchover.protocol.Uses;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Finds the names that can only move together. */
public final class Ties {

    private Ties() {}

    /**
     * For each name, the others on its cluster that must move with it. A topic whose settings are not told ties none
     * here, and the move's check then refuses.
     *
     * @param asked a cluster that answers, for a name whose own does not
     */
    public static Map<String, Set<String>> of(Census census, Cluster asked) {
        Map<String, Set<String>> ties = new HashMap<>();
        census.names().stream()
                .collect(Collectors.groupingBy(name -> Optional.ofNullable(name.active())))
                .forEach((cluster, names) -> {
                    Map<String, Uses> all =
                            names.stream().collect(Collectors.toMap(Census.Name::name, Census.Name::uses));
                    Set<String> compacted = new HashSet<>();
                    cluster.orElse(asked)
                            .readingAdmin()
                            .settings(new Sharing(Set.of(), Uses.NOTHING, all, Set.of()).sharedTopics())
                            .found()
                            .forEach((topic, settings) -> {
                                if (settings.compacted()) {
                                    compacted.add(topic);
                                }
                            });
                    all.forEach((name, uses) -> {
                        Set<String> tied = new Sharing(Set.of(name), uses, all, Set.of()).inseparable(compacted);
                        tied.remove(name);
                        ties.put(name, tied);
                    });
                });
        return ties;
    }
}
