package dev.twinkafka.cluster;

import dev.twinkafka.Internal;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.Environment;
import org.springframework.core.env.PropertySource;
import org.springframework.core.env.SystemEnvironmentPropertySource;

/**
 * Expands <code>${NAME}</code> and <code>${NAME:default}</code> from the environment or Spring's configuration. Unlike
 * Spring's own resolver it never quotes the text in an error, since that is often a secret. A dollar sign with no brace
 * is itself, and <code>$${</code> is a literal <code>${</code>.
 */
@Internal
public final class Placeholders {

    private static final Pattern CONVENTIONAL_NAME = Pattern.compile("[A-Z][A-Z0-9_]*|[a-z][a-z0-9-]*(\\.[a-z0-9-]+)+");

    private final Environment environment;

    private final Set<String> reserved;

    public Placeholders(Environment environment) {
        this(environment, Set.of());
    }

    /** @param reserved names that Kafka's config providers expand later */
    Placeholders(Environment environment, Set<String> reserved) {
        this.environment = environment;
        this.reserved = reserved;
    }

    /**
     * Expands one value.
     *
     * @param key names the value in an error
     * @throws InvalidSettingException if a variable is unset and has no default
     */
    public String expand(String key, String text) {
        return expand(key, text, (before, value) -> value);
    }

    /** @param escape gets the text so far and a variable's value, and returns what to append */
    String expand(String key, String text, BinaryOperator<String> escape) {
        StringBuilder out = new StringBuilder();
        int at = 0;
        while (at < text.length()) {
            int end = text.startsWith("${", at) ? closingBrace(text, at) : -1;
            if (text.startsWith("$${", at)) {
                out.append("${");
                at += 3;
            } else if (end < 0) {
                out.append(text.charAt(at++));
            } else {
                String[] parts = text.substring(at + 2, end).split(":", 2);
                String name = parts[0].strip();
                String value = reserved.contains(name) ? text.substring(at, end + 1) : lookUp(name);
                if (value != null) {
                    out.append(escape.apply(out.toString(), value));
                } else if (parts.length == 2) {
                    out.append(expand(key, parts[1]));
                } else {
                    throw unset(key, name);
                }
                at = end + 1;
            }
        }
        return out.toString();
    }

    private @Nullable String lookUp(String name) {
        if (name.isEmpty()) {
            return null;
        }
        // An environment variable is data: what looks like a placeholder inside it stays as it is.
        if (environment instanceof ConfigurableEnvironment configurable) {
            for (PropertySource<?> source : configurable.getPropertySources()) {
                Object raw = ConfigurationPropertySources.isAttachedConfigurationPropertySource(source)
                        ? null
                        : source.getProperty(name);
                if (raw != null) {
                    return source instanceof SystemEnvironmentPropertySource
                            ? raw.toString()
                            : environment.resolvePlaceholders(raw.toString());
                }
            }
        }
        return environment.getProperty(name);
    }

    private static int closingBrace(String text, int start) {
        int depth = 0;
        for (int at = start + 1; at < text.length(); at++) {
            if (text.charAt(at) == '{') {
                depth++;
            } else if (text.charAt(at) == '}' && --depth == 0) {
                return at;
            }
        }
        return -1;
    }

    private static InvalidSettingException unset(String key, String name) {
        // Anything else between the braces may be part of a password.
        String variable = CONVENTIONAL_NAME.matcher(name).matches() ? "the variable " + name : "a variable";
        return new InvalidSettingException(
                key + " uses " + variable + ", which is not set and has no default.",
                "Set it, give a default as in ${NAME:default}, or write $${ for a literal ${.");
    }
}
