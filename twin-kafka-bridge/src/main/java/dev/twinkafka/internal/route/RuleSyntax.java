package dev.twinkafka.internal.route;

import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One rule as written, before the names in its target are looked up.
 *
 * @param condition null for the default rule
 * @param argument what follows {@code ://}; empty for {@code drop} and {@code fail}
 * @param argumentIndex where the argument begins in the rule's text
 */
public record RuleSyntax(@Nullable Condition condition, Kind kind, String argument, int argumentIndex) {

    /** The five kinds of target. */
    public enum Kind {
        TOPIC,
        FLOW,
        TASK,
        DROP,
        FAIL
    }

    private static final Pattern TARGET = Pattern.compile("\\s*(?:(topic|flow|task)://(\\S.*?)|(drop|fail))\\s*");

    /** @throws SyntaxException with the position of the mistake */
    public static RuleSyntax parse(String text) {
        // The last arrow, since a matcher may hold one and a target may not.
        int arrow = text.lastIndexOf("->");
        if (arrow < 0) {
            throw new SyntaxException("expected '->' and a target", text.length());
        }
        String left = text.substring(0, arrow).strip();
        Condition condition;
        try {
            condition = left.equals("default") ? null : Condition.parse(left);
        } catch (SyntaxException e) {
            throw e.within(text.length() - text.stripLeading().length());
        }
        Matcher target = TARGET.matcher(text).region(arrow + 2, text.length());
        if (!target.matches()) {
            throw new SyntaxException(
                    "expected topic://NAME, flow://NAME, task://BEAN, drop or fail",
                    text.length() - text.substring(arrow + 2).stripLeading().length());
        }
        boolean named = target.group(1) != null;
        Kind kind = Kind.valueOf(target.group(named ? 1 : 3).toUpperCase(Locale.ROOT));
        return new RuleSyntax(condition, kind, named ? target.group(2) : "", target.start(named ? 2 : 3));
    }

    /** The argument of a {@code topic://} target, as a template. */
    public Template topic(Set<String> captures) {
        try {
            return Template.parseTopic(argument, captures);
        } catch (SyntaxException e) {
            throw e.within(argumentIndex);
        }
    }

    /** The error for an argument that names nothing. */
    public SyntaxException unresolved(String mistake) {
        return new SyntaxException(mistake, argumentIndex);
    }
}
