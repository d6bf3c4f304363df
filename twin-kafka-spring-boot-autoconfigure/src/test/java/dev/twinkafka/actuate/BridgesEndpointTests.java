package dev.twinkafka.actuate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.twinkafka.bridge.Rig;
import dev.twinkafka.bridge.RouteStatus;
import io.micrometer.core.instrument.MeterRegistry;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class BridgesEndpointTests {

    @RegisterExtension
    final Rig rig = new Rig();

    private Rig.App start(String access) {
        return rig.start(
                List.of(Rig.Full.class),
                ".topics=~in",
                ".dlq-topic=~dlq",
                ".rules[0]=input.body(bad) -> fail",
                ".rules[1]=default -> topic://~in",
                access,
                "spring.main.web-application-type=servlet",
                "server.address=127.0.0.1",
                "server.port=0",
                "management.endpoints.web.exposure.include=bridges");
    }

    @Test
    void writeOperationsAreOffUntilAccessIsGranted() throws Exception {
        Rig.App app = start("unrelated=true");

        assertThat(app.http("GET", "/actuator/bridges").body()).contains("\"routes\":{\"r\":{");
        assertThat(app.http("GET", "/actuator/bridges/other").statusCode()).isEqualTo(404);
        assertThat(app.http("GET", "/actuator/bridges/r/replay").body()).contains("\"started\":false");
        assertThat(app.http("GET", "/actuator/bridges/other/replay").statusCode())
                .isEqualTo(404);
        assertThat(app.http("GET", "/actuator/bridges/r/pause").statusCode()).isEqualTo(404);
        assertThat(app.http("POST", "/actuator/bridges/r/pause").statusCode()).isIn(404, 405);
        assertThat(app.status().state()).isNotEqualTo(RouteStatus.State.PAUSED);
    }

    @Test
    void operatorPausesResumesAndReplaysAndLagRisesMeanwhile() throws Exception {
        String topic = rig.topic(rig.a, "in", 1);
        rig.send(rig.a, topic, "1", "bad");
        Rig.App app = start("management.endpoint.bridges.access=unrestricted");
        MeterRegistry meters = app.context().getBean(MeterRegistry.class);
        rig.awaitCommitted(topic, 0, 2);

        assertThat(pauseFrom(app, "Sec-Fetch-Site", "cross-site")).isEqualTo(403);
        assertThat(pauseFrom(app, "Origin", "https://other.example")).isEqualTo(403);
        assertThat(app.status().state()).isNotEqualTo(RouteStatus.State.PAUSED);
        assertThat(app.http("POST", "/actuator/bridges/r/pause").body()).contains("\"state\":\"PAUSED\"");
        rig.send(rig.a, topic, "2", "3");
        await().until(() ->
                meters.get("twin.kafka.bridge.lag").tag("route", "r").gauge().value() == 2);
        JsonNode route = JsonMapper.shared()
                .readTree(app.http("GET", "/actuator/bridges/r").body());
        assertThat(Stream.of("/lag", "/counts/copied", "/counts/deadLettered")
                        .map(path -> route.at(path).asInt()))
                .containsExactly(2, 1, 1);
        assertThat(route.at("/lastError/message").asString()).contains(topic + "-0@1");

        app.http("POST", "/actuator/bridges/r/resume");
        rig.awaitCommitted(topic, 0, 4);
        assertThat(app.http("POST", "/actuator/bridges/r/replay").statusCode()).isEqualTo(200);
        await().until(() -> app.http("GET", "/actuator/bridges/r").body().contains("\"running\":false,\"read\":1"));
        assertThat(app.http("GET", "/actuator/bridges/r/replay").body())
                .contains("\"started\":true", "\"running\":false,\"read\":1");
        assertThat(app.http("POST", "/actuator/bridges/r/explode").statusCode()).isEqualTo(400);
        assertThat(meters.get("twin.kafka.bridge.records")
                        .tags("route", "r", "outcome", "copied")
                        .functionCounter()
                        .count())
                .isEqualTo(3);
        assertThat(meters.get("twin.kafka.bridge.records")
                        .tags("route", "r", "outcome", "dead-lettered")
                        .functionCounter()
                        .count())
                .isEqualTo(2);
        assertThat(meters.get("twin.kafka.bridge.bytes").functionCounter().count())
                .isEqualTo(9);
        assertThat(meters.get("twin.kafka.bridge.end.to.end").timer().count()).isPositive();
    }

    private static int pauseFrom(Rig.App app, String header, String value) throws Exception {
        URI uri = app.http("GET", "/actuator/bridges/r/pause").uri();
        return HttpClient.newHttpClient()
                .send(
                        HttpRequest.newBuilder(uri)
                                .header(header, value)
                                .POST(HttpRequest.BodyPublishers.noBody())
                                .build(),
                        HttpResponse.BodyHandlers.discarding())
                .statusCode();
    }
}
