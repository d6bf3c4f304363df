package dev.twinkafka.internal.operations;

import dev.twinkafka.internal.support.Printable;
import java.util.List;

/**
 * Things of one kind that still use a cluster, and what to do about them.
 *
 * @param subjects names, groups, topics or routes
 */
public record Remnant(Kind kind, List<String> subjects, String what, String cure) {

    public enum Kind {
        NAME,
        RUNNING_GROUP,
        IDLE_GROUP,
        WRITE,
        COMMIT,
        UNCOPIED_TOPIC,
        ROUTE,
        DEAD_LETTERS
    }

    /** @param most how many of the subjects to name */
    public String inWords(int most) {
        return what + ": "
                + Printable.list(
                        subjects.stream()
                                .map(subject -> Printable.of(subject, 250))
                                .toList(),
                        ", ",
                        most) + ". " + cure;
    }
}
