package dev.twinkafka.internal.autoconfigure.schema;

import dev.twinkafka.internal.schema.rest.RegistrySettings;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The login and TLS keys that an application gives its serializers in a Kafka client's settings. */
final class SerializerLogin {

    private static final String LOGIN = "(basic|bearer)\\.auth\\..+";

    /** Each is taken whole or not at all: half of one login and half of another is neither. */
    private static final List<Group> GROUPS = List.of(
            new Group(LOGIN, SerializerLogin::hasLogin),
            Group.unlessSet("ssl\\.truststore\\..+", "ssl.truststore.location", "ssl.truststore.certificates"),
            Group.unlessSet("ssl\\.key(store)?\\..+", "ssl.keystore.location", "ssl.keystore.key"),
            Group.unlessSet("ssl\\.(?!truststore\\.|key(store)?\\.).+"));

    private SerializerLogin() {}

    /** Fills in what a registry's keys leave open, if the Kafka client names the same registry. */
    static void addTo(Map<String, String> keys, Map<String, Object> kafka) {
        Map<String, String> written = new HashMap<>();
        kafka.forEach((key, value) -> {
            if (key.startsWith("schema.registry.") || key.matches(LOGIN)) {
                written.put(key, value.toString());
            }
        });
        Map<String, String> theirs = RegistryProperties.clientKeysIn(written);
        String url = keys.get(RegistryProperties.URL);
        String theirUrl = theirs.get(RegistryProperties.URL);
        if (url == null
                || theirUrl == null
                || !RegistrySettings.addresses(url).equals(RegistrySettings.addresses(theirUrl))) {
            return;
        }
        boolean takesUrlLogin = !hasLogin(keys) && theirUrl.contains("@");
        for (Group group : GROUPS) {
            if (!group.isSettled().test(keys)) {
                theirs.forEach((key, value) -> {
                    if (key.matches(group.names()) && !isSet(keys, key)) {
                        keys.put(key, value);
                    }
                });
            }
        }
        if (takesUrlLogin) {
            keys.put(RegistryProperties.URL, theirUrl);
        }
    }

    private static boolean hasLogin(Map<String, String> keys) {
        return keys.getOrDefault(RegistryProperties.URL, "").contains("@")
                || "SASL_INHERIT".equalsIgnoreCase(keys.get("basic.auth.credentials.source"))
                || isSet(
                        keys,
                        "basic.auth.user.info",
                        "bearer.auth.token",
                        "bearer.auth.credentials.source",
                        "bearer.auth.issuer.endpoint.url");
    }

    private static boolean isSet(Map<String, String> keys, String... anyOf) {
        return Stream.of(anyOf).anyMatch(name -> !keys.getOrDefault(name, "").isBlank());
    }

    private record Group(String names, Predicate<Map<String, String>> isSettled) {

        static Group unlessSet(String names, String... anyOf) {
            return new Group(names, keys -> isSet(keys, anyOf));
        }
    }
}
