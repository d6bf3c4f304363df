package dev.twinkafka.internal.route;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The topics that a route reads: a list of names, or a pattern.
 *
 * @param deadLetterTopics those of every route on this cluster, which no pattern matches
 * @param patternEntries the regexes that make up the pattern, each with captures of its own
 */
public record TopicSelection(
        List<String> names,
        @Nullable Pattern pattern,
        @Nullable Pattern exclusion,
        Set<String> deadLetterTopics,
        List<Pattern> patternEntries) {

    public boolean isPattern() {
        return pattern != null;
    }

    public boolean includes(String topic) {
        return pattern == null ? names.contains(topic) : matchesPattern(topic) && !excludes(topic);
    }

    /** Whether the pattern fits the name, before any exclusion. */
    public boolean matchesPattern(String topic) {
        return pattern != null && pattern.matcher(topic).matches();
    }

    /** The variables that a template gets whichever entry matches. */
    public Set<String> captureNames() {
        return patternEntries.stream()
                .map(entry -> new RegexMatcher(entry).captureNames())
                .reduce((one, other) -> one.stream().filter(other::contains).collect(Collectors.toSet()))
                .orElse(Set.of());
    }

    Map<String, String> captures(String topic) {
        Map<String, String> captures = new HashMap<>(patternEntries.stream()
                .map(entry -> new RegexMatcher(entry).match(topic))
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(Map.of()));
        captures.keySet().retainAll(captureNames());
        return captures;
    }

    private boolean excludes(String topic) {
        return TopicNames.isInternal(topic)
                || deadLetterTopics.contains(topic)
                || (exclusion != null && exclusion.matcher(topic).matches());
    }

    @Override
    public String toString() {
        return pattern == null
                ? String.join(", ", names)
                : patternEntries.stream().map(entry -> "/" + entry + "/").collect(Collectors.joining(", "));
    }
}
