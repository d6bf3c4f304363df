package dev.twinkafka.internal.route;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The topics that a route reads: a list of names, or a pattern.
 *
 * @param deadLetterTopics those of every route on this cluster, which no pattern matches
 * @param patternEntries the regexes that make up the pattern, each with captures of its own
 * @param doubtful the names that the pattern takes only if one of its entries asks for them
 */
public record TopicSelection(
        List<String> names,
        @Nullable Pattern pattern,
        @Nullable Pattern exclusion,
        Set<String> deadLetterTopics,
        List<Pattern> patternEntries,
        @Nullable Pattern doubtful) {

    public static TopicSelection of(List<String> names) {
        return new TopicSelection(names, null, null, Set.of(), List.of(), null);
    }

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

    /** Whether the topic is left out only because nobody has asked for it. */
    public boolean leavesUnasked(String topic) {
        return isDoubtful(topic) && !isAsked(topic) && !isExcluded(topic);
    }

    private boolean excludes(String topic) {
        return (isDoubtful(topic) ? !isAsked(topic) : TopicNames.isInternal(topic)) || isExcluded(topic);
    }

    private boolean isExcluded(String topic) {
        return deadLetterTopics.contains(topic)
                || (exclusion != null && exclusion.matcher(topic).matches());
    }

    private boolean isDoubtful(String topic) {
        return doubtful != null && doubtful.matcher(topic).matches();
    }

    /** An entry asks for a name if it spells out the word that makes it doubtful. */
    private boolean isAsked(String topic) {
        return patternEntries.stream()
                .filter(entry -> entry.matcher(topic).matches())
                .anyMatch(entry -> Stream.of("internal", "_schemas", "_confluent")
                        .anyMatch(
                                word -> topic.contains(word) && entry.pattern().contains(word)));
    }

    @Override
    public String toString() {
        return pattern == null
                ? String.join(", ", names)
                : patternEntries.stream().map(entry -> "/" + entry + "/").collect(Collectors.joining(", "));
    }
}
