package dev.twinkafka.internal.environment;

import dev.twinkafka.internal.cluster.settings.Addresses;
import dev.twinkafka.internal.cluster.settings.ClientRole;
import dev.twinkafka.internal.cluster.settings.ClientSettings;
import dev.twinkafka.internal.cluster.settings.ClientValues;
import dev.twinkafka.internal.cluster.settings.ClusterName;
import dev.twinkafka.internal.cluster.settings.GroupProtocol;
import dev.twinkafka.internal.config.InvalidSettingException;
import dev.twinkafka.internal.config.Jaas;
import java.util.HashMap;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.core.env.Environment;
import org.springframework.core.io.ResourceLoader;

/** Merges one client's settings. Highest first: a service connection, Spring's configuration, the client file. */
final class ClientSettingsReader {

    private static final Logger LOG = LoggerFactory.getLogger(ClientSettingsReader.class);

    private final ClusterName clusterName;

    private final SpringSettings spring;

    private final Environment environment;

    private final ResourceLoader loader;

    ClientSettingsReader(
            ClusterName clusterName, SpringSettings spring, Environment environment, ResourceLoader loader) {
        this.clusterName = clusterName;
        this.spring = spring;
        this.environment = environment;
        this.loader = loader;
    }

    /** The result has no address if none of the three sources gives one. */
    ClientSettings read(ClientRole role) {
        if (!new SettingReader(environment).flag(role.enabledKey(clusterName)).orElse(true)) {
            // Its file is not read: a one-way deployment need not hold that credential.
            return new ClientSettings(false, spring.bootDefaults(role), "", false, Map.of());
        }
        String defaultLocation = role.defaultFile(clusterName);
        PropertyFile file = PropertyFile.find(environment, loader, role.fileKey(clusterName), defaultLocation)
                .orElse(new PropertyFile("", Map.of()));
        if (file.values().isEmpty()
                && !file.location().isEmpty()
                && !file.location().equals(defaultLocation)) {
            throw InvalidSettingException.of(
                    role.fileKey(clusterName),
                    file.location(),
                    "the file holds no settings",
                    "Fill it in, or remove the key.");
        }
        Map<String, Object> fromSpring = spring.client(role);
        Map<String, Object> values = new HashMap<>(spring.bootDefaults(role));
        values.putAll(tidy(file.location(), file.values(), role, fromSpring));
        values.putAll(tidy(spring.prefix() + " (" + role.label() + ")", fromSpring, role, values));
        GroupProtocol.refuseConflict(values, "The " + clusterName.label() + " " + role.label());
        requireMechanism(values, file.location().isEmpty() ? spring.prefix() : file.location());
        warnOfIgnoredSecurity(values, role);
        if (values.containsKey(Addresses.KEY)) {
            values.put(Addresses.KEY, Addresses.in(values));
        }
        Map<String, String> registryKeys = new HashMap<>(file.values());
        registryKeys.keySet().removeIf(key -> !ClientSettings.isRegistryKey(key));
        return new ClientSettings(
                true,
                Map.copyOf(values),
                spring.addressOrigin(role).orElse(file.location()),
                false,
                Map.copyOf(registryKeys));
    }

    private static Map<String, Object> tidy(
            String place, Map<String, ?> source, ClientRole role, Map<String, Object> otherSource) {
        try {
            for (String key : source.keySet()) {
                if (key.startsWith("spring.kafka.")
                        || key.startsWith("secondary.kafka.")
                        || key.startsWith(ClusterName.MAP)
                        || key.equals("bootstrap-servers")) {
                    throw new InvalidSettingException(
                            key + " is Spring's key, and a Kafka client would ignore it.",
                            "Use Kafka's own keys here, such as bootstrap.servers, or move it to application.properties.");
                }
            }
            return ClientValues.tidy(source, role.definition(), otherSource.getOrDefault(ClientValues.MECHANISM, ""));
        } catch (InvalidSettingException e) {
            throw e.in(place);
        }
    }

    /** Kafka's default is Kerberos, whose errors say nothing to someone who has a password. */
    private static void requireMechanism(Map<String, Object> values, String place) {
        boolean hasPassword = String.valueOf(values.get(Jaas.KEY)).matches("(?s).*(Plain|Scram)LoginModule.*");
        if (hasPassword
                && String.valueOf(values.get(ClientValues.PROTOCOL)).startsWith("SASL")
                && values.getOrDefault(ClientValues.MECHANISM, "").toString().isEmpty()) {
            throw InvalidSettingException.of(
                            ClientValues.MECHANISM,
                            null,
                            "Kafka would try Kerberos with a password login",
                            "Set it to PLAIN, SCRAM-SHA-256 or SCRAM-SHA-512.")
                    .in(place);
        }
    }

    private void warnOfIgnoredSecurity(Map<String, Object> values, ClientRole role) {
        String protocol =
                values.getOrDefault(ClientValues.PROTOCOL, "PLAINTEXT").toString();
        for (String prefix : Addresses.protocolPrefixes(values.get(Addresses.KEY))) {
            if (!prefix.equals(protocol)) {
                LOG.warn(
                        "The {} {}'s address starts with {}://, but Kafka ignores that and uses security.protocol, which is {}",
                        clusterName.label(),
                        role.label(),
                        prefix,
                        protocol);
            }
        }
        if (values.containsKey(Jaas.KEY) && !protocol.startsWith("SASL")) {
            LOG.warn(
                    "The {} {} has SASL credentials, but does not use them because security.protocol is {}",
                    clusterName.label(),
                    role.label(),
                    protocol);
        }
    }
}
