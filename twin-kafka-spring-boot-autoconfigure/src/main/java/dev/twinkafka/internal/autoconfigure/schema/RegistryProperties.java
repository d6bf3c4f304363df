package dev.twinkafka.internal.autoconfigure.schema;

import dev.twinkafka.internal.cluster.settings.ClusterName;
import dev.twinkafka.internal.config.InvalidSettingException;
import dev.twinkafka.internal.environment.ClusterVariables;
import dev.twinkafka.internal.environment.GivenKey;
import dev.twinkafka.internal.environment.PropertyFile;
import dev.twinkafka.internal.environment.SettingReader;
import java.net.URL;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.core.env.Environment;
import org.springframework.core.io.ResourceLoader;

/** One identity's keys as Spring's configuration and its file give them, highest first. */
final class RegistryProperties {

    static final String URL = "url";

    static final String VALIDATE_JSON = "json.fail.invalid.schema";

    private static final String SERDE = "serde.";

    private static final Logger LOG = LoggerFactory.getLogger(RegistryProperties.class);

    private static final Pattern CLIENT_KEY =
            Pattern.compile("url|context|max\\.retries|cache\\.(latest\\.)?ttl|health\\.required"
                    + "|cache\\.max\\.bytes|max\\.(response|decoded)\\.bytes"
                    + "|(basic\\.auth|bearer\\.auth|ssl|sasl|request\\.header|http|retries|proxy)\\..+");

    private final Map<String, String> client = new HashMap<>();

    private final Map<String, String> serde = new HashMap<>();

    private final List<String> unknown = new ArrayList<>();

    private final String prefix;

    private RegistryProperties(String prefix) {
        this.prefix = prefix;
    }

    /** The cluster's own identity, under {@code schema.registry}. */
    static RegistryProperties of(ClusterName clusterName, Environment environment, ResourceLoader loader) {
        String file = clusterName.defaultLocation("schema-registry.properties");
        return read(clusterName.key("schema.registry"), file, environment, loader);
    }

    /** The consuming side's separate identity, under {@code schema.registry.consumer}. */
    static RegistryProperties ofConsumer(ClusterName clusterName, Environment environment, ResourceLoader loader) {
        return read(clusterName.key("schema.registry.consumer"), null, environment, loader);
    }

    /** The registry's keys among those of a Kafka client file. */
    static Map<String, String> clientKeysIn(Map<String, String> file) {
        RegistryProperties properties = new RegistryProperties("schema.registry");
        properties.addFile(file, false);
        return properties.client;
    }

    /** The registry client's keys, without {@code schema.registry.} in front. */
    Map<String, String> client() {
        return client;
    }

    /** What goes to the serializers alone. */
    Map<String, String> serde() {
        return serde;
    }

    String prefix() {
        return prefix + ".";
    }

    boolean isBlank() {
        return Stream.concat(client.values().stream(), serde.values().stream()).allMatch(String::isBlank);
    }

    /** Only a warning: an application may have keys of its own under so general a prefix. */
    void warnOfUnknownKeys() {
        unknown.forEach(key -> LOG.warn(
                "{} is not a setting of twin-kafka, and is ignored. A key for the serializers goes under {}.serde",
                key,
                prefix));
    }

    private static RegistryProperties read(
            String prefix, @Nullable String defaultFile, Environment environment, ResourceLoader loader) {
        RegistryProperties properties = new RegistryProperties(prefix);
        List<String> urls = new SettingReader(environment).list(prefix + "." + URL);
        if (!urls.isEmpty()) {
            properties.client.put(URL, String.join(",", urls));
        }
        GivenKey.under(prefix, ClusterVariables.sources(environment))
                .forEach(given -> properties.addSpring(given, environment));
        PropertyFile.find(environment, loader, prefix + ".properties", defaultFile)
                .ifPresent(
                        file -> properties.addFile(file.values(), !file.values().containsKey("bootstrap.servers")));
        // Confluent's serializers log in with their own settings, so these count for the client too.
        clientKeysIn(properties.serde).forEach(properties.client::putIfAbsent);
        properties
                .serde
                .keySet()
                .removeIf(key -> CLIENT_KEY.matcher(properties.bare(key)).matches() || isKafkas(key));
        properties.serde.values().removeIf(String::isBlank);
        return properties;
    }

    private void addSpring(GivenKey given, Environment environment) {
        String written = String.join(
                ".", given.elementsAfter(ConfigurationPropertyName.of(prefix).getNumberOfElements()));
        String key = written.matches("request[.-]header\\..+")
                ? written.replaceFirst("[.-]", ".")
                : written.replace('-', '.').toLowerCase(Locale.ROOT);
        if (key.matches("properties(\\.\\d+)?|url(\\.\\d+)?|consumer\\..*")) {
            return;
        }
        if (key.equals(VALIDATE_JSON) || key.equals(SERDE + VALIDATE_JSON)) {
            serde.putIfAbsent(VALIDATE_JSON, value(given, environment));
        } else if (key.startsWith(SERDE)) {
            serde.putIfAbsent(written.substring(SERDE.length()), value(given, environment));
        } else if (key.startsWith("properties.")) {
            addFile(Map.of(written.substring("properties.".length()), value(given, environment)), true);
        } else if (CLIENT_KEY.matcher(key).matches()) {
            client.putIfAbsent(key, value(given, environment));
        } else if (!given.variable()) {
            // Kubernetes sets SCHEMA_REGISTRY_PORT and the like for a service of that name.
            unknown.add(prefix + "." + written);
        }
    }

    /** @param dedicated false for a file that a Kafka client reads too, whose bare {@code ssl.*} keys are for the brokers */
    private void addFile(Map<String, String> file, boolean dedicated) {
        file.forEach((written, typed) -> {
            // Quotes as a shell would want them. Left on a password, they would only show as a 401.
            String value = typed.replaceFirst("(?s)^([\"'])(.*)\\1$", "$2");
            String key = bare(written);
            if (!CLIENT_KEY.matcher(key).matches()) {
                serde.putIfAbsent(key.startsWith(SERDE) ? key.substring(SERDE.length()) : written, value);
            } else if ((dedicated || !written.startsWith("ssl.")) && !(key.equals(URL) && value.isBlank())) {
                client.putIfAbsent(key, value);
            }
        });
    }

    private String bare(String key) {
        return key.replaceFirst("^(" + Pattern.quote(prefix) + "|schema\\.registry)\\.", "");
    }

    private static boolean isKafkas(String key) {
        return ProducerConfig.configNames().contains(key)
                || ConsumerConfig.configNames().contains(key);
    }

    private static String value(GivenKey key, Environment environment) {
        try {
            return environment.resolveRequiredPlaceholders(key.value());
        } catch (IllegalArgumentException ex) {
            // Spring's message quotes the value, which may be a secret.
            throw new InvalidSettingException(
                    key + " has a ${...} placeholder that nothing sets.", "Set that variable, or give it a default.");
        }
    }
}
