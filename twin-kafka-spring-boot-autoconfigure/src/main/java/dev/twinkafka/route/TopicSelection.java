package dev.twinkafka.route;

import static java.util.Objects.requireNonNullElse;

import dev.twinkafka.Internal;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The topics that a route reads: a list of names, or a pattern.
 *
 * @param deadLetterTopics those of every route on this cluster, which no pattern matches
 */
@Internal
public record TopicSelection(
        List<String> names,
        @Nullable Pattern pattern,
        @Nullable Pattern exclusion,
        Set<String> deadLetterTopics) {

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

    /** The variables that the pattern's groups give a template. */
    public Set<String> captureNames() {
        return pattern == null ? Set.of() : new RegexMatcher(pattern).captureNames();
    }

    Map<String, String> captures(String topic) {
        return pattern == null ? Map.of() : requireNonNullElse(new RegexMatcher(pattern).match(topic), Map.of());
    }

    private boolean excludes(String topic) {
        return TopicNames.isInternal(topic)
                || deadLetterTopics.contains(topic)
                || (exclusion != null && exclusion.matcher(topic).matches());
    }

    @Override
    public String toString() {
        return pattern == null ? String.join(", ", names) : "/" + pattern + "/";
    }
}
