package dev.twinkafka.runner;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.twinkafka.test.TwinClusters;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Base64;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.openqa.selenium.Keys;

@Tag("slow")
class ConsoleTests {

    private static final String ACTIONS = "--management.endpoint.twinkafka.access=unrestricted";
    private static final String PASSWORD = "--spring.security.user.password=open-sesame";

    private final TwinClusters clusters = TwinClusters.shared();
    private final Night night = new Night();

    @TempDir
    Path folder;

    @Test
    void aBlockedRecordIsSeenAndSkippedAndOneLetterReplayedOnTwoInstances() throws Exception {
        Stream.of("page.orders", "page.payments").forEach(night::topicWithALargeRecord);
        night.sendLarge("page.payments");
        clusters.secondary().createTopic("page.receipts", 2);
        clusters.primary()
                .admin()
                .alterConsumerGroupOffsets(
                        "page-billing", Map.of(new TopicPartition("page.orders", 0), new OffsetAndMetadata(1)))
                .all()
                .get();
        Runner.configure(folder, clusters, """
                twin-kafka:
                  group-prefix: page
                  routes:
                    orders: {topics: page.orders, sync-groups: page-billing}
                    payments: {topics: page.payments, dlq-topic: page.dlq}
                    receipts: {topics: page.receipts, from: secondary}
                """);
        try (Runner one = new Runner(folder, ACTIONS, PASSWORD, "--twin-kafka.console.show-records=true");
                Runner readOnly = new Runner(folder);
                Browser browser = new Browser()) {
            Stream.of("page.orders", "page.payments").forEach(group -> Night.awaitMembers(group, 2));
            browser.open(readOnly.address());
            browser.awaitText("to deal with", "page.orders-0@2", "read-only");
            browser.click("Show record");
            browser.awaitText("Set twin-kafka.console.show-records to true");
            assertThat(readOnly.get("/actuator/twinkafka/api/record?route=orders&record=page.orders-0@2"))
                    .doesNotContain("onerror");
            assertThat(post(readOnly.address() + "/actuator/twinkafka/api/pause"))
                    .isIn(404, 405);

            browser.open(one.address());
            browser.type("#username", "user");
            browser.type("#password", "open-sesame", Keys.ENTER);
            browser.awaitText("to deal with", "page.orders-0@2");
            browser.errors();
            browser.screenshot("blocked");
            browser.click("Show record");
            browser.awaitText(Night.MARKUP);
            assertThat(browser.count("dialog img")).isZero();
            browser.screenshot("record");
            browser.click("Close");
            browser.click("Skip");
            browser.click("Skip the record");
            browser.awaitText("page.orders-0@2 was left out");
            browser.click("Close");
            assertThat(night.copies("page.orders", 4)).containsExactly("0", "1", "3", "4");

            night.acceptLargeRecords("page.payments");
            browser.click("Dead letters");
            browser.awaitText("2 waiting in page.dlq");
            browser.screenshot("dead-letters");
            browser.click("Replay");
            browser.click("Replay");
            browser.awaitText("Replayed 1 dead letter.");
            browser.click("Close");
            browser.awaitText("1 waiting in page.dlq");
            assertThat(night.copies("page.payments", 5)).containsExactly("0", "1", "3", "4", "large");

            browser.click("Groups");
            browser.awaitText("page-billing");
            browser.screenshot("groups");
            browser.open(one.address() + "/actuator/twinkafka#/routes/orders");
            browser.click("Throttle");
            browser.type("dialog input", "1MB", Keys.ENTER);
            browser.awaitText("is throttled to 1048576 bytes/s");
            browser.click("Close");
            browser.awaitText("user in the console");
            browser.size(1200, 1400);
            browser.screenshot("route");
            browser.colours("dark");
            browser.size(380, 1400);
            await().until(() -> !browser.scrollsSideways());
            browser.screenshot("route-phone");
            browser.click("Overview");
            browser.awaitText("Clusters and routes");
            assertThat(browser.scrollsSideways()).isFalse();
            browser.screenshot("overview-phone");
            assertThat(browser.errors()).isEmpty();

            String pause = one.address() + "/actuator/twinkafka/api/pause";
            assertThat(post(pause)).isEqualTo(401);
            assertThat(post(pause, "Authorization", basic(), "Sec-Fetch-Site", "same-origin"))
                    .as("no CSRF token")
                    .isIn(401, 403);
            assertThat(one.get("/actuator/health")).contains("status");
            one.stop();
            browser.awaitText("The server does not answer.", "Not known");
            browser.screenshot("gone");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"servlet", "reactive"})
    void itFollowsTheManagementPortAndBasePathAndRefusesOtherSites(String stack) throws Exception {
        clusters.primary().createTopic("hosted." + stack, 1);
        Runner.configure(folder, clusters, """
                spring.main.web-application-type: %s
                management.server: {port: 0, address: 127.0.0.1}
                management.endpoints.web.base-path: /manage
                twin-kafka.routes.orders: {topics: hosted.%<s, group: hosted-%<s}
                """.formatted(stack));
        try (Runner runner = new Runner(folder, ACTIONS);
                Browser browser = new Browser()) {
            String console = runner.address(1) + "/manage/twinkafka";
            browser.open(console);
            browser.awaitText("All is well");
            browser.screenshot("well");

            assertThat(send(HttpRequest.newBuilder(URI.create(console)))
                            .headers()
                            .firstValue("Content-Security-Policy"))
                    .get()
                    .asString()
                    .startsWith("default-src 'none'");
            assertThat(post(console + "/api/pause", "Sec-Fetch-Site", "cross-site"))
                    .isEqualTo(403);
            assertThat(post(console + "/api/pause", "Origin", "http://127.0.0.1:1"))
                    .isEqualTo(403);

            browser.open(console + "#/routes/orders");
            browser.awaitText("None has been given.");
            browser.click("Pause");
            browser.click("Pause");
            browser.awaitText("Route orders is paused.");
            assertThat(browser.errors()).isEmpty();
        }
    }

    private static String basic() {
        return "Basic " + Base64.getEncoder().encodeToString("user:open-sesame".getBytes(StandardCharsets.UTF_8));
    }

    private static int post(String address, String... headers) throws Exception {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(address))
                .header("Content-Type", "application/json")
                .header("Accept", "application/json")
                .POST(HttpRequest.BodyPublishers.ofString("{\"route\":\"orders\"}"));
        return send(headers.length == 0 ? request : request.headers(headers)).statusCode();
    }

    private static HttpResponse<String> send(HttpRequest.Builder request) throws Exception {
        return HttpClient.newHttpClient().send(request.build(), HttpResponse.BodyHandlers.ofString());
    }
}
