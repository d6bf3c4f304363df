package dev.twinkafka.internal.cluster.settings;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * All that configuration says about one cluster.
 *
 * @param controlTopic the same on every cluster, unless its vendor does not allow that name
 * @param mentioned whether the user has said anything about the cluster, apart from how to judge its health
 */
public record ClusterSettings(
        ClusterName clusterName,
        String alias,
        Optional<String> identity,
        String controlTopic,
        HeaderNames headerNames,
        HealthSettings health,
        @Nullable Vendor declaredVendor,
        boolean mentioned,
        ClientSettings producer,
        ClientSettings consumer) {

    /** The origin of an address that nothing set. */
    public static final String BUILT_IN = "the default";

    public ClusterSettings {
        controlTopic = vendorOf(declaredVendor, producer, consumer).ownTopic(controlTopic);
    }

    private static Vendor vendorOf(@Nullable Vendor declared, ClientSettings producer, ClientSettings consumer) {
        return declared != null
                ? declared
                : Vendor.at(Addresses.in((producer.enabled() ? producer : consumer).values()));
    }

    public Vendor vendor() {
        return vendorOf(declaredVendor, producer, consumer);
    }

    /** Where routes store the runs of batches that they forward to it. */
    public String runsTopic() {
        return vendor().ownTopic("__twin-runs");
    }

    public List<String> ownTopics() {
        return List.of(controlTopic, heartbeatTopic(), runsTopic());
    }

    /** Whether the alias was set, and is not just the cluster's name. */
    public boolean hasOwnAlias() {
        return !alias.equals(clusterName.label());
    }

    /** Where the members of a switchover show that they are alive. */
    public String heartbeatTopic() {
        return controlTopic + "-heartbeats";
    }

    public ClientSettings client(ClientRole role) {
        return role == ClientRole.PRODUCER ? producer : consumer;
    }

    /** Fails, naming the key, if that client is switched off. */
    public void require(ClientRole role, String need) {
        if (!client(role).enabled()) {
            throw role.disabled(clusterName, need);
        }
    }

    public Vendor vendor(Map<String, Object> client) {
        return declaredVendor != null ? declaredVendor : Vendor.at(Addresses.in(client));
    }
}
