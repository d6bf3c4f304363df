package dev.twinkafka.internal.environment;

import dev.twinkafka.internal.config.InvalidSettingException;
import dev.twinkafka.internal.config.Jaas;
import dev.twinkafka.internal.support.Printable;
import java.io.IOException;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.core.env.Environment;
import org.springframework.core.io.ResourceLoader;

/**
 * A {@code .properties} file with its variables expanded. {@link Properties} parses it, except that a JAAS entry may run
 * over several lines, and a Windows path keeps its backslashes.
 *
 * @param location where it was found, for messages
 * @param values its entries, which may hold secrets
 */
public record PropertyFile(String location, Map<String, String> values) {

    private static final Logger LOG = LoggerFactory.getLogger(PropertyFile.class);

    private static final Pattern QUOTED = Pattern.compile("([\"'])(.*)\\1");

    /** With the no-break and zero-width spaces that come along when text is copied from a web page. */
    private static final Pattern OUTER_SPACES =
            Pattern.compile("^[\\h\\f\\u200B]+|(?<![\\h\\f\\u200B])[\\h\\f\\u200B]++$");

    private static final Pattern WINDOWS_PATH =
            Pattern.compile("\\h*[\\w.>-]+\\.location[\\h=:]+[\"']?[A-Za-z]:\\\\[^\\\\].*");

    private static final Pattern JAAS_BEGINS = Pattern.compile("\\h*[\\w.>-]*sasl\\.jaas\\.config[\\h=:].*");

    /** What a line can start with where it goes on from a JAAS entry: no key of Kafka's, as those have dots. */
    private static final Pattern JAAS_CONTINUES =
            Pattern.compile("\\h*(;|[\\w.]+LoginModule\\b|(?i:required|requisite|sufficient|optional)\\b"
                    + "|(?!acks|retries|clusters|topics|groups|debug\\h*=\\h*[^t])\\w+\\h*=).*");

    /** Finds the file as {@link TextFile#find} does, and parses it. */
    public static Optional<PropertyFile> find(
            Environment environment, ResourceLoader loader, String key, @Nullable String defaultLocation) {
        return TextFile.find(environment, loader, key, defaultLocation).map(file -> parse(file, environment));
    }

    /** Parses a client file, in which spaces and quotes around a value do not count. No error shows a value. */
    public static PropertyFile parse(TextFile file, Environment environment) {
        Map<String, String> values = new LinkedHashMap<>();
        load(file, file.text().lines().map(PropertyFile::trim).toList())
                .forEach((key, value) -> values.put(trim(key), trim(value)));
        List<String> before = new ArrayList<>();
        for (Map.Entry<String, String> entry : values.entrySet()) {
            // It may be the rest of a wrapped password, which Kafka would log as a key that it does not know.
            if (entry.getValue().isEmpty() && !entry.getKey().matches("[\\w-]+\\.[\\w.-]+")) {
                throw wrongEntry(
                        file,
                        before,
                        "is not of the form key=value",
                        "Start a comment with #, and end a line that goes on with a backslash.");
            }
            before.add(entry.getKey());
        }
        values.replaceAll((key, value) -> unquote(file, key, value));
        return expanded(file, values, environment, String::strip);
    }

    /** Keeps spaces and quotes, for a file that must mean to us what it meant to one of Kafka's programs. */
    public static PropertyFile parseVerbatim(TextFile file, Environment environment) {
        return expanded(file, load(file, file.text().lines().toList()), environment, UnaryOperator.identity());
    }

    private static PropertyFile expanded(
            TextFile file, Map<String, String> values, Environment environment, UnaryOperator<String> tidy) {
        Set<String> providers = Set.copyOf(Arrays.asList(
                values.getOrDefault("config.providers", "-").strip().split("\\s*,\\s*")));
        Placeholders placeholders = new Placeholders(environment, providers);
        try {
            values.replaceAll((key, value) -> tidy.apply(
                    key.endsWith(Jaas.KEY)
                            ? placeholders.expand(key, value, Jaas::escapeIfQuoted)
                            : placeholders.expand(key, value)));
        } catch (InvalidSettingException e) {
            throw e.in(file.location());
        }
        return new PropertyFile(file.location(), Collections.unmodifiableMap(values));
    }

    /** The entries in the file's order. */
    private static Map<String, String> load(TextFile file, List<String> lines) {
        Map<String, String> values = new LinkedHashMap<>();
        Properties parser = new Properties() {
            private static final long serialVersionUID = 1L;

            @Override
            public synchronized @Nullable Object put(Object key, Object value) {
                String replaced = values.put(key.toString(), value.toString());
                if (replaced != null && !replaced.equals(value)) {
                    LOG.warn(
                            "{}: {} is set more than once; the last value wins",
                            file.location(),
                            Printable.of(key.toString(), 200));
                }
                return replaced;
            }
        };
        try {
            parser.load(new StringReader(withBackslashes(lines)));
            return values;
        } catch (IOException | IllegalArgumentException e) {
            throw wrongEntry(
                    file,
                    List.copyOf(values.keySet()),
                    "has a backslash and a u that are not a Unicode escape",
                    "Write each backslash twice.");
        }
    }

    private static InvalidSettingException wrongEntry(TextFile file, List<String> before, String problem, String fix) {
        String entry = before.isEmpty()
                ? "the first entry"
                : "the entry after " + Printable.of(before.get(before.size() - 1), 200);
        return new InvalidSettingException(entry + " " + problem + ".", fix).in(file.location());
    }

    /** Adds those that Java needs in a Windows path and between the lines of a JAAS entry. */
    private static String withBackslashes(List<String> lines) {
        StringBuilder text = new StringBuilder();
        boolean inJaas = false;
        for (int at = 0; at < lines.size(); at++) {
            String line = lines.get(at);
            if (inJaas || JAAS_BEGINS.matcher(line).matches()) {
                line = trim(line);
                if (!line.endsWith("\\")
                        && !line.endsWith(";")
                        && at + 1 < lines.size()
                        && JAAS_CONTINUES.matcher(lines.get(at + 1)).matches()) {
                    line += " \\";
                }
                inJaas = line.endsWith("\\");
            } else if (WINDOWS_PATH.matcher(line).matches()) {
                line = line.replace("\\", "\\\\");
            }
            text.append(line).append('\n');
        }
        return text.toString();
    }

    private static String trim(String line) {
        return OUTER_SPACES.matcher(line).replaceAll("");
    }

    /** Shell habits put quotes around values. A password may really have them, so it is left as Kafka would read it. */
    private static String unquote(TextFile file, String key, String value) {
        Matcher quoted = QUOTED.matcher(value);
        if (!quoted.matches()) {
            return value;
        }
        if (key.endsWith("password") || key.endsWith("secret")) {
            LOG.warn("{}: the quotes around {} are taken as part of it", file.location(), key);
            return value;
        }
        return quoted.group(2);
    }

    /** Leaves out the values. */
    @Override
    public String toString() {
        return location;
    }
}
