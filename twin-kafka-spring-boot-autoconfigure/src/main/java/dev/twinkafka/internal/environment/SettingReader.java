package dev.twinkafka.internal.environment;

import dev.twinkafka.internal.config.InvalidSettingException;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.boot.context.properties.bind.BindException;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.bind.PropertySourcesPlaceholdersResolver;
import org.springframework.boot.context.properties.source.ConfigurationProperty;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.core.ResolvableType;
import org.springframework.core.env.Environment;
import org.springframework.util.ClassUtils;
import org.springframework.util.unit.DataSize;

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
        return get(key, String.class).map(String::strip).filter(text -> !text.isEmpty());
    }

    /** As {@link #text}, for text that would go unnoticed into a name with a placeholder left in it. */
    public Optional<String> name(String key) {
        return text(key).map(text -> requireResolved(key, text));
    }

    public static String requireResolved(String key, String text) {
        if (text.contains("${")) {
            throw InvalidSettingException.of(
                    key,
                    text,
                    "nothing sets its placeholder",
                    "Set that property or variable, or give it a default: ${NAME:default}.");
        }
        return text;
    }

    /** A whole number that is not negative. */
    public Optional<Integer> number(String key) {
        Optional<Integer> number = get(key, Integer.class);
        if (number.orElse(0) < 0) {
            throw InvalidSettingException.of(key, number.get(), "it is too small", "Set it to 0 or more.");
        }
        return number;
    }

    public Optional<Boolean> flag(String key) {
        return get(key, Boolean.class);
    }

    /** A duration that is not negative; a bare number is milliseconds. */
    public Optional<Duration> duration(String key) {
        Optional<Duration> duration = get(key, Duration.class);
        if (duration.filter(Duration::isNegative).isPresent()) {
            throw InvalidSettingException.of(key, text(key).orElse(""), "it is negative", "Use a duration such as 5s.");
        }
        return duration;
    }

    /** The entries of a YAML list or of a comma list; empty if the key is unset or blank. */
    public List<String> list(String key) {
        return get(key, String[].class).stream()
                .flatMap(Arrays::stream)
                .map(String::strip)
                .filter(entry -> !entry.isEmpty())
                .toList();
    }

    /** Binds the key under any of its spellings. Never use it for a secret: an error shows the value. */
    public <T> Optional<T> get(String key, Class<T> type) {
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
                    throw wrongType(key, e);
                }
            }
        }
        return Optional.empty();
    }

    /** It shows the value. */
    public static InvalidSettingException wrongType(String key, BindException error) {
        ConfigurationProperty property = error.getProperty();
        String expected = expected(error.getTarget().getType());
        return InvalidSettingException.of(
                key,
                property == null ? null : property.getValue(),
                "it is not " + expected,
                "Set it to " + expected + ".");
    }

    private static String expected(ResolvableType target) {
        Class<?> type = ClassUtils.resolvePrimitiveIfNecessary(
                Collection.class.isAssignableFrom(target.toClass())
                        ? target.getGeneric(0).toClass()
                        : target.toClass());
        if (type.isEnum()) {
            return "one of "
                    + Arrays.stream(type.getEnumConstants())
                            .map(constant ->
                                    constant.toString().toLowerCase(Locale.ROOT).replace('_', '-'))
                            .collect(Collectors.joining(", "));
        }
        return Map.<Class<?>, String>of(
                        Duration.class,
                        "a duration such as 500ms or 30s",
                        DataSize.class,
                        "a size such as 500KB or 10MB",
                        Boolean.class,
                        "true or false",
                        Integer.class,
                        "a whole number")
                .getOrDefault(type, "a plain value or list");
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
