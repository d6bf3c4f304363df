package dev.twinkafka.internal.config;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import javax.security.auth.login.AppConfigurationEntry;
import org.apache.kafka.common.config.types.Password;
import org.apache.kafka.common.security.JaasContext;

/** The value of {@code sasl.jaas.config}. Kafka's own errors quote parts of it, so it is checked here first. */
public final class Jaas {

    public static final String KEY = "sasl.jaas.config";

    private static final Pattern CURLY_QUOTE = Pattern.compile("\\s\\w+\\s*=\\s*[\u2018\u2019\u201C\u201D]");

    private Jaas() {}

    public static String entry(String loginModule, Map<String, String> options) {
        StringBuilder entry = new StringBuilder(loginModule).append(" required");
        new TreeMap<>(options)
                .forEach((name, value) -> entry.append(' ')
                        .append(name)
                        .append("=\"")
                        .append(escape(value))
                        .append('"'));
        return entry.append(';').toString();
    }

    /** The entry as Kafka accepts it: with no quotes around the whole, and with its final semicolon. */
    public static String checked(String text) {
        String entry = text.strip();
        if (entry.matches("(?s)([\"']).*\\1")) {
            entry = entry.substring(1, entry.length() - 1).strip();
        }
        if (CURLY_QUOTE.matcher(entry).find()) {
            throw new InvalidSettingException(KEY + " has curly quotes around a value.", "Use straight double quotes.");
        }
        // A no-break space between options would become part of an option's name.
        entry = entry.replaceAll("\\u00A0(?=(?:required\\b|\\w+=\"))", " ");
        for (String candidate : List.of(entry, entry + ";")) {
            if (options(candidate).isPresent()) {
                return candidate;
            }
        }
        throw new InvalidSettingException(
                KEY + " is not a JAAS entry that Kafka accepts.",
                "Write it as: <login module> required username=\"...\" password=\"...\"; with every value, a connection string too, in double quotes.");
    }

    /** The entry's options, or nothing if Kafka cannot parse it. */
    public static Optional<Map<String, ?>> options(String entry) {
        try {
            List<AppConfigurationEntry> modules = JaasContext.loadClientContext(Map.of(KEY, new Password(entry)))
                    .configurationEntries();
            return Optional.of(modules.get(0).getOptions());
        } catch (RuntimeException e) {
            return Optional.empty();
        }
    }

    /** Escapes a variable's value if the text before it has left a double quote open. */
    public static String escapeIfQuoted(String before, String value) {
        long quotes =
                before.replaceAll("\\\\.", "").chars().filter(c -> c == '"').count();
        return quotes % 2 == 1 ? escape(value.strip()) : value;
    }

    private static String escape(String value) {
        return value.replace("\\", "\\\\").replace("\"", "\\\"");
    }
}
