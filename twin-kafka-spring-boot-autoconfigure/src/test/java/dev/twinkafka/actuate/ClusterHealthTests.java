package dev.twinkafka.actuate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import dev.twinkafka.autoconfigure.ClusterContexts;
import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.Clusters;
import dev.twinkafka.test.LocalCluster;
import dev.twinkafka.test.TwinClusters;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Map;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.parallel.Isolated;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.boot.Banner;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.health.actuate.endpoint.HealthEndpoint;
import org.springframework.boot.health.autoconfigure.actuate.endpoint.HealthEndpointAutoConfiguration;
import org.springframework.boot.health.autoconfigure.registry.HealthContributorRegistryAutoConfiguration;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.health.contributor.Status;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.kafka.config.TopicBuilder;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

@ExtendWith(OutputCaptureExtension.class)
@Isolated("It captures the log")
class ClusterHealthTests {

    private final String up = TwinClusters.shared().primary().bootstrapServers();

    private final int port = LocalCluster.freePort();

    private final String down = "127.0.0.1:" + port;

    private final ApplicationContextRunner runner =
            ClusterContexts.at(up, down).withPropertyValues("secondary.kafka.health.timeout=400ms");

    @Test
    void aRequiredClusterThatIsDownIs503() throws Exception {
        HttpResponse<String> response = healthOverHttp("--kafka.health.startup.grace=0");
        JsonNode components = JsonMapper.shared().readTree(response.body()).get("components");
        assertThat(response.statusCode()).isEqualTo(503);
        assertThat(components.at("/kafka/status").asString()).isEqualTo("UP");
        assertThat(components.at("/kafka/details/href").asString()).isEqualTo(up);
        assertThat(components.at("/secondary.kafka/status").asString()).isEqualTo("DOWN");
        assertThat(components.at("/secondary.kafka/details/likelyCause").asString())
                .isEqualTo("unreachable: nothing accepts connections at " + down);
    }

    @Test
    void anOptionalClusterThatIsDownIsDegradedAnd200() throws Exception {
        HttpResponse<String> response =
                healthOverHttp("--kafka.health.startup.grace=0", "--secondary.kafka.health.required=false");
        assertThat(response.statusCode()).isEqualTo(200);
        assertThat(JsonMapper.shared().readTree(response.body()).get("status").asString())
                .isEqualTo("DEGRADED");
    }

    @Test
    void theUsersStatusOrderIsKept() {
        runner.withConfiguration(AutoConfigurations.of(
                        HealthContributorRegistryAutoConfiguration.class, HealthEndpointAutoConfiguration.class))
                .withPropertyValues(
                        "management.endpoint.health.status.order=up,degraded",
                        "kafka.health.startup.grace=0",
                        "secondary.kafka.health.required=false")
                .run(context -> assertThat(
                                context.getBean(HealthEndpoint.class).health().getStatus())
                        .isEqualTo(Status.UP));
    }

    @Test
    void theGraceEndsWithTheFirstAnswerAndLateTopicsAreCreated() {
        runner.withPropertyValues("kafka.health.startup.grace=10m")
                .withUserConfiguration(LateTopic.class)
                .run(context -> {
                    HealthIndicator indicator =
                            context.getBean("secondary.kafkaHealthIndicator", HealthIndicator.class);
                    assertThat(indicator.health().getStatus()).isEqualTo(Status.UNKNOWN);
                    try (LocalCluster late = LocalCluster.builder().port(port).start()) {
                        await().atMost(Duration.ofSeconds(30))
                                .until(() -> indicator.health().getStatus().equals(Status.UP));
                        await().atMost(Duration.ofSeconds(30))
                                .until(() ->
                                        late.admin().listTopics().names().get().contains("late"));
                        late.stop();
                        assertThat(indicator.health().getStatus()).isEqualTo(Status.DOWN);
                        late.start();
                        await().atMost(Duration.ofSeconds(30))
                                .until(() -> indicator.health().getStatus().equals(Status.UP));
                    }
                });
    }

    @Test
    void anOutageCostsAFewLinesWhileTheApplicationsOwnClientsLogAsBefore(CapturedOutput output) {
        Logger kafka = (Logger) LoggerFactory.getLogger("org.apache.kafka");
        Level before = kafka.getLevel();
        runner.withPropertyValues(
                        "secondary.kafka.properties.reconnect.backoff.ms=5",
                        "secondary.kafka.properties.reconnect.backoff.max.ms=5")
                .run(context -> {
                    Cluster cluster = context.getBean(Clusters.class).secondary();
                    kafka.setLevel(Level.INFO);
                    try (Producer<byte[], byte[]> owned =
                                    cluster.createProducer(Map.of("client.id", "twin-kafka-owned"));
                            Producer<byte[], byte[]> others = new KafkaProducer<>(
                                    Map.of(
                                            "bootstrap.servers",
                                            down,
                                            "client.id",
                                            "twin-kafka-application",
                                            "reconnect.backoff.max.ms",
                                            "50"),
                                    new org.apache.kafka.common.serialization.ByteArraySerializer(),
                                    new org.apache.kafka.common.serialization.ByteArraySerializer())) {
                        await().atMost(Duration.ofSeconds(30))
                                .until(() -> !cluster.probe().answered()
                                        && lines(output, "clientId=twin-kafka-application") > 30);
                    } finally {
                        kafka.setLevel(before);
                    }
                });
        assertThat(lines(output, "clientId=twin-kafka-owned") + lines(output, "clientId=twin-kafka-secondary-admin"))
                .isBetween(1L, 4L);
        assertThat(output)
                .contains("client.id = twin-kafka-application")
                .doesNotContain("client.id = twin-kafka-owned")
                .containsOnlyOnce("Cluster 'secondary' does not answer");
    }

    private static long lines(CapturedOutput output, String text) {
        return output.getAll().lines().filter(line -> line.contains(text)).count();
    }

    private HttpResponse<String> healthOverHttp(String... arguments) throws Exception {
        try (ConfigurableApplicationContext context = new SpringApplicationBuilder(Application.class)
                .bannerMode(Banner.Mode.OFF)
                .properties(
                        "server.port=0",
                        "server.address=127.0.0.1",
                        "management.endpoint.health.show-details=always",
                        "spring.kafka.bootstrap-servers=" + up,
                        "secondary.kafka.bootstrap-servers=" + down,
                        "secondary.kafka.health.timeout=400ms")
                .run(arguments)) {
            URI health = URI.create("http://127.0.0.1:"
                    + context.getEnvironment().getProperty("local.server.port") + "/actuator/health");
            return HttpClient.newHttpClient()
                    .send(HttpRequest.newBuilder(health).build(), HttpResponse.BodyHandlers.ofString());
        }
    }

    @EnableAutoConfiguration(excludeName = "org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration")
    static class Application {}

    static class LateTopic {
        @Bean
        @Qualifier("secondary")
        NewTopic late() {
            return TopicBuilder.name("late").build();
        }
    }
}
