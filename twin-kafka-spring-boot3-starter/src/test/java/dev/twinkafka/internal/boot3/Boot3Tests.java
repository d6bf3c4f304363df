package dev.twinkafka.internal.boot3;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.annotation.JsonNaming;
import dev.twinkafka.internal.autoconfigure.cluster.SpringInternals;
import dev.twinkafka.internal.config.TokenEndpoints;
import dev.twinkafka.listener.BridgeListener;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.springframework.boot.Banner;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.actuate.autoconfigure.health.HealthEndpointProperties;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.autoconfigure.kafka.SslBundleSslEngineFactory;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.support.StaticApplicationContext;
import org.springframework.kafka.annotation.EnableKafkaStreams;
import org.springframework.kafka.core.KafkaAdmin;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.retrytopic.RetryTopicConfiguration;
import tools.jackson.databind.json.JsonMapper;

/** What needs no broker. The applications in tools/outside copy and move on Boot 3.5. */
class Boot3Tests {

    @EnableAutoConfiguration
    static class Application {}

    @EnableKafkaStreams
    static class Streams {}

    record Order(int totalCents) {}

    @JsonNaming(PropertyNamingStrategies.SnakeCaseStrategy.class)
    record Renamed(int totalCents) {}

    static class Handler {
        @BridgeListener(topics = "orders")
        Order handle(Order order) {
            return order;
        }
    }

    private static ConfigurableApplicationContext start(Class<?> more, String... settings) {
        return new SpringApplicationBuilder(Application.class, more)
                .web(WebApplicationType.NONE)
                .bannerMode(Banner.Mode.OFF)
                .properties(
                        "spring.application.name=shop",
                        "twin-kafka.auto-startup=false",
                        "logging.level.root=off",
                        "spring.kafka.bootstrap-servers=127.0.0.1:1",
                        "secondary.kafka.bootstrap-servers=127.0.0.1:2")
                .properties(settings)
                .run();
    }

    @Test
    void theSecondaryTakesBootsKeys() {
        try (var context = start(
                Application.class,
                "spring.ssl.bundle.jks.cloud.protocol=TLSv1.3",
                "secondary.kafka.ssl.bundle=cloud",
                "secondary.kafka.template.default-topic=orders",
                "secondary.kafka.admin.operation-timeout=7s",
                "secondary.kafka.retry.topic.enabled=true",
                "secondary.kafka.retry.topic.backoff.delay=2s",
                "secondary.kafka.producer.transaction-id-prefix=tx-")) {
            KafkaTemplate<?, ?> secondary = context.getBean("secondaryKafkaTemplate", KafkaTemplate.class);
            assertThat(secondary.getDefaultTopic()).isEqualTo("orders");
            assertThat(secondary.isTransactional()).isTrue();
            assertThat(secondary.getProducerFactory().getConfigurationProperties())
                    .containsEntry("ssl.engine.factory.class", SslBundleSslEngineFactory.class);
            assertThat(context.getBean(KafkaTemplate.class).getProducerFactory().getConfigurationProperties())
                    .doesNotContainKey("ssl.engine.factory.class");
            assertThat(context.getBean("secondaryKafkaAdmin", KafkaAdmin.class).getOperationTimeout())
                    .isEqualTo(7);
            assertThat(context.getBean("secondaryKafkaRetryTopicConfiguration", RetryTopicConfiguration.class)
                            .getDestinationTopicProperties())
                    .anyMatch(topic -> topic.delay() == 2000);
            assertThat(context.getBean(HealthEndpointProperties.class)
                            .getStatus()
                            .getOrder())
                    .containsSequence("DEGRADED", "UP");
        }
    }

    @Test
    void springKafkaHasTheFieldsOfItsPollLoop() {
        assertThatCode(SpringInternals::requirePollLoop).doesNotThrowAnyException();
    }

    @Test
    void aTokenUrlDoesNotForbidAllOthers() {
        TokenEndpoints.allow(Map.of("sasl.oauthbearer.token.endpoint.url", "http://127.0.0.1:1/token"));

        assertThat(System.getProperty(TokenEndpoints.ALLOW_LIST)).isNull();
    }

    @Test
    void batchesFailTheStart() {
        assertThatThrownBy(() -> start(
                        Application.class, "twin-kafka.routes.whole.topics=t", "twin-kafka.routes.whole.copy=batches"))
                .hasStackTraceContaining("it needs the client of Kafka 4.4");
    }

    @Test
    void kafkaStreamsBesideASwitchoverFailsTheStart() {
        assertThatThrownBy(() -> start(Streams.class, "twin-kafka.switchover.name=shop"))
                .hasStackTraceContaining("Kafka Streams moves only on Spring Boot 4");
    }

    @Test
    void aHandlerThatWouldIgnoreJacksonsSettingsFailsTheStart() {
        assertThatThrownBy(() -> start(Handler.class, "spring.jackson.property-naming-strategy=SNAKE_CASE"))
                .hasStackTraceContaining("would ignore spring.jackson.property-naming-strategy");
    }

    @Test
    void whatOnlyJackson2UnderstandsIsNotMapped() {
        StaticApplicationContext context = new StaticApplicationContext();
        context.refresh();
        JsonMapper mapper = new Boot3().jsonMapper(context);

        assertThat(mapper.writeValueAsString(Map.of("order", new Order(1))))
                .isEqualTo("{\"order\":{\"totalCents\":1}}");
        assertThatThrownBy(() -> mapper.writeValueAsString(new Renamed(1))).hasMessageContaining("JsonNaming");
        assertThatThrownBy(() -> mapper.readerFor(JsonNode.class)).hasMessageContaining("does not know that class");
    }
}
