package dev.twinkafka.internal.route;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The left side of a rule: a part of the record, and what it must look like. */
public final class Condition {

    private static final Pattern PATH_STEP = Pattern.compile("\\.([^.\\[\\]\\s]+)|\\[(\\d{1,9})]");

    private static final String HEADER = "input.header.";

    private static final String BODY = "input.body";

    private static final String TOPIC = "input.topic";

    private final Function<RuleInput, @Nullable String> selector;

    private final ValueMatcher matcher;

    private final boolean readsContent;

    private Condition(String selector, ValueMatcher matcher) {
        this.selector = parseSelector(selector);
        this.matcher = matcher;
        this.readsContent = !selector.equals(TOPIC);
    }

    /** Reads {@code selector(matcher)}. */
    static Condition parse(String text) {
        int open = text.indexOf('(');
        if (open < 0) {
            throw new SyntaxException("expected 'default' or a selector with a matcher in brackets", 0);
        }
        if (!text.endsWith(")")) {
            throw new SyntaxException("expected ')'", text.length());
        }
        String inside = text.substring(open + 1, text.length() - 1);
        ValueMatcher matcher;
        try {
            matcher = ValueMatcher.parse(inside.strip());
        } catch (SyntaxException e) {
            throw e.within(text.length() - 1 - inside.stripLeading().length());
        }
        return new Condition(text.substring(0, open).stripTrailing(), matcher);
    }

    private static Function<RuleInput, @Nullable String> parseSelector(String text) {
        if (text.equals(TOPIC)) {
            return input -> input.record().topic();
        }
        if (text.equals("input.key")) {
            return input -> Text.of(input.record().key());
        }
        if (text.startsWith(HEADER) && text.length() > HEADER.length()) {
            String name = text.substring(HEADER.length());
            return input -> Text.ofHeader(input.record().headers(), name);
        }
        if (!text.startsWith(BODY)) {
            throw new SyntaxException("expected input.header.NAME, input.body, input.key or input.topic", 0);
        }
        List<Object> path = new ArrayList<>();
        Matcher step = PATH_STEP.matcher(text);
        for (int position = BODY.length(); position < text.length(); position = step.end()) {
            if (!step.region(position, text.length()).lookingAt()) {
                throw new SyntaxException("expected .field or [index]", position);
            }
            path.add(step.group(1) != null ? step.group(1) : Integer.valueOf(step.group(2)));
        }
        return path.isEmpty() ? RuleInput::bodyText : input -> input.textAt(path);
    }

    public Set<String> captureNames() {
        return matcher.captureNames();
    }

    /** The captures whose values come from inside a record. */
    public Set<String> contentCaptureNames() {
        return readsContent ? captureNames() : Set.of();
    }

    @Nullable
    Map<String, String> match(RuleInput input) {
        String value = selector.apply(input);
        return value == null ? null : matcher.match(value);
    }
}
