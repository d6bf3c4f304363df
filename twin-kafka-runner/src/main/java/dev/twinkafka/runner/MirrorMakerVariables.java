package dev.twinkafka.runner;

import dev.twinkafka.internal.config.InvalidSettingException;
import dev.twinkafka.internal.config.Jaas;
import dev.twinkafka.internal.environment.Placeholders;
import dev.twinkafka.internal.support.Printable;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.core.env.Environment;

/** The variables that stand for a connector's references to secrets, which only its worker could resolve. */
final class MirrorMakerVariables {

    private static final String NAME = "[A-Z][A-Z0-9_]*";
    private static final Pattern VARIABLE = Pattern.compile("\\$\\{(" + NAME + ")}");

    /** A variable with or without a default, or a provider with an optional path and a key. */
    private static final Pattern REFERENCE =
            Pattern.compile("\\$\\{(?:(" + NAME + ")(?::([^{}]*+))?|([a-z][\\w-]*+):(?:([^{}:]*+):)?([^{}]++))}");

    private final Environment environment;

    /** What each stands for. */
    private final Map<String, String> origins = new LinkedHashMap<>();

    MirrorMakerVariables(Environment environment) {
        this.environment = environment;
    }

    /** The text with a variable in place of each reference. */
    String declare(String text) {
        return REFERENCE.matcher(text).replaceAll(found -> {
            if (found.group(2) != null) {
                return Matcher.quoteReplacement(environment.getProperty(found.group(1), found.group(2)));
            }
            String name = found.group(1) != null ? found.group(1) : found.group(5);
            if (found.group(1) != null || (found.group(3).contains("env") && name.matches(NAME))) {
                origins.putIfAbsent(name, "the variable of that name");
            } else {
                String path = found.group(4) == null ? "" : found.group(4);
                name = nameFor(
                        path.substring(path.lastIndexOf('/') + 1).replace(".properties", "") + "_" + name,
                        found.group().substring(2, found.group().length() - 1));
            }
            return "\\${" + name + "}";
        });
    }

    private String nameFor(String words, String origin) {
        String stem = ("MM2_" + words).toUpperCase(Locale.ROOT).replaceAll("[^A-Z0-9]+", "_");
        String name = stem;
        for (int number = 2; !origins.getOrDefault(name, origin).equals(origin); number++) {
            name = stem + "_" + number;
        }
        origins.put(name, origin);
        return name;
    }

    /** Those in a text, each with what it stands for. */
    Map<String, String> in(String text) {
        Map<String, String> used = new LinkedHashMap<>();
        VARIABLE.matcher(text)
                .results()
                .map(found -> found.group(1))
                .filter(origins::containsKey)
                .forEach(name -> used.put(name, Printable.of(origins.getOrDefault(name, ""), 200)));
        return used;
    }

    /** @throws InvalidSettingException if one is not set */
    String expand(String key, String text) {
        require(text);
        return VARIABLE.matcher(text).replaceAll(found -> {
            String value = origins.containsKey(found.group(1)) ? valueOf(found.group(1)) : null;
            if (value != null && key.contains(Jaas.KEY)) {
                value = Jaas.escapeIfQuoted(text.substring(0, found.start()), value);
            }
            return Matcher.quoteReplacement(value == null ? found.group() : value);
        });
    }

    /** Names all that are missing at once. */
    void require(String text) {
        Map<String, String> missing = in(text);
        missing.keySet().removeIf(name -> valueOf(name) != null);
        if (!missing.isEmpty()) {
            throw new InvalidSettingException(
                    "--mm2.config refers to values that only Kafka Connect could look up.",
                    "Set these environment variables: "
                            + Printable.list(
                                    missing.entrySet().stream()
                                            .map(each -> each.getKey() + " (for " + each.getValue() + ")")
                                            .toList(),
                                    ", ",
                                    20)
                            + ".");
        }
    }

    private @Nullable String valueOf(String name) {
        return environment.containsProperty(name)
                ? new Placeholders(environment).expand(name, "${" + name + "}")
                : null;
    }

    boolean isSet(String text) {
        return in(text).keySet().stream().allMatch(environment::containsProperty);
    }
}
