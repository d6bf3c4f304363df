package dev.twinkafka.internal.autoconfigure.schema;

import static java.util.Objects.requireNonNullElse;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.settings.ClientRole;
import dev.twinkafka.internal.config.InvalidSettingException;
import dev.twinkafka.internal.config.TokenEndpoints;
import dev.twinkafka.internal.factories.KafkaCluster;
import dev.twinkafka.internal.schema.ValueCodec;
import dev.twinkafka.internal.schema.codec.JsonValues;
import dev.twinkafka.internal.schema.codec.RegistryCodec;
import dev.twinkafka.internal.schema.codec.ValueMemory;
import dev.twinkafka.internal.schema.confluent.ConfluentClasses;
import dev.twinkafka.internal.schema.confluent.ConfluentRuleEngine;
import dev.twinkafka.internal.schema.rest.RegistryKeys;
import dev.twinkafka.internal.schema.rest.RegistrySettings;
import dev.twinkafka.internal.schema.rest.RestRegistryClient;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.ssl.SslBundles;
import org.springframework.context.ApplicationContext;

/**
 * One cluster's registry, as its writing and its reading side reach it. The two share a client unless
 * their settings differ.
 */
public final class ClusterRegistry implements AutoCloseable {

    private static final Logger LOG = LoggerFactory.getLogger(ClusterRegistry.class);

    private static final String MAX_DECODED = "max.decoded.bytes";

    private final Identity writing;

    private final Identity reading;

    private final ConfluentRuleEngine rules;

    private final ValueCodec codec;

    private ClusterRegistry(Identity writing, Identity reading, ClassLoader loader, JsonValues json) {
        this.writing = writing;
        this.reading = reading;
        this.rules = new ConfluentRuleEngine(
                new ConfluentClasses(loader), writing.serializerSettings(), reading.serializerSettings());
        RegistrySettings settings = reading.client().settings();
        this.codec = new RegistryCodec(
                new RegistryCodec.Access(reading.client(), reading.validatesJson()),
                new RegistryCodec.Access(writing.client(), writing.validatesJson()),
                json,
                rules,
                new ValueMemory(
                        settings.keys().bytes(MAX_DECODED, ValueMemory.defaultLimit()),
                        settings.keys().fullName(MAX_DECODED)),
                settings.cacheBytes());
    }

    /** Why the cluster's registry URL is of use to the application's own serializers alone; empty if it is not. */
    static Optional<InvalidSettingException> unsupported(KafkaCluster cluster, ApplicationContext context) {
        RegistryProperties own = RegistryProperties.of(cluster.clusterName(), context.getEnvironment(), context);
        return Optional.ofNullable(keys(own, cluster, ClientRole.PRODUCER, ClientRole.CONSUMER)
                        .get(RegistryProperties.URL))
                .flatMap(url -> RegistrySettings.unsupported(own.prefix() + RegistryProperties.URL, url));
    }

    /** Empty where the cluster has no registry URL. */
    static Optional<ClusterRegistry> read(KafkaCluster cluster, ApplicationContext context, JsonValues json) {
        RegistryProperties own = RegistryProperties.of(cluster.clusterName(), context.getEnvironment(), context);
        RegistryProperties consumer =
                RegistryProperties.ofConsumer(cluster.clusterName(), context.getEnvironment(), context);
        Map<String, String> writingKeys = keys(own, cluster, ClientRole.PRODUCER, ClientRole.CONSUMER);
        if (!writingKeys.containsKey(RegistryProperties.URL)) {
            if (!own.isBlank() || !consumer.isBlank()) {
                LOG.warn("{}url is not set, so the other {}* settings are ignored", own.prefix(), own.prefix());
            }
            return Optional.empty();
        }
        own.warnOfUnknownKeys();
        consumer.warnOfUnknownKeys();
        Map<String, String> readingKeys = consumer.isBlank()
                ? keys(own, cluster, ClientRole.CONSUMER, ClientRole.PRODUCER)
                : separate(consumer, writingKeys);
        RegistryProperties reader = consumer.isBlank() ? own : consumer;
        Identity producing = cluster.producerEnabled()
                ? Identity.of(
                        cluster,
                        own,
                        writingKeys,
                        cluster.settings().client(ClientRole.PRODUCER).values(),
                        context)
                : null;
        Identity consuming = cluster.consumerEnabled() || producing == null
                ? Identity.of(
                        cluster,
                        reader,
                        readingKeys,
                        cluster.settings().client(ClientRole.CONSUMER).values(),
                        context)
                : producing;
        Identity writing = producing != null ? producing : consuming;
        LOG.info(
                "The {} cluster's schema registry is at {}",
                cluster.alias(),
                writing.client().settings().href());
        return Optional.of(new ClusterRegistry(
                writing, consuming.isSameAs(writing) ? writing : consuming, classLoader(context), json));
    }

    public RestRegistryClient client(ClientRole role) {
        return identity(role).client();
    }

    /** What Confluent's serializers need to reach this registry. It holds secrets. */
    Map<String, Object> serializerSettings(ClientRole role) {
        return identity(role).serializerSettings();
    }

    ValueCodec codec() {
        return codec;
    }

    @Override
    public void close() {
        rules.close();
    }

    private Identity identity(ClientRole role) {
        return role == ClientRole.PRODUCER ? writing : reading;
    }

    private static Map<String, String> keys(
            RegistryProperties own, KafkaCluster cluster, ClientRole role, ClientRole fallback) {
        Map<String, String> keys = withClientFile(own, cluster, role, fallback);
        for (ClientRole each : List.of(role, fallback)) {
            SerializerLogin.addTo(keys, cluster.settings().client(each).values());
        }
        return keys;
    }

    /** A client file's keys come after the registry's own, and not at all where they are for another registry. */
    private static Map<String, String> withClientFile(
            RegistryProperties own, Cluster cluster, ClientRole role, ClientRole fallback) {
        Map<String, String> keys = new HashMap<>(own.client());
        for (ClientRole each : List.of(role, fallback)) {
            Map<String, String> file = RegistryProperties.clientKeysIn(
                    cluster.settings().client(each).registryKeys());
            String url = file.get(RegistryProperties.URL);
            if (!file.isEmpty() && (url == null || url.equals(keys.getOrDefault(RegistryProperties.URL, url)))) {
                file.forEach(keys::putIfAbsent);
                if (keys.containsKey(RegistryProperties.URL)) {
                    break;
                }
            }
        }
        return keys;
    }

    /** A separate identity shares only where the registry is: never a login, not even one in the URL. */
    private static Map<String, String> separate(RegistryProperties consumer, Map<String, String> cluster) {
        Map<String, String> keys = new HashMap<>(consumer.client());
        cluster.forEach((key, value) -> {
            if (key.equals(RegistryProperties.URL)) {
                keys.putIfAbsent(key, value.replaceAll("://[^,]*@", "://"));
            } else if (key.equals("context") || key.startsWith("cache.") || key.endsWith(".bytes")) {
                keys.putIfAbsent(key, value);
            }
        });
        return keys;
    }

    private static ClassLoader classLoader(ApplicationContext context) {
        return requireNonNullElse(context.getClassLoader(), ClusterRegistry.class.getClassLoader());
    }

    private record Identity(RestRegistryClient client, Map<String, Object> serializerSettings, boolean validatesJson) {

        static Identity of(
                Cluster cluster,
                RegistryProperties properties,
                Map<String, String> keys,
                Map<String, Object> kafka,
                ApplicationContext context) {
            RegistrySettings settings = new RegistrySettings(new RegistryKeys(properties.prefix(), keys, kafka));
            Map<String, Object> serializerSettings = new HashMap<>(properties.serde());
            serializerSettings.putAll(settings.confluentKeys());
            // Confluent's client fetches its tokens through Kafka's OAuth code.
            TokenEndpoints.allow(serializerSettings);
            SslBundles bundles = context.getBeanProvider(SslBundles.class).getIfAvailable();
            return new Identity(
                    new RestRegistryClient(cluster.alias(), settings, bundles, classLoader(context)),
                    Map.copyOf(serializerSettings),
                    validatesJson(properties, kafka));
        }

        /** As for Confluent's serializers, what the Kafka client sets for itself wins. Unlike theirs, the default is on. */
        private static boolean validatesJson(RegistryProperties properties, Map<String, Object> kafka) {
            String key = RegistryProperties.VALIDATE_JSON;
            String value =
                    String.valueOf(kafka.getOrDefault(key, properties.serde().getOrDefault(key, "true")));
            return !value.strip().equalsIgnoreCase("false");
        }

        boolean isSameAs(Identity other) {
            return serializerSettings.equals(other.serializerSettings)
                    && validatesJson == other.validatesJson
                    && client.settings().hasSameKeysAs(other.client.settings());
        }
    }
}
