package dev.twinkafka.internal.route;

import static java.util.Objects.requireNonNullElse;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A regular expression whose numbered and named groups are captures. */
final class RegexMatcher implements ValueMatcher {

    private static final Pattern GROUP_NAME = Pattern.compile("(?<!\\\\)\\(\\?<([a-zA-Z][a-zA-Z0-9]*)>");

    private final Pattern pattern;

    private final List<String> names;

    RegexMatcher(Pattern pattern) {
        this.pattern = pattern;
        this.names = GROUP_NAME
                .matcher(pattern.pattern())
                .results()
                .map(group -> group.group(1))
                .toList();
    }

    static RegexMatcher parse(String regex) {
        try {
            return new RegexMatcher(Pattern.compile(regex));
        } catch (PatternSyntaxException e) {
            throw new SyntaxException("the regex is invalid (" + e.getDescription() + ")", Math.max(0, e.getIndex()));
        }
    }

    @Override
    public Set<String> captureNames() {
        Set<String> all = new HashSet<>(names);
        IntStream.rangeClosed(1, pattern.matcher("").groupCount()).forEach(group -> all.add(Integer.toString(group)));
        return all;
    }

    @Override
    public @Nullable Map<String, String> match(String value) {
        Matcher matcher = pattern.matcher(new Metered(value));
        try {
            if (!matcher.matches()) {
                return null;
            }
        } catch (StackOverflowError e) {
            throw tooCostly();
        }
        Map<String, String> captures = new HashMap<>();
        for (int group = 1; group <= matcher.groupCount(); group++) {
            captures.put(Integer.toString(group), requireNonNullElse(matcher.group(group), ""));
        }
        names.forEach(name -> captures.put(name, requireNonNullElse(matcher.group(name), "")));
        return captures;
    }

    private RecordFault tooCostly() {
        return RecordFault.permanent("The regex '" + pattern + "' takes too many steps on this record");
    }

    /** Counts reads, so that a value which makes the regex backtrack without end is a fault and not a hang. */
    private final class Metered implements CharSequence {

        private final String value;

        private long readsLeft;

        Metered(String value) {
            this.value = value;
            this.readsLeft = 1_000_000L + 50L * value.length();
        }

        @Override
        public char charAt(int index) {
            if (--readsLeft < 0) {
                throw tooCostly();
            }
            return value.charAt(index);
        }

        @Override
        public int length() {
            return value.length();
        }

        @Override
        public CharSequence subSequence(int start, int end) {
            return value.substring(start, end);
        }

        @Override
        public String toString() {
            return value;
        }
    }
}
