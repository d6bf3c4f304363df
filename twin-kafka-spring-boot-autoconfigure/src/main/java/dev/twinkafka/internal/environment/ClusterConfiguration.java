package dev.twinkafka.internal.environment;

import static java.util.Objects.requireNonNullElse;

import dev.twinkafka.internal.cluster.settings.Addresses;
import dev.twinkafka.internal.cluster.settings.ClientRole;
import dev.twinkafka.internal.cluster.settings.ClientSettings;
import dev.twinkafka.internal.cluster.settings.ClientValues;
import dev.twinkafka.internal.cluster.settings.ClusterName;
import dev.twinkafka.internal.cluster.settings.ClusterSettings;
import dev.twinkafka.internal.cluster.settings.ConnectionKeys;
import dev.twinkafka.internal.cluster.settings.HeaderNames;
import dev.twinkafka.internal.cluster.settings.HealthSettings;
import dev.twinkafka.internal.cluster.settings.Vendor;
import dev.twinkafka.internal.config.InvalidSettingException;
import dev.twinkafka.internal.config.TokenEndpoints;
import java.time.Duration;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.core.env.Environment;
import org.springframework.core.io.ResourceLoader;

/** Reads and checks all that Spring's environment says about one cluster, before any client is built. */
public final class ClusterConfiguration {

    private final ClusterName clusterName;
    private final SettingReader reader;
    private final SpringSettings spring;
    private final ClusterSettings settings;
    private final @Nullable Vendor declaredVendor;

    public ClusterConfiguration(
            ClusterName clusterName, SpringSettings spring, Environment environment, ResourceLoader loader) {
        this.clusterName = clusterName;
        this.reader = new SettingReader(environment);
        this.spring = spring;
        String alias = readAlias();
        String controlTopic = readControlTopic();
        String identity = reader.text(clusterName.key("kafka.cluster.identity")).orElse(null);
        HeaderNames headerNames = new HeaderNames(
                inherited("kafka.correlation.id.header", reader::text).orElse(HeaderNames.DEFAULTS.correlationId()),
                inherited("kafka.trace.id.header", reader::text).orElse(null),
                inherited("kafka.traceparent.header", reader::text).orElse(HeaderNames.STANDARD_TRACEPARENT));
        HealthSettings health = new HealthSettings(
                inherited("kafka.health.timeout", this::readTimeout).orElse(Duration.ofSeconds(5)),
                inherited("kafka.health.startup.grace", reader::duration).orElse(Duration.ofSeconds(30)),
                reader.flag(clusterName.key("kafka.health.required")).orElse(true));
        this.declaredVendor = reader.get(clusterName.key("kafka.cluster.vendor"), Vendor.class)
                .orElse(null);
        boolean mentioned = isMentioned(spring.prefix(), environment);
        ClientSettingsReader clients = new ClientSettingsReader(clusterName, spring, environment, loader);
        ClientSettings ownProducer = clients.read(ClientRole.PRODUCER);
        ClientSettings ownConsumer = clients.read(ClientRole.CONSUMER);
        this.settings = new ClusterSettings(
                clusterName,
                alias,
                Optional.ofNullable(identity),
                controlTopic,
                headerNames,
                health,
                declaredVendor,
                mentioned,
                complete(ClientRole.PRODUCER, ownProducer, ownConsumer, environment),
                complete(ClientRole.CONSUMER, ownConsumer, ownProducer, environment));
    }

    private static boolean isMentioned(String prefix, Environment environment) {
        int depth = ConfigurationPropertyName.of(prefix).getNumberOfElements();
        return GivenKey.under(prefix, ClusterVariables.sources(environment))
                .anyMatch(key -> !environment.resolvePlaceholders(key.value()).isBlank()
                        && !GivenKey.below(key.name(), depth).startsWith("health"));
    }

    public ClusterSettings settings() {
        return settings;
    }

    public SpringSettings spring() {
        return spring;
    }

    /** Boot's admin settings, completed from the producer's, or from the consumer's where the producer is off. */
    public Map<String, Object> admin(BootProperties properties) {
        Map<String, Object> client =
                (settings.producer().enabled() ? settings.producer() : settings.consumer()).values();
        Map<String, Object> admin;
        try {
            admin = ClientValues.tidy(
                    spring.admin(properties),
                    AdminClientConfig.configDef(),
                    client.getOrDefault(ClientValues.MECHANISM, ""));
        } catch (InvalidSettingException e) {
            throw e.in(spring.prefix() + " (admin)");
        }
        // Another address may be another listener, with other security.
        if (!admin.containsKey(Addresses.KEY) || Addresses.in(admin).equals(Addresses.in(client))) {
            admin = ConnectionKeys.borrow(admin, client);
        }
        admin.put(Addresses.KEY, Addresses.in(admin));
        TokenEndpoints.allow(admin);
        return settings.vendor(admin).withLimits(admin, ClientRole.CONSUMER);
    }

    /** Fills in what is lowest in precedence: the other client's connection, the default address, the vendor's limits. */
    private ClientSettings complete(
            ClientRole role, ClientSettings client, ClientSettings other, Environment environment) {
        ClientSettings addressed = client;
        if (!client.hasAddress()) {
            addressed = other.hasAddress()
                    ? new ClientSettings(
                            client.enabled(),
                            ConnectionKeys.borrow(client.values(), other.values()),
                            other.addressOrigin(),
                            false,
                            client.registryKeys())
                    : withDefaultAddress(role, client, environment);
        }
        Vendor vendor = requireNonNullElse(declaredVendor, Vendor.at(Addresses.in(addressed.values())));
        vendor.warnAboveLimits(addressed.values(), clusterName.label() + " " + role.label());
        TokenEndpoints.allow(addressed.values());
        return addressed.withValues(vendor.withLimits(addressed.values(), role));
    }

    private ClientSettings withDefaultAddress(ClientRole role, ClientSettings client, Environment environment) {
        String variable = clusterName
                .key("kafka.bootstrap-servers")
                .replaceAll("[.-]", "_")
                .toUpperCase(Locale.ROOT);
        Map<String, Object> values = new HashMap<>(client.values());
        Optional<String> shared = client.enabled() ? Optional.empty() : spring.addressOrigin(role);
        if (shared.isPresent()) {
            // Both clients are off, but health still needs a way in.
            values.putAll(ConnectionKeys.of(spring.client(role)));
            return new ClientSettings(false, values, shared.get(), false, Map.of());
        }
        String address = environment.getProperty(variable, "");
        boolean unset = address.isBlank();
        if (unset
                && client.enabled()
                && !client.addressOrigin().isEmpty()
                && !reader.list(role.fileKey(clusterName)).isEmpty()) {
            throw new InvalidSettingException(
                    client.addressOrigin() + ": " + Addresses.KEY + " is not set, here or anywhere else.",
                    "Add it to the file, or set " + spring.prefix() + ".bootstrap-servers.");
        }
        if (unset && !clusterName.isBuiltIn()) {
            throw InvalidSettingException.of(
                    spring.prefix() + ".bootstrap-servers",
                    null,
                    "the cluster '" + clusterName + "' has other settings, and no address",
                    "Set it, or correct the cluster's name in those settings.");
        }
        values.put(Addresses.KEY, unset ? "127.0.0.1:" + (clusterName.isPrimary() ? 9092 : 8092) : address);
        Addresses.check(variable, values.get(Addresses.KEY));
        values.put(Addresses.KEY, Addresses.in(values));
        return new ClientSettings(
                client.enabled(), values, unset ? ClusterSettings.BUILT_IN : variable, true, client.registryKeys());
    }

    private <T> Optional<T> inherited(String key, Function<String, Optional<T>> read) {
        return read.apply(clusterName.key(key)).or(() -> read.apply(key));
    }

    private Optional<Duration> readTimeout(String key) {
        Optional<Duration> timeout = reader.duration(key);
        if (timeout.filter(value -> value.toMillis() == 0 || value.toHours() > 0)
                .isPresent()) {
            throw InvalidSettingException.of(
                    key,
                    reader.text(key).orElse(""),
                    "it must be at least 1ms and below an hour",
                    "Use a duration such as 5s.");
        }
        return timeout;
    }

    private String readControlTopic() {
        String key = "twin-kafka.control-topic";
        String name = reader.text(key).orElse("__twin-control");
        if (!name.matches("[A-Za-z0-9._-]{3,238}")) {
            throw InvalidSettingException.of(
                    key, name, "it is not a topic's name", "Use 3 to 238 letters, digits, '.', '_' and '-'.");
        }
        return name;
    }

    private String readAlias() {
        String key = clusterName.key("kafka.cluster.alias");
        String name = reader.text(key).orElse(clusterName.label());
        if (!name.matches("[A-Za-z0-9._-]+")) {
            throw InvalidSettingException.of(
                    key, name, "it becomes part of topic names", "Use letters, digits, '.', '_' and '-'.");
        }
        return name;
    }
}
