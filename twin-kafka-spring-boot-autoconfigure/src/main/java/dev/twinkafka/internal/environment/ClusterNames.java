package dev.twinkafka.internal.environment;

import dev.twinkafka.internal.cluster.settings.ClusterName;
import dev.twinkafka.internal.config.InvalidSettingException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.core.env.Environment;

/** Finds the clusters that the configuration declares. */
public final class ClusterNames {

    private static final Pattern LEGAL = Pattern.compile("[a-z][a-z0-9]*(-[a-z0-9]+)*");

    private ClusterNames() {}

    /** The primary, the secondary, and then the others by name. */
    public static List<ClusterName> in(Environment environment) {
        // Spring takes names that differ only in their dashes for one. A file's spelling wins over a variable's.
        Map<String, ClusterName> named = new TreeMap<>();
        GivenKey.under(ClusterName.MAP, ConfigurationPropertySources.get(environment))
                .filter(key -> !key.variable())
                .map(key -> nameIn(key.name()))
                .forEach(name -> named.putIfAbsent(undashed(name), name));
        for (ConfigurationPropertySource source : ConfigurationPropertySources.get(environment)) {
            ClusterVariables.in(source).stream()
                    .map(variable -> checked(variable.cluster(), variable.name()))
                    .forEach(name -> named.putIfAbsent(undashed(name), name));
        }
        return Stream.concat(Stream.of(ClusterName.PRIMARY, ClusterName.SECONDARY), named.values().stream())
                .toList();
    }

    private static String undashed(ClusterName name) {
        return name.label().replace("-", "");
    }

    private static ClusterName nameIn(ConfigurationPropertyName key) {
        ClusterName name = checked(key.getElement(2, ConfigurationPropertyName.Form.ORIGINAL), key.toString());
        if (key.getNumberOfElements() < 5
                || !key.getElement(3, ConfigurationPropertyName.Form.UNIFORM).matches("kafka|schema")) {
            // Not its value, which may be a secret.
            throw new InvalidSettingException(
                    key + " is set, but a cluster has no such key.",
                    "Its keys begin with kafka or schema.registry, as in " + name.key("kafka.bootstrap-servers") + ".");
        }
        return name;
    }

    private static ClusterName checked(String label, String key) {
        ClusterName name = new ClusterName(label);
        if (name.isBuiltIn()) {
            throw new InvalidSettingException(
                    key + " is set, but the " + name + " cluster has keys of its own.",
                    "Move its settings to " + name.kafkaPrefix() + " and " + name.key("schema.registry") + ".");
        }
        if (!LEGAL.matcher(label).matches()) {
            throw new InvalidSettingException(
                    "The name '" + label + "' under " + ClusterName.MAP
                            + " cannot be used: it becomes part of keys and bean names.",
                    "Use lower-case letters, digits and '-', beginning with a letter, as in data-lake.");
        }
        return name;
    }
}
