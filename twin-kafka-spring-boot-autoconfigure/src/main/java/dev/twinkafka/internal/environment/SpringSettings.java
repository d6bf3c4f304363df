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
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.config.SslConfigs;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.source.MutuallyExclusiveConfigurationPropertiesException;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.boot.ssl.SslBundles;
import org.springframework.core.env.Environment;
import org.springframework.util.StringUtils;

/** The client settings that Boot's property tree and a service connection give one cluster, apart from Boot's defaults. */
public final class SpringSettings {

    private final String prefix;

    private final BootProperties properties;

    private final @Nullable Object connection;

    private final @Nullable SslBundles bundles;

    private final SettingReader reader;

    /** @param connection a service connection; never Boot's own view of the properties */
    public SpringSettings(
            ClusterName clusterName,
            BootProperties properties,
            @Nullable Object connection,
            @Nullable SslBundles bundles,
            Environment environment) {
        this.prefix = clusterName.kafkaPrefix();
        this.properties = properties;
        this.connection = connection;
        this.bundles = bundles;
        this.reader = new SettingReader(environment);
    }

    public BootProperties properties() {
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
        BootProperties defaults = BootProperties.defaults().part(role.label());
        String kind = role == ClientRole.PRODUCER ? "serializer" : "deserializer";
        return Stream.of("key", "value")
                .collect(Collectors.toMap(
                        side -> side + "." + kind,
                        side -> defaults.get(side + StringUtils.capitalize(kind), Object.class)
                                .orElseThrow()));
    }

    Map<String, Object> client(ClientRole role) {

        Map<String, Object> values =
                build(properties, role == ClientRole.PRODUCER ? BootLine.Client.PRODUCER : BootLine.Client.CONSUMER);
        for (String key : List.of(
                "key.serializer", "value.serializer", "key.deserializer", "value.deserializer", "isolation.level")) {
            if (raw(role, key) == null && !isBound(role.label() + "." + key.replace('.', '-'))) {
                values.remove(key);
            }
        }
        if (connection == null) {
            values.remove(Addresses.KEY);
            address(role).ifPresent(address -> values.put(Addresses.KEY, address.value()));
            applySecurity(values, properties.part(role.label()));
        }
        return values;
    }

    /** The result has no address unless the whole cluster was given one. */
    Map<String, Object> admin(BootProperties withAdmin) {
        BootProperties admin = withAdmin.part("admin");
        Map<String, Object> values = build(withAdmin, BootLine.Client.ADMIN);
        if (connection == null) {
            values.remove(Addresses.KEY);
            Optional.<Object>ofNullable(admin.raw().get(Addresses.KEY))
                    .or(() -> sharedAddress().map(Address::value))
                    .ifPresent(address -> values.put(Addresses.KEY, address));
            applySecurity(values, admin);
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
                .or(() -> properties
                        .get("bootstrapServers", List.class)
                        .filter(servers -> !servers.isEmpty()
                                && !servers.equals(BootProperties.defaults()
                                        .get("bootstrapServers", List.class)
                                        .orElse(null)))
                        .map(servers -> new Address("the KafkaProperties bean", servers)))
                .or(() -> Optional.ofNullable(properties.raw().get(Addresses.KEY))
                        .map(raw -> new Address(prefix + ".properties." + Addresses.KEY, raw)));
    }

    private Optional<Address> listAt(String key) {
        List<String> servers = reader.list(key);
        return servers.isEmpty() ? Optional.empty() : Optional.of(new Address(key, servers));
    }

    private @Nullable String raw(ClientRole role, String key) {
        Map<String, String> own = properties.part(role.label()).raw();
        return own.containsKey(key) ? own.get(key) : properties.raw().get(key);
    }

    private boolean isBound(String key) {
        return reader.text(prefix + "." + key).isPresent();
    }

    private Map<String, Object> build(BootProperties from, BootLine.Client client) {
        try {
            Map<String, Object> values = new HashMap<>(BootLine.CURRENT.settings(from.bean(), client));
            if (connection != null) {
                BootLine.Connection given = BootLine.CURRENT.connection(connection, client);
                values.put(Addresses.KEY, given.servers());
                Optional.ofNullable(given.protocol())
                        .filter(StringUtils::hasLength)
                        .ifPresent(protocol -> values.put(ClientValues.PROTOCOL, protocol));
                Optional.ofNullable(given.bundle()).ifPresent(bundle -> applyBundle(values, bundle));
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
    private void applySecurity(Map<String, Object> values, BootProperties client) {
        ownOrShared(client, "security.protocol").ifPresent(protocol -> values.put(ClientValues.PROTOCOL, protocol));
        ownOrShared(client, "ssl.bundle").ifPresent(name -> {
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

    private Optional<String> ownOrShared(BootProperties client, String path) {
        return Stream.of(client, properties)
                .flatMap(each -> each.text(path).stream())
                .filter(StringUtils::hasLength)
                .findFirst();
    }

    private static void applyBundle(Map<String, Object> values, SslBundle bundle) {
        values.put(
                SslConfigs.SSL_ENGINE_FACTORY_CLASS_CONFIG,
                BootLine.CURRENT.types().sslEngineFactory());
        values.put(SslBundle.class.getName(), bundle);
    }

    private record Address(String key, Object value) {
        Address {
            Addresses.check(key, value);
        }
    }
}
