package dev.twinkafka.runner;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.twinkafka.test.TwinClusters;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.actuate.endpoint.web.PathMappedEndpoints;
import org.springframework.mock.web.MockFilterChain;
import org.springframework.mock.web.MockHttpServletRequest;
import org.springframework.mock.web.MockHttpServletResponse;

class NoLoginTests {

    private static final String KEY = "spring.security.user.password";

    @ParameterizedTest
    @CsvSource({
        "127.0.0.1, localhost, 200",
        "0:0:0:0:0:0:0:1, [::1]:8080, 200",
        "192.0.2.7, localhost, 403",
        "2001:db8::1, 127.0.0.1, 403",
        "127.0.0.1, localhost.example, 403",
        "127.0.0.1, 127.0.0.1.example, 403"
    })
    void onlyThisMachineUnderItsOwnNameIsLocal(String address, String host, int status) throws Exception {
        MockHttpServletRequest request = new MockHttpServletRequest("GET", "/actuator/bridges");
        request.setRemoteAddr(address);
        request.addHeader("Host", host);
        MockHttpServletResponse response = new MockHttpServletResponse();
        MockFilterChain chain = new MockFilterChain();

        new LocalOnlyFilter(() -> new PathMappedEndpoints("/actuator", List.of())).doFilter(request, response, chain);

        assertThat(response.getStatus()).isEqualTo(status);
        assertThat(chain.getRequest() != null).isEqualTo(status == 200);
    }

    @Tag("slow")
    @ParameterizedTest
    @CsvSource({"framework, 0", "native, 1"})
    void othersGetHealthsStatusAndTheMetrics(String forwarding, int server, @TempDir Path folder) throws Exception {
        TwinClusters clusters = TwinClusters.shared();
        Runner.configure(folder, clusters, """
                server.forward-headers-strategy: %s
                management.endpoint.health.probes.add-additional-paths: true
                twin-kafka.routes.orders: {topics: no-login, group: no-login}
                %s
                """.formatted(
                        forwarding, server == 0 ? "" : "management.server: {port: 0, address: 127.0.0.1}"));
        try (Runner runner = new Runner(folder)) {
            int port = URI.create(runner.address(server)).getPort();
            String local = "Host: localhost\r\n";
            assertThat(get(port, "/actuator/health", local))
                    .contains(clusters.primary().bootstrapServers());
            assertThat(get(port, "/actuator/bridges", local)).contains("\"orders\"");

            for (String headers : List.of(
                    "Host: console.example\r\n",
                    local + "X-Forwarded-For: 127.0.0.1\r\n",
                    local + "Forwarded: for=127.0.0.1\r\n",
                    local + "X-Real-IP: 192.0.2.7\r\n")) {
                assertThat(get(port, "/actuator/health", headers))
                        .contains("\"status\"")
                        .doesNotContain("components", KEY);
                assertThat(get(port, "/actuator/health/kafka", headers)).doesNotContain("href");
                assertThat(get(port, "/actuator/health/../bridges", headers)).doesNotContain("\"orders\"");
                assertThat(get(port, "/actuator/prometheus", headers)).contains("twin_kafka_bridge_lag");
                assertThat(get(URI.create(runner.address()).getPort(), "/livez", headers))
                        .contains("\"status\":\"");
                assertThat(List.of("/actuator/bridges", "/actuator/twinkafka", "/actuator/twinkafka/api/state"))
                        .allSatisfy(path -> assertThat(get(port, path, headers))
                                .startsWith("HTTP/1.1 403")
                                .contains(KEY));
            }
        }
    }

    /** Java's HTTP client does not let a caller set Host. */
    private static String get(int port, String path, String headers) throws IOException {
        try (Socket socket = new Socket("127.0.0.1", port)) {
            socket.getOutputStream().write(("GET " + path + " HTTP/1.0\r\n" + headers + "\r\n").getBytes(UTF_8));
            return new String(socket.getInputStream().readAllBytes(), UTF_8);
        }
    }
}
