package dev.twinkafka.internal.route;

import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Tests a whole value. */
interface ValueMatcher {

    /** The captures, or null if the value does not match. */
    @Nullable
    Map<String, String> match(String value);

    default Set<String> captureNames() {
        return Set.of();
    }

    /** @throws SyntaxException with a position inside the text */
    static ValueMatcher parse(String text) {
        for (String prefix : List.of("regex:", "mqtt:")) {
            if (text.startsWith(prefix)) {
                String body = text.substring(prefix.length()).stripLeading();
                try {
                    return prefix.equals("mqtt:") ? MqttMatcher.parse(body) : RegexMatcher.parse(body);
                } catch (SyntaxException e) {
                    throw e.within(text.length() - body.length());
                }
            }
        }
        List<String> pieces = List.of(text.split("\\*", -1));
        return value -> matchesWildcard(pieces, value) ? Map.of() : null;
    }

    private static boolean matchesWildcard(List<String> pieces, String value) {
        String first = pieces.get(0);
        if (pieces.size() == 1 || !value.startsWith(first)) {
            return value.equals(first);
        }
        int position = first.length();
        for (String piece : pieces.subList(1, pieces.size() - 1)) {
            int found = value.indexOf(piece, position);
            if (found < 0) {
                return false;
            }
            position = found + piece.length();
        }
        String last = pieces.get(pieces.size() - 1);
        return value.length() - last.length() >= position && value.endsWith(last);
    }
}
