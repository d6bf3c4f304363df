package dev.twinkafka.internal.autoconfigure.cluster;

import dev.twinkafka.internal.cluster.settings.Addresses;
import dev.twinkafka.internal.cluster.settings.ClientRole;
import dev.twinkafka.internal.cluster.settings.ClusterName;
import dev.twinkafka.internal.cluster.settings.ClusterSettings;
import dev.twinkafka.internal.config.InvalidSettingException;
import dev.twinkafka.internal.environment.ClusterConfiguration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.BeanFactory;

/** Refuses settings that are right for each cluster alone and wrong for them together. */
final class ClusterSetCheck {

    private static final Logger LOG = LoggerFactory.getLogger(ClusterSetCheck.class);

    private ClusterSetCheck() {}

    /** @param clusters the primary first */
    static void run(List<ClusterConfiguration> clusters, BeanFactory beans) {
        Map<String, ClusterName> byAlias = new HashMap<>();
        for (ClusterSettings cluster :
                clusters.stream().map(ClusterConfiguration::settings).toList()) {
            ClusterName same = byAlias.put(cluster.alias(), cluster.clusterName());
            if (same != null) {
                throw InvalidSettingException.of(
                        cluster.clusterName().key("kafka.cluster.alias"),
                        cluster.alias(),
                        "the " + same + " has the same alias",
                        "Give each cluster a name of its own.");
            }
        }
        for (ClusterConfiguration configuration : clusters.subList(1, clusters.size())) {
            ClusterSettings cluster = configuration.settings();
            if (clusters.get(0).spring().properties().is("jaas.enabled")) {
                refuseSharedLogin(cluster);
            }
            if (beans.containsBean("embeddedKafka") && !configuration.spring().hasServiceConnection()) {
                refuseRemote(
                        cluster,
                        "@EmbeddedKafka replaces only the primary",
                        "Use @EnableTwinClusters, or set "
                                + cluster.clusterName().key("kafka.bootstrap-servers")
                                + "=${spring.embedded.kafka.brokers} in the test.");
                LOG.info(
                        "@EmbeddedKafka replaces only the primary cluster; the {} is at {}",
                        cluster.clusterName(),
                        String.join(",", addressesOf(cluster)));
            } else if (beans.containsBean("twinClusters")
                    && !cluster.clusterName().isBuiltIn()) {
                refuseRemote(
                        cluster,
                        "@EnableTwinClusters replaces only the named clusters that it lists",
                        "Use @EnableTwinClusters(clusters = \"" + cluster.clusterName() + "\").");
            }
        }
    }

    private static void refuseSharedLogin(ClusterSettings cluster) {
        for (ClientRole role : ClientRole.values()) {
            Map<String, Object> values = cluster.client(role).values();
            // Kerberos presents a ticket for the broker that it talks to, and no password.
            boolean sendsPassword =
                    String.valueOf(values.get("security.protocol")).startsWith("SASL")
                            && !"GSSAPI".equals(values.getOrDefault("sasl.mechanism", "GSSAPI"));
            if (sendsPassword && !values.containsKey("sasl.jaas.config")) {
                throw InvalidSettingException.of(
                        cluster.clusterName().key("kafka.properties.sasl.jaas.config"),
                        null,
                        "the " + cluster.clusterName()
                                + " cluster would log in with the primary's credentials, which spring.kafka.jaas sets for the whole JVM",
                        "Give it a login of its own.");
            }
        }
    }

    private static void refuseRemote(ClusterSettings cluster, String cause, String fix) {
        List<String> addresses = addressesOf(cluster);
        if (!Addresses.areLoopback(addresses)) {
            throw InvalidSettingException.of(
                    cluster.clusterName().key("kafka.bootstrap-servers"),
                    String.join(",", addresses),
                    cause + ", so this test would reach that cluster",
                    fix);
        }
    }

    private static List<String> addressesOf(ClusterSettings cluster) {
        return Stream.of(ClientRole.values())
                .flatMap(role -> Addresses.in(cluster.client(role).values()).stream())
                .distinct()
                .toList();
    }
}
