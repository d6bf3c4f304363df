package dev.twinkafka.internal.autoconfigure.cluster;

import dev.twinkafka.internal.cluster.settings.Addresses;
import dev.twinkafka.internal.cluster.settings.ClientRole;
import dev.twinkafka.internal.cluster.settings.ClusterSettings;
import dev.twinkafka.internal.config.InvalidSettingException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.BeanFactory;

/** Refuses settings that are right for each cluster alone and wrong for the two together. */
final class ClusterPairCheck {

    private static final Logger LOG = LoggerFactory.getLogger(ClusterPairCheck.class);

    private ClusterPairCheck() {}

    static void run(ClusterSettings primary, ClusterSettings secondary, BeanFactory beans) {
        if (primary.alias().equals(secondary.alias())) {
            throw InvalidSettingException.of(
                    "secondary.kafka.cluster.alias",
                    secondary.alias(),
                    "the primary has the same alias",
                    "Give each cluster a name of its own.");
        }
        if (primary.spring().properties().getJaas().isEnabled()) {
            refuseSharedLogin(secondary);
        }
        if (beans.containsBean("embeddedKafka") && !secondary.spring().hasServiceConnection()) {
            refuseRemoteSecondary(secondary);
        }
    }

    private static void refuseSharedLogin(ClusterSettings secondary) {
        for (ClientRole role : ClientRole.values()) {
            Map<String, Object> values = secondary.client(role).values();
            // Kerberos presents a ticket for the broker that it talks to, and no password.
            boolean sendsPassword =
                    String.valueOf(values.get("security.protocol")).startsWith("SASL")
                            && !"GSSAPI".equals(values.getOrDefault("sasl.mechanism", "GSSAPI"));
            if (sendsPassword && !values.containsKey("sasl.jaas.config")) {
                throw InvalidSettingException.of(
                        "secondary.kafka.properties.sasl.jaas.config",
                        null,
                        "the secondary would log in with the primary's credentials, which spring.kafka.jaas sets for the whole JVM",
                        "Give the secondary its own login.");
            }
        }
    }

    private static void refuseRemoteSecondary(ClusterSettings secondary) {
        List<String> addresses = Stream.of(ClientRole.values())
                .flatMap(role -> Addresses.in(secondary.client(role).values()).stream())
                .distinct()
                .toList();
        String fix =
                "Use @EnableTwinClusters, which starts both, or set secondary.kafka.bootstrap-servers=${spring.embedded.kafka.brokers} in the test.";
        if (!Addresses.areLoopback(addresses)) {
            throw InvalidSettingException.of(
                    "secondary.kafka.bootstrap-servers",
                    String.join(",", addresses),
                    "@EmbeddedKafka replaces only the primary, so this test would reach that cluster",
                    fix);
        }
        LOG.info(
                "@EmbeddedKafka replaces only the primary cluster; the secondary is at {}",
                String.join(",", addresses));
    }
}
