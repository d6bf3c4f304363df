package dev.twinkafka.internal.cluster.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.twinkafka.autoconfigure.ClusterContexts;
import dev.twinkafka.internal.cluster.Clusters;
import dev.twinkafka.internal.factories.KafkaCluster;
import dev.twinkafka.test.LocalCluster;
import dev.twinkafka.test.TwinClusters;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;

class DiagnosisTests {

    @Test
    void plaintextBrokerThatIsLateIsNotTakenForAnotherProtocol() {
        String address = "PLAINTEXT://" + TwinClusters.shared().primary().bootstrapServers();

        assertThat(Diagnosis.ofSilence(Map.of("bootstrap.servers", address), Duration.ofSeconds(20)))
                .startsWith("no answer")
                .contains("slow")
                .doesNotContain("SASL");
    }

    /** A broker answers a second renewal within a second just as a listener without SASL answers any login. */
    @Test
    void refusedRenewalOfALoginIsNotTakenForAnotherProtocol() {
        try (LocalCluster cluster = LocalCluster.builder()
                .securityProtocol("SASL_PLAINTEXT")
                .plainUser("app", "secret")
                .property("connections.max.reauth.ms", "400")
                .start()) {
            ClusterContexts.at(cluster.bootstrapServers(), cluster.bootstrapServers())
                    .withPropertyValues(
                            "spring.kafka.security.protocol=SASL_PLAINTEXT",
                            "spring.kafka.properties.sasl.mechanism=PLAIN",
                            "spring.kafka.properties.sasl.username=app",
                            "spring.kafka.properties.sasl.password=secret")
                    .run(context -> {
                        KafkaCluster primary =
                                (KafkaCluster) context.getBean(Clusters.class).primary();
                        Reachability refused =
                                await().atMost(Duration.ofMinutes(1)).until(primary::probe, Reachability::refused);
                        assertThat(refused.likelyCause()).as(refused.error()).startsWith("login not renewed");
                    });
        }
    }
}
