package dev.twinkafka.internal.environment;

import dev.twinkafka.internal.config.InvalidSettingException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.springframework.boot.context.properties.bind.BindException;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.bind.PropertySourcesPlaceholdersResolver;
import org.springframework.boot.context.properties.source.ConfigurationProperty;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.core.env.Environment;

/**
 * Reads single keys from Spring's configuration. Kafka users write dots where Spring users write dashes, so {@code
 * health.startup.grace} and {@code health.startup-grace} are one key, and the highest property source wins.
 */
public final class SettingReader {

    private static final Pattern FIRST_WORD = Pattern.compile("(twin-kafka\\.clusters\\.[^.]+\\.)?[^.]+\\.");

    private final Environment environment;

    public SettingReader(Environment environment) {
        this.environment = environment;
    }

    /** The key's text, unless it is unset or blank. */
    public Optional<String> text(String key) {
        return get(key, String.class, "text").map(String::strip).filter(text -> !text.isEmpty());
    }

    public Optional<Boolean> flag(String key) {
        return get(key, Boolean.class, "true or false");
    }

    /** A duration that is not negative; a bare number is milliseconds. */
    public Optional<Duration> duration(String key) {
        Optional<Duration> duration = get(key, Duration.class, "a duration such as 5s or 500ms");
        if (duration.filter(Duration::isNegative).isPresent()) {
            throw InvalidSettingException.of(key, text(key).orElse(""), "it is negative", "Use a duration such as 5s.");
        }
        return duration;
    }

    /** The entries of a YAML list or of a comma list; empty if the key is unset or blank. */
    public List<String> list(String key) {
        return get(key, String[].class, "a list separated by commas").stream()
                .flatMap(Arrays::stream)
                .map(String::strip)
                .filter(entry -> !entry.isEmpty())
                .toList();
    }

    /** Binds the key under any of its spellings. Never use it for a secret: an error shows the value. */
    public <T> Optional<T> get(String key, Class<T> type, String expected) {
        List<ConfigurationPropertyName> spellings = spellings(key);
        for (ConfigurationPropertySource source : ClusterVariables.sources(environment)) {
            for (ConfigurationPropertyName name : spellings) {
                ConfigurationProperty property = source.getConfigurationProperty(name);
                if (property == null
                        && !(type.isArray() && source.getConfigurationProperty(name.append("[0]")) != null)) {
                    continue;
                }
                try {
                    Binder binder = new Binder(List.of(source), new PropertySourcesPlaceholdersResolver(environment));
                    return Optional.ofNullable(
                            binder.bind(name, Bindable.of(type)).orElse(null));
                } catch (BindException e) {
                    throw InvalidSettingException.of(
                            key,
                            property == null ? "a list" : property.getValue(),
                            "it is not " + expected,
                            "Use " + expected + ".");
                }
            }
        }
        return Optional.empty();
    }

    /** Every way to join the key's words with dots and dashes. The first word, or a cluster's prefix, always ends in a dot. */
    static List<ConfigurationPropertyName> spellings(String key) {
        Matcher first = FIRST_WORD.matcher(key);
        String[] words = key.substring(first.lookingAt() ? first.end() : 0).split("[.-]");
        List<String> names = List.of(first.group() + words[0]);
        for (String word : Arrays.asList(words).subList(1, words.length)) {
            names = names.stream()
                    .flatMap(name -> Stream.of(name + "." + word, name + "-" + word))
                    .toList();
        }
        return names.stream().map(ConfigurationPropertyName::of).toList();
    }
}
