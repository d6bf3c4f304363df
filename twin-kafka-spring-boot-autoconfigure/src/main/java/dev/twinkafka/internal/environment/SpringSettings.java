package dev.twinkafka.internal.environment;

import dev.twinkafka.internal.cluster.settings.Addresses;
import dev.twinkafka.internal.cluster.settings.ClientRole;
import dev.twinkafka.internal.cluster.settings.ClientValues;
import dev.twinkafka.internal.cluster.settings.ClusterName;
import dev.twinkafka.internal.config.InvalidSettingException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.kafka.common.config.SslConfigs;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.source.MutuallyExclusiveConfigurationPropertiesException;
import org.springframework.boot.kafka.autoconfigure.KafkaConnectionDetails;
import org.springframework.boot.kafka.autoconfigure.KafkaProperties;
import org.springframework.boot.kafka.autoconfigure.SslBundleSslEngineFactory;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.boot.ssl.SslBundles;
import org.springframework.core.env.Environment;
import org.springframework.util.StringUtils;

/** The client settings that Boot's property tree and a service connection give one cluster, apart from Boot's defaults. */
public final class SpringSettings {

    private final String prefix;

    private final KafkaProperties properties;

    private final @Nullable KafkaConnectionDetails connection;

    private final @Nullable SslBundles bundles;

    private final SettingReader reader;

    /** @param connection a service connection; never Boot's own view of the properties */
    public SpringSettings(
            ClusterName clusterName,
            KafkaProperties properties,
            @Nullable KafkaConnectionDetails connection,
            @Nullable SslBundles bundles,
            Environment environment) {
        this.prefix = clusterName.kafkaPrefix();
        this.properties = properties;
        this.connection = connection;
        this.bundles = bundles;
        this.reader = new SettingReader(environment);
    }

    public KafkaProperties properties() {
        return properties;
    }

    public String prefix() {
        return prefix;
    }

    public boolean hasServiceConnection() {
        return connection != null;
    }

    /** Boot's serializers, which a client file may override. */
    Map<String, Object> bootDefaults(ClientRole role) {
        KafkaProperties defaults = new KafkaProperties();
        return role == ClientRole.PRODUCER
                ? Map.of(
                        "key.serializer",
                        defaults.getProducer().getKeySerializer(),
                        "value.serializer",
                        defaults.getProducer().getValueSerializer())
                : Map.of(
                        "key.deserializer",
                        defaults.getConsumer().getKeyDeserializer(),
                        "value.deserializer",
                        defaults.getConsumer().getValueDeserializer());
    }

    Map<String, Object> client(ClientRole role) {

        boolean producer = role == ClientRole.PRODUCER;
        Map<String, Object> values = build(
                () -> BootVersions.client(properties, role),
                producer ? KafkaConnectionDetails::getProducer : KafkaConnectionDetails::getConsumer);
        for (String key : List.of(
                "key.serializer", "value.serializer", "key.deserializer", "value.deserializer", "isolation.level")) {
            if (raw(role, key) == null && !isBound(role.label() + "." + key.replace('.', '-'))) {
                values.remove(key);
            }
        }
        if (connection == null) {
            values.remove(Addresses.KEY);
            address(role).ifPresent(address -> values.put(Addresses.KEY, address.value()));
            applySecurity(
                    values,
                    producer
                            ? properties.getProducer().getSsl()
                            : properties.getConsumer().getSsl(),
                    producer
                            ? properties.getProducer().getSecurity()
                            : properties.getConsumer().getSecurity());
        }
        return values;
    }

    /** The result has no address unless the whole cluster was given one. */
    Map<String, Object> admin(KafkaProperties withAdmin) {
        KafkaProperties.Admin admin = withAdmin.getAdmin();
        Map<String, Object> values = build(() -> BootVersions.admin(withAdmin), KafkaConnectionDetails::getAdmin);
        if (connection == null) {
            values.remove(Addresses.KEY);
            Optional.<Object>ofNullable(admin.getProperties().get(Addresses.KEY))
                    .or(() -> sharedAddress().map(Address::value))
                    .ifPresent(address -> values.put(Addresses.KEY, address));
            applySecurity(values, admin.getSsl(), admin.getSecurity());
        }
        return values;
    }

    Optional<String> addressOrigin(ClientRole role) {
        return connection != null
                ? Optional.of("a service connection")
                : address(role).map(Address::key);
    }

    private Optional<Address> address(ClientRole role) {
        String client = prefix + "." + role.label();
        return listAt(client + ".bootstrap-servers")
                .or(this::sharedAddress)
                .or(() -> Optional.ofNullable(raw(role, Addresses.KEY))
                        .map(raw -> new Address(client + ".properties." + Addresses.KEY, raw)));
    }

    private Optional<Address> sharedAddress() {
        return listAt(prefix + ".bootstrap-servers")
                // Code may have set the address on Boot's properties bean.
                .or(() -> Optional.of(properties.getBootstrapServers())
                        .filter(servers ->
                                !servers.isEmpty() && !servers.equals(new KafkaProperties().getBootstrapServers()))
                        .map(servers -> new Address("the KafkaProperties bean", servers)))
                .or(() -> Optional.ofNullable(properties.getProperties().get(Addresses.KEY))
                        .map(raw -> new Address(prefix + ".properties." + Addresses.KEY, raw)));
    }

    private Optional<Address> listAt(String key) {
        List<String> servers = reader.list(key);
        return servers.isEmpty() ? Optional.empty() : Optional.of(new Address(key, servers));
    }

    private @Nullable String raw(ClientRole role, String key) {
        Map<String, String> own = role == ClientRole.PRODUCER
                ? properties.getProducer().getProperties()
                : properties.getConsumer().getProperties();
        return own.containsKey(key) ? own.get(key) : properties.getProperties().get(key);
    }

    private boolean isBound(String key) {
        return reader.text(prefix + "." + key).isPresent();
    }

    private Map<String, Object> build(
            Supplier<Map<String, Object>> fromProperties,
            Function<KafkaConnectionDetails, KafkaConnectionDetails.Configuration> fromConnection) {
        try {
            Map<String, Object> values = new HashMap<>(fromProperties.get());
            if (connection != null) {
                KafkaConnectionDetails.Configuration given = fromConnection.apply(connection);
                values.put(Addresses.KEY, given.getBootstrapServers());
                Optional.ofNullable(given.getSecurityProtocol())
                        .filter(StringUtils::hasLength)
                        .ifPresent(protocol -> values.put(ClientValues.PROTOCOL, protocol));
                Optional.ofNullable(given.getSslBundle()).ifPresent(bundle -> applyBundle(values, bundle));
            }
            return values;
        } catch (MutuallyExclusiveConfigurationPropertiesException e) {
            // Boot's message would name the primary's keys for any cluster.
            throw new InvalidSettingException(
                    String.join(" and ", e.getConfiguredNames()).replace("spring.kafka", prefix) + " are both set.",
                    "Keep one of them.");
        }
    }

    /** What Boot's own connection details add. */
    private void applySecurity(Map<String, Object> values, KafkaProperties.Ssl ssl, KafkaProperties.Security security) {
        Stream.of(security.getProtocol(), properties.getSecurity().getProtocol())
                .filter(StringUtils::hasLength)
                .findFirst()
                .ifPresent(protocol -> values.put(ClientValues.PROTOCOL, protocol));
        Stream.of(ssl.getBundle(), properties.getSsl().getBundle())
                .filter(StringUtils::hasLength)
                .findFirst()
                .ifPresent(name -> {
                    if (bundles == null || !bundles.getBundleNames().contains(name)) {
                        throw InvalidSettingException.of(
                                prefix + ".ssl.bundle",
                                name,
                                "there is no such SSL bundle",
                                "Define it under spring.ssl.bundle.");
                    }
                    applyBundle(values, bundles.getBundle(name));
                });
    }

    private static void applyBundle(Map<String, Object> values, SslBundle bundle) {
        values.put(SslConfigs.SSL_ENGINE_FACTORY_CLASS_CONFIG, SslBundleSslEngineFactory.class);
        values.put(SslBundle.class.getName(), bundle);
    }

    private record Address(String key, Object value) {
        Address {
            Addresses.check(key, value);
        }
    }
}
