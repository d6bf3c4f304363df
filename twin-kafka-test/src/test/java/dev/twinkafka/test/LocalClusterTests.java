package dev.twinkafka.test;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LocalClusterTests {

    @Test
    void keepsItsDataThroughARestartAndInItsFolder(@TempDir Path folder) throws Exception {
        String id;
        try (LocalCluster cluster = LocalCluster.builder().dataDirectory(folder).start()) {
            id = cluster.clusterId();
            cluster.createTopic("kept", 2, Map.of("retention.ms", "-1"));
            send(cluster, "kept", Map.of());
            cluster.stop();
            cluster.stop();
            assertThat(cluster.isRunning()).isFalse();
            Ports.requireFree(cluster.port());
            cluster.start();
            cluster.start();
            assertThat(send(cluster, "kept", Map.of())).isEqualTo(1);
        }
        try (LocalCluster cluster = LocalCluster.builder().dataDirectory(folder).start()) {
            assertThat(cluster.admin().describeCluster().clusterId().get()).isEqualTo(id);
            assertThat(send(cluster, "kept", Map.of())).isEqualTo(2);
        }
    }

    @Test
    void servesWhileOneOfItsBrokersIsStopped() throws Exception {
        try (LocalCluster cluster = LocalCluster.builder().brokers(2).start()) {
            cluster.createTopic("replicated", 1);
            cluster.stopBroker(0);
            assertThat(send(cluster, "replicated", Map.of())).isZero();
            cluster.startBroker(0);
            await().until(() -> cluster.admin().describeCluster().nodes().get().size() == 2);
        }
    }

    @Test
    void securesTheClientListenerAlone() throws Exception {
        try (LocalCluster cluster = LocalCluster.builder()
                .securityProtocol("SASL_PLAINTEXT")
                .plainUser("ann", "ann-secret")
                .scramUser("bob", "bob-secret")
                .property("authorizer.class.name", "org.apache.kafka.metadata.authorizer.StandardAuthorizer")
                .property("super.users", "User:bob")
                .feature("group.version", 0)
                .clusterId("MkU3OEVBNTcwNTJENDM2Qk")
                .start()) {
            cluster.createTopic("guarded", 1);
            assertThat(send(cluster, "guarded", login("SCRAM-SHA-512", "scram.Scram", "bob")))
                    .isZero();
            assertThatThrownBy(() -> send(cluster, "guarded", login("PLAIN", "plain.Plain", "ann")))
                    .hasRootCauseInstanceOf(TopicAuthorizationException.class);
            assertThat(cluster.admin()
                            .describeFeatures()
                            .featureMetadata()
                            .get()
                            .finalizedFeatures())
                    .doesNotContainKey("group.version");
            assertThat(cluster.admin().describeCluster().clusterId().get()).isEqualTo("MkU3OEVBNTcwNTJENDM2Qk");
        }
    }

    @Test
    void namesAPortThatIsInUse() throws IOException {
        try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getByName(Ports.HOST))) {
            assertThatIllegalStateException()
                    .isThrownBy(LocalCluster.builder().port(taken.getLocalPort())::start)
                    .withMessage("Port %d on 127.0.0.1 is already in use.", taken.getLocalPort());
        }
    }

    private static Map<String, Object> login(String mechanism, String module, String user) {
        return Map.of(
                "security.protocol",
                "SASL_PLAINTEXT",
                "sasl.mechanism",
                mechanism,
                "sasl.jaas.config",
                "org.apache.kafka.common.security.%sLoginModule required username=\"%s\" password=\"%2$s-secret\";"
                        .formatted(module, user));
    }

    private static long send(LocalCluster cluster, String topic, Map<String, Object> settings) throws Exception {
        Map<String, Object> config = new HashMap<>(settings);
        config.put("bootstrap.servers", cluster.bootstrapServers());
        try (Producer<String, String> producer =
                new KafkaProducer<>(config, new StringSerializer(), new StringSerializer())) {
            return producer.send(new ProducerRecord<>(topic, 0, "key", "value"))
                    .get()
                    .offset();
        }
    }
}
