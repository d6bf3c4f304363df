package dev.twinkafka.internal.environment;

import dev.twinkafka.internal.config.InvalidSettingException;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.Environment;
import org.springframework.core.env.PropertySource;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.util.PlaceholderResolutionException;
import org.springframework.util.PropertyPlaceholderHelper;

/**
 * Expands <code>${NAME}</code> and <code>${NAME:default}</code> from the environment or Spring's configuration. Unlike
 * Spring's own resolver it never quotes the text in an error, since that is often a secret. A dollar sign with no brace
 * is itself, and <code>$${</code> is a literal <code>${</code>.
 */
public final class Placeholders {

    private static final Pattern CONVENTIONAL_NAME = Pattern.compile("[A-Z][A-Z0-9_]*|[a-z][a-z0-9-]*(\\.[a-z0-9-]+)+");

    private static final PropertyPlaceholderHelper SPRING = new PropertyPlaceholderHelper("${", "}", ":", null, false);
    /** Stands for a dollar sign that Spring is not to read. No text file or environment variable can hold it. */
    private static final char DOLLAR = '\0';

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

    /** @param escape gets the text before a variable and its value, and returns what to put in its place */
    String expand(String key, String text, BinaryOperator<String> escape) {
        try {
            return SPRING.replacePlaceholders(text.replace("$${", DOLLAR + "{"), name -> {
                        // Spring asks for the name with its default first.
                        String value = reserved.contains(name.split(":", 2)[0].strip())
                                ? "${" + name + "}"
                                : lookUp(name.strip());
                        return value == null
                                ? null
                                : escape.apply(text.split(Pattern.quote("${" + name) + "[:}]", 2)[0], value)
                                        .replace('$', DOLLAR);
                    })
                    .replace(DOLLAR, '$');
        } catch (PlaceholderResolutionException e) {
            throw unset(key, e.getPlaceholder().strip());
        }
    }

    private @Nullable String lookUp(String name) {
        if (name.isEmpty() || name.contains(":")) {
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

    private static InvalidSettingException unset(String key, String name) {
        // Anything else between the braces may be part of a password.
        String variable = CONVENTIONAL_NAME.matcher(name).matches() ? "the variable " + name : "a variable";
        return new InvalidSettingException(
                key + " uses " + variable + ", which is not set and has no default.",
                "Set it, give a default as in ${NAME:default}, or write $${ for a literal ${.");
    }
}
