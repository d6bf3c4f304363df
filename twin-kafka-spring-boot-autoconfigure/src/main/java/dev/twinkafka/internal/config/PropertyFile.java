package dev.twinkafka.internal.config;

import java.io.IOException;
import java.io.StringReader;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.core.env.Environment;
import org.springframework.core.io.ResourceLoader;
import org.springframework.util.StringUtils;

/**
 * A {@code .properties} file with its variables expanded. It is read as Java reads it, except that trailing spaces
 * count for nothing, a JAAS entry may run over several lines, and a Windows path keeps its backslashes.
 *
 * @param location where it was found, for messages
 * @param values its entries, which may hold secrets
 */
public record PropertyFile(String location, Map<String, String> values) {

    private static final Logger LOG = LoggerFactory.getLogger(PropertyFile.class);

    private static final Pattern ENTRY = Pattern.compile(
            "((?:[A-Za-z]|\\d[\\w-]*+(?=\\.[a-z]|>))[\\w./>-]*)(?:\\h*[=:]\\h*|(?<=\\.[\\w-]{1,60})\\h+)(.*)",
            Pattern.DOTALL);

    private static final Pattern QUOTED = Pattern.compile("([\"'])(.*)\\1");

    private static final Pattern WINDOWS_PATH = Pattern.compile("[A-Za-z]:\\\\[^\\\\].*");

    /** What a line can start with where it goes on from a JAAS entry: no key of Kafka's, as those have dots. */
    private static final Pattern JAAS_CONTINUES = Pattern.compile(
            "(;|[\\w.]+LoginModule\\b|(?i:required|requisite|sufficient|optional)\\b|(?!acks|retries|debug\\h*=\\h*[^t])\\w+\\h*=).*");

    /** Finds the file as {@link TextFile#find} does, and parses it. */
    public static Optional<PropertyFile> find(
            Environment environment, ResourceLoader loader, String key, @Nullable String defaultLocation) {
        return TextFile.find(environment, loader, key, defaultLocation).map(file -> parse(file, environment));
    }

    /** Parses a file. An error names the file and the key or line, and never a value. */
    public static PropertyFile parse(TextFile file, Environment environment) {
        try {
            Map<String, String> values = entries(file);
            Set<String> providers = Set.copyOf(
                    Arrays.asList(values.getOrDefault("config.providers", "-").split("\\s*,\\s*")));
            Placeholders placeholders = new Placeholders(environment, providers);
            values.replaceAll((key, value) -> (isJaas(key)
                            ? placeholders.expand(key, value, Jaas::escapeIfQuoted)
                            : placeholders.expand(key, value))
                    .strip());
            return new PropertyFile(file.location(), Collections.unmodifiableMap(values));
        } catch (InvalidSettingException e) {
            throw e.in(file.location());
        }
    }

    private static Map<String, String> entries(TextFile file) {
        List<String> lines = file.text().lines().map(PropertyFile::trim).toList();
        Map<String, String> values = new LinkedHashMap<>();
        String previous = null;
        for (int at = 0; at < lines.size(); at++) {
            if (isBlankOrComment(lines.get(at))) {
                continue;
            }
            int number = at + 1;
            StringBuilder line = new StringBuilder(lines.get(at));
            while (true) {
                boolean backslash = endsInEscape(lines.get(at));
                if (backslash) {
                    line.setLength(line.length() - 1);
                }
                if (at + 1 == lines.size() || !(backslash || continuesJaas(line.toString(), lines.get(at + 1)))) {
                    break;
                }
                line.append(backslash ? "" : " ").append(lines.get(++at));
            }
            Matcher entry = ENTRY.matcher(line);
            if (!entry.matches()) {
                throw new InvalidSettingException(
                        "line " + number + (previous == null ? "" : ", after " + previous + ",")
                                + " is not of the form key=value.",
                        "Start a comment with #, and end a line that goes on with a backslash.");
            }
            String key = entry.group(1);
            String value = unescape(key, unquote(file, key, entry.group(2)));
            String replaced = values.put(key, value);
            if (replaced != null && !replaced.equals(value)) {
                LOG.warn("{}: {} is set more than once; line {} wins", file.location(), key, number);
            }
            previous = key;
        }
        return values;
    }

    /** Also drops the no-break and zero-width spaces that come along when text is copied from a web page. */
    private static String trim(String line) {
        return line.replaceAll("^[\\h\\f\\u200B]+|(?<![\\h\\f\\u200B])[\\h\\f\\u200B]++$", "");
    }

    private static boolean isBlankOrComment(String line) {
        return line.isEmpty() || line.startsWith("#") || line.startsWith("!");
    }

    private static boolean endsInEscape(String line) {
        return (line.length() - StringUtils.trimTrailingCharacter(line, '\\').length()) % 2 == 1;
    }

    private static boolean continuesJaas(String line, String next) {
        Matcher entry = ENTRY.matcher(line);
        return entry.matches()
                && isJaas(entry.group(1))
                && !line.endsWith(";")
                && JAAS_CONTINUES.matcher(next).matches();
    }

    private static boolean isJaas(String key) {
        return key.endsWith(Jaas.KEY);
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

    private static String unescape(String key, String value) {
        if (key.endsWith(".location") && WINDOWS_PATH.matcher(value).matches()) {
            return value;
        }
        try {
            Properties parsed = new Properties();
            parsed.load(new StringReader("value=" + value));
            return parsed.getProperty("value", "");
        } catch (IOException | IllegalArgumentException e) {
            throw new InvalidSettingException(
                    key + " has a backslash and a u that are not a Unicode escape.", "Write each backslash twice.");
        }
    }

    /** Leaves out the values. */
    @Override
    public String toString() {
        return location;
    }
}
