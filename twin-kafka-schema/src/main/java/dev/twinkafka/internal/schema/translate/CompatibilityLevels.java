package dev.twinkafka.internal.schema.translate;

import dev.twinkafka.internal.schema.rest.RestRegistryClient;
import dev.twinkafka.internal.schema.wire.Part;
import dev.twinkafka.internal.schema.wire.Subjects;
import dev.twinkafka.internal.support.Printable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Compares the compatibility levels of a route's subjects in the two registries. */
public record CompatibilityLevels(RestRegistryClient source, RestRegistryClient target) {

    /** Whether one level refuses every schema that the other does. */
    static boolean covers(String level, String other) {
        String direction = level.replace("_TRANSITIVE", "");
        return other.equals("NONE")
                || ((direction.equals("FULL") || other.startsWith(direction))
                        && (level.endsWith("_TRANSITIVE") || !other.endsWith("_TRANSITIVE")));
    }

    /** The source subject's own level, unless somebody has given the target's subject one. */
    Optional<String> toCarry(String sourceSubject, String targetSubject) {
        return source.ownLevel(sourceSubject)
                .filter(level -> target.ownLevel(targetSubject).isEmpty());
    }

    /**
     * Names each subject under which the target would take a schema that the source refuses.
     *
     * @param topics each source topic's target
     */
    public List<String> weakerOnTarget(Map<String, String> topics, Part part, SubjectStrategy strategy) {
        Set<String> onSource = subjectsOf(source);
        Set<String> onTarget = subjectsOf(target);
        Map<String, String> pairs = new TreeMap<>();
        // A subject that is named after its record does not tell its topics.
        if (strategy == SubjectStrategy.RECORD) {
            onSource.stream().filter(onTarget::contains).forEach(subject -> pairs.put(subject, subject));
        }
        topics.forEach((from, to) -> {
            if (strategy == SubjectStrategy.TOPIC && onSource.contains(part.subjectOf(from))) {
                pairs.put(part.subjectOf(from), part.subjectOf(to));
            } else if (strategy == SubjectStrategy.TOPIC_RECORD) {
                onSource.stream()
                        .filter(subject -> subject.startsWith(from + "-")
                                && onTarget.contains(to + subject.substring(from.length())))
                        .forEach(subject -> pairs.put(subject, to + subject.substring(from.length())));
            }
        });
        List<String> weaker = new ArrayList<>();
        pairs.forEach((from, to) -> {
            String wanted = source.level(from);
            String found = target.level(to);
            if (!covers(found, wanted)) {
                weaker.add("subject " + Printable.quoted(to) + " has the compatibility level "
                        + Printable.quoted(found) + " in " + target
                        + ", and so takes schemas that the source refuses. Set it to " + Printable.quoted(wanted)
                        + " there.");
            }
        });
        return weaker;
    }

    private static Set<String> subjectsOf(RestRegistryClient registry) {
        return registry.subjects().stream().map(Subjects::withoutContext).collect(Collectors.toSet());
    }
}
