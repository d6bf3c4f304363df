package dev.twinkafka.internal.environment;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.core.env.Environment;
import org.springframework.core.env.SystemEnvironmentPropertySource;

/** The environment variables of named clusters. An underscore in them may stand for a dot or for a dash. */
public final class ClusterVariables {

    private static final String NAME = "TWIN_?KAFKA_CLUSTERS_([A-Z]\\w*?)_";

    /** The name is all that comes before a known key, and may itself contain "kafka". The second form takes misspelt keys. */
    private static final List<Pattern> FORMS = List.of(
            Pattern.compile(NAME
                    + "((?:SCHEMA_REGISTRY|KAFKA_(?:BOOTSTRAP|CLIENT_?ID|PROPERTIES|PRODUCER|CONSUMER|ADMIN|LISTENER"
                    + "|TEMPLATE|SSL|SECURITY|RETRY|HEALTH|CLUSTER_(?:ALIAS|IDENTITY|VENDOR)|CORRELATION|TRACE)).*)"),
            Pattern.compile(NAME + "((?:KAFKA|SCHEMA)_.+)"));

    private ClusterVariables() {}

    public record Variable(String name, String cluster, String key, Object value) {}

    public static List<Variable> in(ConfigurationPropertySource source) {
        List<Variable> found = new ArrayList<>();
        if (source.getUnderlyingSource() instanceof SystemEnvironmentPropertySource variables) {
            variables
                    .getSource()
                    .forEach((name, value) -> FORMS.stream()
                            .map(form -> form.matcher(name))
                            .filter(Matcher::matches)
                            .findFirst()
                            .ifPresent(parts -> found.add(new Variable(
                                    name,
                                    parts.group(1).replace('_', '-').toLowerCase(Locale.ROOT),
                                    parts.group(2),
                                    value))));
        }
        return found;
    }

    /**
     * The environment's sources, in which {@code TWIN_KAFKA_CLUSTERS_DATA_LAKE_...} can also be listed under its
     * cluster. Spring finds such a variable only when it is asked for the very key, and so never for a map's entries.
     */
    public static List<ConfigurationPropertySource> sources(Environment environment) {
        List<ConfigurationPropertySource> sources = new ArrayList<>();
        for (ConfigurationPropertySource source : ConfigurationPropertySources.get(environment)) {
            sources.add(source);
            Map<String, Object> joined = new HashMap<>();
            for (Variable variable : in(source)) {
                String cluster = variable.cluster().replace("-", "").toUpperCase(Locale.ROOT);
                joined.put("TWINKAFKA_CLUSTERS_" + cluster + "_" + variable.key(), variable.value());
            }
            if (!joined.isEmpty()) {
                sources.add(ConfigurationPropertySource.from(
                        new SystemEnvironmentPropertySource("clusters-systemEnvironment", joined)));
            }
        }
        return sources;
    }
}
