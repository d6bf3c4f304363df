package dev.twinkafka.internal.support;

import java.util.Collection;
import java.util.stream.Collectors;

/** Makes text that may hold record content safe for a log line, a header or a terminal. */
public final class Printable {

    private Printable() {}

    public static String quoted(String text) {
        return "'" + of(text, 100) + "'";
    }

    /** The first few of some items, and how many more there are. */
    public static String list(Collection<String> items, String separator, int most) {
        String first = items.stream().limit(most).collect(Collectors.joining(separator));
        return items.size() <= most ? first : first + separator + "and " + (items.size() - most) + " more";
    }

    /** One line of at most {@code limit} characters, with control characters escaped. */
    public static String of(String text, int limit) {
        StringBuilder line = new StringBuilder();
        for (int i = 0; i < text.length() && line.length() <= limit; i++) {
            char c = text.charAt(i);
            int type = Character.getType(c);
            if (type == Character.CONTROL
                    || type == Character.FORMAT
                    || type == Character.LINE_SEPARATOR
                    || type == Character.PARAGRAPH_SEPARATOR) {
                line.append(String.format("\\u%04x", (int) c));
            } else {
                line.append(c);
            }
        }
        return line.length() <= limit ? line.toString() : line.substring(0, limit - 3) + "...";
    }

    public static String capitalized(String text) {
        return text.isEmpty() ? text : Character.toUpperCase(text.charAt(0)) + text.substring(1);
    }
}
