package dev.twinkafka.internal.operations.move;

import dev.twinkafka.internal.problem.Problem;
import dev.twinkafka.internal.problem.Subject;
import dev.twinkafka.internal.support.Printable;
import dev.twinkafka.internal.switchover.protocol.Uses;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * What the names of a move share with those that stay, and whether the two can be on different clusters. It does no I/O.
 *
 * @param staying what each name that is not on the target uses, without those that move
 * @param outsiders the topics that a client without a name was seen to write on the source
 */
record Sharing(Set<String> moving, Uses uses, Map<String, Uses> staying, Set<String> outsiders) {

    /** The topics that two names write, or a name and an outsider. Only of those does it matter whether they are compacted. */
    Set<String> sharedTopics() {
        Set<String> seen = new HashSet<>(uses.written());
        Set<String> shared = new TreeSet<>(outsiders);
        staying.values()
                .forEach(other -> other.written().stream()
                        .filter(topic -> !seen.add(topic))
                        .forEach(shared::add));
        return shared;
    }

    /** The moving groups that another name has too. */
    Set<String> sharedGroups() {
        return uses.groups().keySet().stream()
                .filter(group ->
                        !namesWith(other -> other.groups().containsKey(group)).isEmpty())
                .collect(Collectors.toCollection(TreeSet::new));
    }

    List<Problem> obstacles(Set<String> compacted) {
        String together =
                "Move them as one: switchover --name " + String.join(" --name ", inseparable(compacted)) + ".";
        List<Problem> found = new ArrayList<>();
        sharedGroups()
                .forEach(group -> found.add(Problem.ofGroup(
                        group,
                        "is also in " + namesWith(other -> other.groups().containsKey(group))
                                + ", and would run on both clusters.",
                        together)));
        for (String topic : uses.written().stream().filter(compacted::contains).toList()) {
            String harm = ", so each cluster could end with another last value for a key.";
            if (!writersOf(topic).isEmpty()) {
                found.add(Problem.unsafe(
                        new Subject.OfTopic(topic),
                        topic + " is compacted and also written by " + writersOf(topic) + harm,
                        together));
            } else if (outsiders.contains(topic)) {
                found.add(Problem.unsafe(
                        new Subject.OfTopic(topic),
                        topic + " is compacted and also written by a client without a switchover name" + harm,
                        "Stop that client, move, and then start it with the new address."));
            }
        }
        return found;
    }

    List<String> warnings(Set<String> compacted) {
        List<String> split = uses.written().stream()
                .filter(topic -> !compacted.contains(topic)
                        && (outsiders.contains(topic) || !writersOf(topic).isEmpty()))
                .map(topic -> topic + " ("
                        + (writersOf(topic).isEmpty() ? "a client without a switchover name" : writersOf(topic)) + ")")
                .toList();
        return split.isEmpty()
                ? List.of()
                : List.of(
                        "Other writers stay behind in " + Printable.list(split, ", ", 100)
                                + ". Each writer's records keep their order, but order between two writers of one key is not kept across clusters.");
    }

    private String writersOf(String topic) {
        return namesWith(other -> other.written().contains(topic));
    }

    private String namesWith(Predicate<Uses> wanted) {
        return staying.entrySet().stream()
                .filter(other -> wanted.test(other.getValue()))
                .map(Map.Entry::getKey)
                .sorted()
                .collect(Collectors.joining(", "));
    }

    /** With all that those must move with in turn. */
    Set<String> inseparable(Set<String> compacted) {
        Set<String> names = new TreeSet<>(moving);
        Deque<Uses> added = new ArrayDeque<>(List.of(uses));
        while (!added.isEmpty()) {
            Uses one = added.remove();
            staying.forEach((name, other) -> {
                boolean tied = !Collections.disjoint(
                                one.groups().keySet(), other.groups().keySet())
                        || one.written().stream().filter(compacted::contains).anyMatch(other.written()::contains);
                if (tied && names.add(name)) {
                    added.add(other);
                }
            });
        }
        return names;
    }
}
