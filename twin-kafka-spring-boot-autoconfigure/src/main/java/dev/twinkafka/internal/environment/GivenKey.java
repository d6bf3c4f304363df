package dev.twinkafka.internal.environment;

import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.springframework.boot.context.properties.source.ConfigurationProperty;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.IterableConfigurationPropertySource;
import org.springframework.core.env.SystemEnvironmentPropertySource;

/**
 * A key that the configuration sets.
 *
 * @param variable whether it is an environment variable, in which an underscore may be a dot or a dash
 */
public record GivenKey(ConfigurationPropertyName name, ConfigurationProperty property, boolean variable) {

    /** The keys below a prefix, those of the highest source first. */
    public static Stream<GivenKey> under(String prefix, Iterable<ConfigurationPropertySource> sources) {
        return matching(ConfigurationPropertyName.of(prefix)::isAncestorOf, sources);
    }

    /** No other key's value is asked for, since a source may decrypt or fetch it. */
    public static Stream<GivenKey> matching(
            Predicate<ConfigurationPropertyName> wanted, Iterable<ConfigurationPropertySource> sources) {
        return StreamSupport.stream(sources.spliterator(), false).flatMap(source -> {
            boolean variable = source.getUnderlyingSource() instanceof SystemEnvironmentPropertySource;
            Stream<ConfigurationPropertyName> names =
                    source instanceof IterableConfigurationPropertySource listed ? listed.stream() : Stream.empty();
            return names.filter(wanted)
                    .flatMap(name -> Stream.ofNullable(source.getConfigurationProperty(name))
                            .map(property -> new GivenKey(name, property, variable)));
        });
    }

    /** What follows a name's first elements. Boot's own {@code subName} throws for some names of more than six. */
    public static String below(ConfigurationPropertyName name, int depth) {
        return name.toString().substring(name.chop(depth).toString().length()).replaceFirst("^\\.", "");
    }

    /** Its elements after the first few, as they were written. */
    public List<String> elementsAfter(int depth) {
        return IntStream.range(depth, name.getNumberOfElements())
                .mapToObj(index -> name.getElement(index, ConfigurationPropertyName.Form.ORIGINAL))
                .toList();
    }

    /** It may be a secret. */
    public String value() {
        return property.getValue().toString();
    }

    /** Leaves out the value. */
    @Override
    public String toString() {
        return name.toString();
    }
}
