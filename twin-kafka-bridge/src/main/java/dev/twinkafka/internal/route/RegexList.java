package dev.twinkafka.internal.route;

import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Several regexes in one setting. */
public final class RegexList {

    /** Quoted text, an escape, the start of a class with any literal {@code ]} after it, a group's name, or a character. */
    private static final Pattern TOKEN = Pattern.compile(
            "\\\\Q.*?(?:\\\\E|\\z)|\\\\[1-9]\\d{0,8}|\\\\k<|\\\\c?.|\\[\\^?]?|\\(\\?<(?=[a-zA-Z])|.", Pattern.DOTALL);

    private RegexList() {}

    /** Splits at each comma that is not escaped and not in brackets of any kind. Blank entries are dropped. */
    public static List<String> split(String text) {
        List<String> entries = new ArrayList<>();
        int start = 0;
        int depth = 0;
        for (Token token : tokens(text)) {
            if (token.isSyntax("(", "(?<", "{")) {
                depth++;
            } else if (token.isSyntax(")", "}")) {
                depth = Math.max(0, depth - 1);
            } else if (token.isSyntax(",") && depth == 0) {
                entries.add(text.substring(start, token.start()));
                start = token.start() + 1;
            }
        }
        entries.add(text.substring(start));
        return entries.stream()
                .map(String::strip)
                .filter(entry -> !entry.isEmpty())
                .toList();
    }

    /** Matches what any entry matches; null for none. With several, take captures from the entries and not from this. */
    public static @Nullable Pattern anyOf(List<Pattern> entries) {
        if (entries.size() <= 1) {
            return entries.isEmpty() ? null : entries.get(0);
        }
        StringJoiner all = new StringJoiner("|");
        int groupsBefore = 0;
        for (Pattern entry : entries) {
            String closing = closing(entry.pattern());
            int groups = entry.matcher("").groupCount();
            all.add("(?:" + (groups == 0 ? entry.pattern() : shifted(entry.pattern(), groups, groupsBefore)) + closing);
            groupsBefore += groups;
        }
        return Pattern.compile(all.toString());
    }

    /** An entry may end inside a quote or a comment, which would swallow its bracket. */
    private static String closing(String regex) {
        return Stream.of(")", "\\E)")
                .filter(closing -> compiles("(?:" + regex + closing))
                .findFirst()
                .orElse("\n)");
    }

    private static boolean compiles(String regex) {
        try {
            Pattern.compile(regex);
            return true;
        } catch (PatternSyntaxException e) {
            return false;
        }
    }

    /** Keeps an entry's group names and back-references apart from those of the entries before it. */
    private static String shifted(String regex, int groups, int groupsBefore) {
        StringBuilder result = new StringBuilder();
        for (Token token : tokens(regex)) {
            String text = token.text();
            if (token.isSyntax("(?<", "\\k<")) {
                result.append(text).append('g').append(groupsBefore).append('x');
            } else if (text.matches("\\\\[1-9]\\d*")) {
                // Digits past the last group's number are literal.
                int end = text.length();
                while (end > 2 && Integer.parseInt(text, 1, end, 10) > groups) {
                    end--;
                }
                int group = groupsBefore + Integer.parseInt(text, 1, end, 10);
                result.append("(?:\\").append(group).append(')').append(text.substring(end));
            } else {
                result.append(text);
            }
        }
        return result.toString();
    }

    private static List<Token> tokens(String regex) {
        List<Token> tokens = new ArrayList<>();
        int classDepth = 0;
        for (Matcher token = TOKEN.matcher(regex); token.find(); ) {
            if (token.group().startsWith("[")) {
                classDepth++;
            } else if (token.group().equals("]") && classDepth > 0) {
                classDepth--;
            }
            tokens.add(new Token(token.group(), token.start(), classDepth > 0));
        }
        return tokens;
    }

    private record Token(String text, int start, boolean inClass) {

        /** Whether it is one of these, and outside a character class, where they are literal. */
        boolean isSyntax(String... anyOf) {
            return !inClass && List.of(anyOf).contains(text);
        }
    }
}
