package dev.twinkafka.internal.autoconfigure.properties;

import dev.twinkafka.internal.config.InvalidSettingException;
import dev.twinkafka.internal.environment.SettingReader;
import dev.twinkafka.internal.route.RegexList;
import dev.twinkafka.internal.route.TopicNames;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import org.jspecify.annotations.Nullable;
import org.springframework.util.unit.DataSize;

/** Checks the values under one prefix. Each error names the whole key, the value and the fix. */
public record KeyChecks(String prefix) {

    public InvalidSettingException wrong(String key, @Nullable Object value, String reason, String fix) {
        return InvalidSettingException.of(prefix + "." + key, value, reason, fix);
    }

    /** Null for a blank value, so that an override can unset a key. */
    public @Nullable String text(String key, @Nullable String value) {
        return value == null || value.isBlank()
                ? null
                : SettingReader.requireResolved(prefix + "." + key, value.strip());
    }

    /** Each value may be a comma list. */
    public List<Pattern> regexes(String key, List<String> values) {
        return values.stream()
                .map(value -> text(key, value))
                .filter(Objects::nonNull)
                .flatMap(value -> RegexList.split(value).stream())
                .distinct()
                .map(regex -> regex(key, regex))
                .toList();
    }

    private Pattern regex(String key, String regex) {
        try {
            return Pattern.compile(regex);
        } catch (PatternSyntaxException e) {
            throw wrong(
                    key,
                    regex,
                    "it is not a regular expression (" + e.getDescription() + " at position "
                            + (Math.max(0, e.getIndex()) + 1) + ")",
                    "Write a Java regex for the whole name, such as orders\\..* or .* for all.");
        }
    }

    public String topic(String key, String value) {
        String name = text(key, value);
        if (name == null || !TopicNames.isLegal(name)) {
            throw wrong(
                    key,
                    value,
                    TopicNames.RULE,
                    key.equals("topics") ? "Correct the name, or use topic-pattern for a regex." : "Correct the name.");
        }
        return name;
    }

    public void atLeast(String key, @Nullable Number value, int least) {
        if (value != null && value.longValue() < least) {
            throw wrong(key, value, "it is too small", "Set it to " + least + " or more.");
        }
    }

    public Duration atLeast(String key, Duration value, int leastMillis) {
        if (value.compareTo(Duration.ofMillis(leastMillis)) < 0 || value.compareTo(Duration.ofDays(365)) > 0) {
            throw wrong(
                    key,
                    value.toMillis() + "ms",
                    "it is out of range",
                    "Set it to between " + leastMillis + "ms and 365d.");
        }
        return value;
    }

    public long bytesAtLeast(String key, DataSize value, String least) {
        if (value.compareTo(DataSize.parse(least)) < 0) {
            throw wrong(key, value, "it is too small", "Set it to " + least + " or more. A bare number is bytes.");
        }
        return value.toBytes();
    }

    public String oneOf(String key, String value, String... allowed) {
        String word = value.strip().toLowerCase(Locale.ROOT);
        if (!List.of(allowed).contains(word)) {
            throw wrong(key, value, "it is none of " + String.join(", ", allowed), "Set it to one of these.");
        }
        return word;
    }
}
