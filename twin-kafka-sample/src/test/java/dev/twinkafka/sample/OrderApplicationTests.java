package dev.twinkafka.sample;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.twinkafka.test.EnableTwinClusters;
import io.opentelemetry.sdk.testing.exporter.InMemorySpanExporter;
import io.opentelemetry.sdk.trace.SpanProcessor;
import io.opentelemetry.sdk.trace.data.SpanData;
import io.opentelemetry.sdk.trace.export.SimpleSpanProcessor;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.boot.test.context.TestConfiguration;
import org.springframework.boot.test.web.server.LocalServerPort;
import org.springframework.context.annotation.Bean;
import org.springframework.web.client.RestClient;

@SpringBootTest(
        webEnvironment = SpringBootTest.WebEnvironment.RANDOM_PORT,
        properties = {"management.tracing.export.enabled=true", "spring.test.tracing.export=true"})
@EnableTwinClusters(registries = true)
class OrderApplicationTests {

    @TestConfiguration
    static class Spans {

        final InMemorySpanExporter exported = InMemorySpanExporter.create();

        @Bean
        SpanProcessor recorder() {
            return SimpleSpanProcessor.create(exported);
        }
    }

    @LocalServerPort
    int port;

    @Autowired
    Spans spans;

    @Test
    void orderCrossesAndComesBackInOneConnectedTrace() {
        RestClient http = RestClient.create("http://127.0.0.1:" + port);

        Order order = http.post()
                .uri("/orders")
                .body(Map.of("item", "tea", "quantity", 2))
                .retrieve()
                .body(Order.class);

        await().atMost(Duration.ofMinutes(1)).untilAsserted(() -> {
            assertThat(http.get()
                            .uri("/orders/" + order.id())
                            .retrieve()
                            .body(Confirmation.class)
                            .status())
                    .isEqualTo("confirmed");
            assertThat(ancestry("confirmations.onprem"))
                    .satisfiesExactly(
                            name -> assertThat(name).startsWith("confirmations.onprem"),
                            name -> assertThat(name).isEqualTo("confirmations bridge"),
                            name -> assertThat(name).startsWith("confirmations.cloud"),
                            name -> assertThat(name).startsWith("orders.cloud"),
                            name -> assertThat(name).isEqualTo("orders bridge"),
                            name -> assertThat(name).startsWith("orders.onprem"),
                            name -> assertThat(name).isEqualTo("http post /orders"));
        });
    }

    /** The names of a span and of each of its parents. */
    private List<String> ancestry(String leaf) {
        Map<String, SpanData> byId = spans.exported.getFinishedSpanItems().stream()
                .collect(Collectors.toMap(SpanData::getSpanId, span -> span));
        SpanData last = byId.values().stream()
                .filter(span -> span.getName().startsWith(leaf))
                .findFirst()
                .orElse(null);
        return Stream.iterate(last, Objects::nonNull, span -> byId.get(span.getParentSpanId()))
                .map(SpanData::getName)
                .toList();
    }
}
