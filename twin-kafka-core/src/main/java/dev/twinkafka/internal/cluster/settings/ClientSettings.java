package dev.twinkafka.internal.cluster.settings;

import java.util.Map;

/**
 * What configuration says about one of a cluster's two clients.
 *
 * @param enabled false if the client must never be built
 * @param values the Kafka client's settings, which hold secrets
 * @param addressOrigin where the address came from
 * @param addressIsDefault true if nobody gave this cluster an address
 * @param registryKeys the schema registry's keys that the client file holds
 */
public record ClientSettings(
        boolean enabled,
        Map<String, Object> values,
        String addressOrigin,
        boolean addressIsDefault,
        Map<String, String> registryKeys) {

    public static boolean isRegistryKey(String key) {
        return key.startsWith("schema.registry.") || key.startsWith("basic.auth.") || key.startsWith("bearer.auth.");
    }

    public boolean hasAddress() {
        return values.containsKey(Addresses.KEY);
    }

    public ClientSettings withValues(Map<String, Object> newValues) {
        return new ClientSettings(enabled, Map.copyOf(newValues), addressOrigin, addressIsDefault, registryKeys);
    }

    /** Leaves out the values. */
    @Override
    public String toString() {
        return Addresses.in(values) + " from " + addressOrigin;
    }
}
