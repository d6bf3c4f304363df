package dev.twinkafka.internal.cluster.settings;

import static java.util.Objects.requireNonNull;

import dev.twinkafka.internal.config.InvalidSettingException;
import dev.twinkafka.internal.config.Jaas;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigException;

/** Tidies and checks the client settings from one source, so that a wrong one fails start-up with its place named. */
public final class ClientValues {

    public static final String PROTOCOL = "security.protocol";

    public static final String MECHANISM = "sasl.mechanism";

    private static final Set<String> MECHANISMS =
            Set.of("PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512", "OAUTHBEARER", "GSSAPI", "AWS_MSK_IAM");

    private ClientValues() {}

    /** @param fallbackMechanism the SASL mechanism from the other source, for a source that gives only a password */
    public static Map<String, Object> tidy(Map<String, ?> source, ConfigDef definition, Object fallbackMechanism) {
        Map<String, Object> settings = new LinkedHashMap<>(source);
        Librdkafka.translate(settings);
        Librdkafka.translateLogin(settings, settings.getOrDefault(MECHANISM, fallbackMechanism));
        Map<String, ConfigDef.ConfigKey> known = definition.configKeys();
        // With config providers, Kafka fills in what is left in braces when it builds the client.
        settings.replaceAll((key, value) ->
                value instanceof String text && known.containsKey(key) && !text.matches("(?s).*\\$\\{[^}]+:[^}]+}.*")
                        ? tidy(requireNonNull(known.get(key)), text)
                        : value);
        return settings;
    }

    private static String tidy(ConfigDef.ConfigKey key, String given) {
        if (key.name.equals(Jaas.KEY)) {
            return given.isBlank() ? given : Jaas.checked(given);
        }
        if (key.type == ConfigDef.Type.PASSWORD || key.type == ConfigDef.Type.CLASS) {
            return given;
        }
        String value = given.strip().replaceFirst("^([\"'])(.*)\\1$", "$2");
        String upper = value.toUpperCase(Locale.ROOT);
        if (key.name.equals(PROTOCOL) || key.name.equals(MECHANISM) && MECHANISMS.contains(upper)) {
            value = upper;
        }
        if (key.name.equals(Addresses.KEY)) {
            Addresses.check(key.name, value);
        } else if (key.name.equals(MECHANISM) && !value.matches("[\\w-]*")) {
            throw InvalidSettingException.of(
                    MECHANISM,
                    firstWord(value),
                    "it is not the name of a mechanism",
                    "Use one name, such as PLAIN, with nothing after it.");
        } else if (!(key.name.equals(GroupProtocol.KEY) && GroupProtocol.isAuto(value))) {
            validate(key, value);
        }
        return value;
    }

    private static void validate(ConfigDef.ConfigKey key, String value) {
        try {
            Object parsed = ConfigDef.parseType(key.name, value, key.type);
            if (key.validator != null) {
                key.validator.ensureValid(key.name, parsed);
            }
        } catch (ConfigException e) {
            String allowed = key.validator == null ? "" : " in " + key.validator;
            throw InvalidSettingException.of(
                    key.name,
                    firstWord(value),
                    "Kafka does not accept that",
                    "Use a value of type " + key.type.name().toLowerCase(Locale.ROOT) + allowed
                            + ", with nothing after it on the line.");
        }
    }

    /** A stray backslash joins the next line, which may hold a secret, to this value. */
    private static String firstWord(String value) {
        return value.replaceFirst("(?s)[\\s=].*", "...");
    }
}
