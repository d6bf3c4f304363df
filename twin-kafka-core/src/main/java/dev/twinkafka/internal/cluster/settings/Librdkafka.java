package dev.twinkafka.internal.cluster.settings;

import dev.twinkafka.internal.config.InvalidSettingException;
import dev.twinkafka.internal.config.Jaas;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Translates the keys of librdkafka, which cloud consoles hand out, into the Java client's. */
final class Librdkafka {

    private static final Map<String, String> RENAMED = Map.of(
            "sasl.mechanisms", "sasl.mechanism",
            "metadata.broker.list", "bootstrap.servers",
            "compression.codec", "compression.type",
            "queue.buffering.max.ms", "linger.ms",
            "request.required.acks", "acks",
            "message.timeout.ms", "delivery.timeout.ms",
            "ssl.ca.location", "ssl.truststore.location",
            "ssl.ca.pem", "ssl.truststore.certificates",
            "ssl.certificate.pem", "ssl.keystore.certificate.chain",
            "ssl.key.pem", "ssl.keystore.key");

    private static final String MECHANISM = "sasl.mechanism";

    private Librdkafka() {}

    static void translate(Map<String, Object> settings) {
        if (settings.containsKey("ssl.ca.location") || settings.containsKey("ssl.ca.pem")) {
            settings.putIfAbsent("ssl.truststore.type", "PEM");
        }
        if (settings.containsKey("ssl.key.pem")) {
            settings.putIfAbsent("ssl.keystore.type", "PEM");
        }
        for (String key : List.of("ssl.certificate.location", "ssl.key.location")) {
            if (settings.containsKey(key)) {
                throw new InvalidSettingException(
                        key + " is librdkafka's key, and the Java client has no equal.",
                        "Put the key and the certificate in one file, and set ssl.keystore.location and ssl.keystore.type=PEM.");
            }
        }
        RENAMED.forEach((theirs, ours) -> rename(settings, theirs, ours));
        settings.computeIfPresent(
                "ssl.endpoint.identification.algorithm", (key, value) -> "none".equals(value) ? "" : value);
    }

    /** Turns {@code sasl.username} and {@code sasl.password}, or an OAuth client's id and secret, into a JAAS entry. */
    static void translateLogin(Map<String, Object> settings, Object mechanism) {
        Object username = settings.remove("sasl.username");
        Object password = settings.remove("sasl.password");
        if (username != null || password != null) {
            if (username == null || password == null) {
                throw new InvalidSettingException(
                        (username == null ? "sasl.username" : "sasl.password") + " is missing.",
                        "Set both sasl.username and sasl.password.");
            }
            login(
                    settings,
                    "sasl.username",
                    passwordModule(mechanism),
                    Map.of("username", username.toString(), "password", password.toString()));
        }
        Object id = settings.remove("sasl.oauthbearer.client.id");
        Object secret = settings.remove("sasl.oauthbearer.client.secret");
        if (id != null || secret != null) {
            if (id == null || secret == null) {
                throw new InvalidSettingException(
                        "Only one of sasl.oauthbearer.client.id and sasl.oauthbearer.client.secret is set.",
                        "Set both.");
            }
            login(
                    settings,
                    "sasl.oauthbearer.client.id",
                    "org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginModule",
                    Map.of("clientId", id.toString(), "clientSecret", secret.toString()));
            settings.putIfAbsent(
                    "sasl.login.callback.handler.class",
                    "org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginCallbackHandler");
        }
    }

    private static void login(Map<String, Object> settings, String key, String module, Map<String, String> options) {
        Object existing = settings.putIfAbsent(Jaas.KEY, Jaas.entry(module, options));
        if (existing != null
                && Jaas.options(Jaas.checked(existing.toString()))
                        .filter(given -> given.entrySet().containsAll(options.entrySet()))
                        .isEmpty()) {
            throw new InvalidSettingException(
                    key + " and " + Jaas.KEY + " give different credentials.", "Keep one of the two.");
        }
    }

    private static String passwordModule(Object mechanism) {
        String name = mechanism.toString().toUpperCase(Locale.ROOT);
        if (name.equals("PLAIN")) {
            return "org.apache.kafka.common.security.plain.PlainLoginModule";
        }
        if (name.startsWith("SCRAM-")) {
            return "org.apache.kafka.common.security.scram.ScramLoginModule";
        }
        throw InvalidSettingException.of(
                MECHANISM,
                name.isEmpty() ? null : name,
                "sasl.username and sasl.password need a mechanism that takes a password",
                "Set it to PLAIN, SCRAM-SHA-256 or SCRAM-SHA-512.");
    }

    private static void rename(Map<String, Object> settings, String theirs, String ours) {
        Object value = settings.remove(theirs);
        Object existing = value == null ? null : settings.putIfAbsent(ours, value);
        if (existing != null && !existing.toString().equalsIgnoreCase(String.valueOf(value))) {
            throw new InvalidSettingException(
                    theirs + " and " + ours + " are one setting, with two different values.",
                    "Keep " + ours + ", the Java spelling.");
        }
    }
}
