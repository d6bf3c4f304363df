package dev.twinkafka.internal.sync.group;

import dev.twinkafka.internal.cluster.admin.TopicInfo;
import dev.twinkafka.internal.topic.Pairings;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Remembers which commits the target already has, so that only a changed one is carried. Without this, a position that
 * someone rewound would be put forward again by the commit that it once came from. It does no I/O.
 */
final class CarriedCommits {

    private record Reader(String group, TopicInfo topic) {

        static Reader of(SourceCommit commit) {
            return new Reader(commit.group(), commit.topic());
        }
    }

    private final Pairings stored;

    private final Map<Reader, Integer> previous = new HashMap<>();

    private final Map<Reader, Integer> seenLive = new HashMap<>();

    CarriedCommits(Pairings stored) {
        this.stored = stored;
    }

    boolean contains(SourceCommit commit) {
        return stored.carried(commit.topic()).contains(commit.fingerprint());
    }

    /** Whether the commit is as it was in the last round. */
    boolean isAtRest(SourceCommit commit) {
        return Objects.equals(previous.get(Reader.of(commit)), commit.fingerprint());
    }

    /** Notes that the group runs on the target, with this as its last commit on the source. */
    void runsOnTarget(SourceCommit commit) {
        seenLive.put(Reader.of(commit), commit.fingerprint());
    }

    boolean ranOnTargetAfter(SourceCommit commit) {
        return Objects.equals(seenLive.get(Reader.of(commit)), commit.fingerprint());
    }

    /**
     * Ends a round for one topic.
     *
     * @param commits each group's, and whether the target has it now
     * @param everyGroup whether none is missing from them, so that all else can be forgotten
     */
    void update(TopicInfo topic, Map<SourceCommit, Boolean> commits, boolean everyGroup) {
        Set<Integer> carried = new HashSet<>(everyGroup ? Set.of() : stored.carried(topic));
        commits.forEach((commit, arrived) -> {
            carried.remove(previous.put(Reader.of(commit), commit.fingerprint()));
            if (arrived || contains(commit)) {
                carried.add(commit.fingerprint());
            }
        });
        stored.carried(topic, Set.copyOf(carried));
    }

    /** Forgets the groups and topics that are gone. */
    void retain(Collection<SourceCommit> commits) {
        Set<Reader> readers = commits.stream().map(Reader::of).collect(Collectors.toSet());
        previous.keySet().retainAll(readers);
        seenLive.keySet().retainAll(readers);
    }
}
