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
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.Keys;
import org.springframework.context.ConfigurableApplicationContext;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * One night, in order, on one pair of clusters and in one browser. A runner with no name leads. The name shop has an MVC
 * and a WebFlux instance, and a read-only application shares the routes.
 */
@Tag("slow")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ConsoleTests {

    private static final String CONSOLE = "/actuator/twinkafka";
    private static final String ACTIONS = "--management.endpoint.twinkafka.access=unrestricted";
    private static final String MOVES = "--management.endpoint.switchover.access=unrestricted";
    private static final String PASSWORD = "--spring.security.user.password=open-sesame";
    private static final String BASIC =
            "Basic " + Base64.getEncoder().encodeToString("user:open-sesame".getBytes(StandardCharsets.UTF_8));

    private static final String AUDIT = "audit";

    private static final String ROUTES = """
            twin-kafka.routes:
              orders: {topics: page.orders}
              payments: {topics: page.payments, dlq-topic: page.dlq}
              out: {topic-pattern: 'shop[.].*', sync-groups: 'shop-.*'}
              back: {topic-pattern: 'shop[.].*', sync-groups: 'shop-.*', from: secondary}
            """;

    private final TwinClusters clusters = TwinClusters.start();
    private final Night night = new Night(clusters);
    private final Services services = new Services(clusters);
    private final Browser browser = new Browser();
    private Runner runner;
    private PrefixProxy proxy;
    private ConfigurableApplicationContext mvc;
    private ConfigurableApplicationContext webFlux;
    private ConfigurableApplicationContext mail;
    private String readOnly;

    @BeforeAll
    void start(@TempDir Path folder) throws Exception {
        Stream.of("page.orders", "page.payments").forEach(night::topicWithALargeRecord);
        Stream.of(1, 2, 3).forEach(more -> night.sendLarge("page.payments"));
        Stream.of(clusters.primary(), clusters.secondary()).forEach(cluster -> cluster.createTopic(Services.TOPIC, 2));
        Runner.fill(clusters.primary(), Services.TOPIC, 2, 0, 10);
        Runner.consume(clusters.primary(), AUDIT, Services.TOPIC, 10);
        Runner.configure(folder, clusters, ROUTES);
        runner = new Runner(
                folder,
                ACTIONS,
                MOVES,
                PASSWORD,
                "--twin-kafka.console.show-records=true",
                "--management.endpoints.web.exposure.include=health,twinkafka,switchover");
        readOnly = Services.address(
                services.start(
                        List.of(),
                        "--spring.config.additional-location="
                                + folder.resolve("application.yaml").toUri()),
                "server");
        mvc = shop("--spring.kafka.producer.transaction-id-prefix=one-");
        webFlux = shop(
                "--spring.kafka.producer.transaction-id-prefix=two-",
                "--spring.main.web-application-type=reactive",
                "--management.server.port=0",
                "--management.server.address=127.0.0.1",
                "--management.endpoints.web.base-path=/manage");
        mail = services.start(
                List.of(Services.Mail.class),
                "--twin-kafka.switchover.name=mail",
                "--spring.main.web-application-type=none");
        proxy = new PrefixProxy(runner.address(), BASIC);
        Stream.of("twin-kafka.orders", "twin-kafka.payments", "shop-billing")
                .forEach(group -> night.awaitMembers(group, 2));
    }

    private ConfigurableApplicationContext shop(String... more) {
        return services.start(
                List.of(Services.Billing.class),
                Stream.concat(
                                Stream.of(
                                        ACTIONS,
                                        MOVES,
                                        PASSWORD,
                                        "--twin-kafka.switchover.name=shop",
                                        "--spring.application.name=shop",
                                        "--kafka.health.timeout=3s"),
                                Stream.of(more))
                        .toArray(String[]::new));
    }

    @AfterAll
    void stop() throws Exception {
        for (AutoCloseable each : new AutoCloseable[] {browser, proxy, runner, services, clusters}) {
            if (each != null) {
                each.close();
            }
        }
    }

    @Test
    @Order(1)
    void aBlockedRecordHasItsCauseOnEveryInstanceAndIsSkipped() throws Exception {
        browser.open(readOnly + CONSOLE);
        browser.awaitText("to deal with", "page.orders-0@2", "max.message.bytes", "read-only");
        assertThat(browser.whyOff("Show record")).contains("Set twin-kafka.console.show-records to true");
        assertThat(send(HttpRequest.newBuilder(
                                URI.create(readOnly + CONSOLE + "/api/record?route=orders&record=page.orders-0@2")))
                        .statusCode())
                .isEqualTo(403);
        assertThat(post(readOnly + CONSOLE + "/api/pause", "{}").statusCode()).isIn(404, 405);

        signIn(runner.address());
        browser.awaitText("to deal with", "page.orders-0@2", "max.message.bytes");
        assertThat(browser.count("main button.primary"))
                .as("Skip is not the main button")
                .isZero();
        browser.errors();
        browser.screenshot("blocked");
        browser.click("Show record");
        browser.awaitText(Night.MARKUP);
        assertThat(browser.count("dialog img")).isZero();
        browser.click("Close");
        assertThat(browser.errors()).isEmpty();
        browser.click("Skip");
        for (String used : List.of("page.payments", "page.dlq")) {
            browser.type("dialog input", used, Keys.ENTER);
            browser.awaitText("'" + used + "' cannot take dead letters, since route payments");
            assertThat(browser.value("dialog input")).isEqualTo(used);
        }
        browser.type("dialog input", Keys.ENTER);
        browser.awaitText("page.orders-0@2 was left out");
        browser.click("Close");
        assertThat(night.copies("page.orders", 4)).containsExactly("0", "1", "3", "4");
    }

    @Test
    @Order(2)
    void eachReplayIsToldWhatBecameOfItsLetter() throws Exception {
        browser.click("Dead letters");
        browser.awaitText("4 waiting in page.dlq");
        browser.click("Replay");
        browser.click("Replay");
        browser.awaitIn("dialog .note.bad", "The replay failed for 1 of 1 dead letter.");
        browser.click("Close");

        night.acceptLargeRecords("page.payments");
        List<CompletableFuture<String>> replays = Stream.of(5, 6)
                .map(offset -> CompletableFuture.supplyAsync(
                        () -> post(
                                        runner.address() + CONSOLE + "/api/replay",
                                        "{\"route\":\"payments\",\"records\":\"page.payments-0@" + offset + "\"}",
                                        "Authorization",
                                        BASIC)
                                .body(),
                        task -> new Thread(task).start()))
                .toList();
        assertThat(replays)
                .extracting(CompletableFuture::join)
                .allMatch(answer -> answer.contains("Replayed 1 dead letter."), "is told of its letter");
        browser.awaitText("2 waiting in page.dlq");
        browser.screenshot("dead-letters");
        browser.click("Replay all");
        browser.click("Replay");
        browser.awaitText("Replayed 2 dead letters.");
        browser.click("Close");
        assertThat(night.copies("page.payments", 8))
                .containsExactly("0", "1", "3", "4", "large", "large", "large", "large");
    }

    @Test
    @Order(3)
    void aTopicIsFoundOnAPhoneAndItsRouteThrottled() throws Exception {
        browser.size(380, 800);
        browser.colours("dark");
        browser.click("Overview");
        browser.awaitText("All is well");
        browser.type("input[type=search]", "page.ord ");
        browser.awaitIn(".found", "page.orders", "in orders");
        assertThat(browser.scrollsSideways()).isFalse();
        browser.screenshot("search-phone");
        browser.click("page.orders");
        browser.awaitText("page.orders-0");
        assertThat(browser.scrollsSideways()).isFalse();
        browser.colours("light");
        browser.size(1200, 900);

        browser.click("Throttle");
        browser.type("dialog input", "fast", Keys.ENTER);
        browser.awaitText("'fast' is not a rate");
        assertThat(browser.value("dialog input")).isEqualTo("fast");
        browser.type("dialog input", "1.5MB", Keys.ENTER);
        browser.awaitText("is throttled to 1.5MB/s");
        browser.click("Close");
        browser.awaitText("Throttled by order", "user in the console");
        assertThat(browser.text("main")).as("times are local").doesNotContainPattern("\\dT\\d\\d:");
        browser.screenshot("route");
        order("throttle", "{\"route\":\"orders\",\"rate\":\"off\"}");
    }

    @Test
    @Order(4)
    void theEstateReadsWellBehindAPrefixWithAHundredNamesAndOnAPhone() throws Exception {
        Stream.of(mvc, webFlux).forEach(instance -> Services.sendInTransaction(instance, instance == mvc ? 10 : 11));
        browser.open(proxy.address() + CONSOLE + "#/groups");
        browser.errors();
        browser.awaitText("shop-billing", "It moves with its application", AUDIT, "It is not synced");
        assertThat(browser.text("table")).containsOnlyOnce("shop-billing");
        browser.screenshot("groups");
        browser.click("Migration");
        browser.awaitIn("[data-cluster=primary]", "no obstacle found", "shop", "mail", AUDIT);
        browser.awaitText("What would stay behind on primary");

        proxy.change(ConsoleTests::withAHundredNames);
        await().until(() -> browser.count(".chip.name") == 100);
        assertThat(browser.text("[data-cluster=primary]")).contains(Night.MARKUP);
        browser.screenshot("estate-100");
        browser.size(380, 1600);
        await().until(() -> !browser.scrollsSideways());
        browser.screenshot("estate-100-phone");
        browser.size(1200, 900);
        proxy.change(UnaryOperator.identity());
        assertThat(browser.errors()).isEmpty();
    }

    private static byte[] withAHundredNames(byte[] answer) {
        JsonNode body = JsonMapper.shared().readTree(answer);
        if (body.path("data").path("names") instanceof ArrayNode names) {
            while (names.size() < 100) {
                int number = names.size();
                names.add(((ObjectNode) names.get(0))
                        .deepCopy()
                        .put(
                                "name",
                                number == 17
                                        ? Night.MARKUP
                                        : List.of("billing", "search-index", "stock", "notifications")
                                                        .get(number % 4) + "-" + number)
                        .put("on", number % 3 == 0 ? "secondary" : "primary")
                        .put("state", number % 17 == 0 ? "BLOCKED" : "CLEAR"));
            }
        }
        return JsonMapper.shared().writeValueAsBytes(body);
    }

    @Test
    @Order(5)
    void aDryRunGoesWhenARouteIsPausedAndThenNamesIt() throws Exception {
        browser.open(proxy.address() + CONSOLE + "#/names/shop");
        browser.click("Dry run");
        browser.awaitIn("dialog", "nothing that would stop a move to secondary");
        browser.click("Close");
        browser.awaitIn(".request", "Dry run of the move of shop", "to secondary");

        order("pause", "{\"route\":\"out\"}");
        Services.sendInTransaction(mvc, 12);
        browser.awaitGone("nothing that would stop");
        browser.click("Move to secondary");
        browser.awaitIn("dialog", "Refused.", "Route out");
        assertThat(browser.count("#confirm")).isZero();
        browser.click("Close");
        order("resume", "{\"route\":\"out\"}");
    }

    @Test
    @Order(6)
    void aMoveOfTwoInstancesInTransactionsShowsInEveryConsoleAndGoesBack() throws Exception {
        Services.mayGoOn = new CompletableFuture<>();
        browser.click("Move to secondary");
        browser.awaitIn("dialog", AUDIT, "stay on the primary cluster", "handover");
        browser.screenshot("confirm");
        browser.click("Move");
        browser.awaitIn(".phases [aria-current]", "Stopping listeners");
        assertThat(browser.text("main")).doesNotContain("dry run");
        assertThat(browser.whyOff("Move to secondary")).contains("A move is under way.");
        browser.screenshot("moving");
        Services.sendInTransaction(webFlux, 13);

        browser.open(readOnly + CONSOLE);
        browser.awaitText("A move is under way", "user in the console is moving shop to secondary");
        browser.open(readOnly + CONSOLE + "#/names/shop");
        browser.awaitIn(".phases [aria-current]", "Stopping listeners");
        Services.mayGoOn.complete(null);
        browser.awaitText("Moved to secondary.", "The secondary cluster is active", " ms");
        assertThat(browser.count(".phases .done")).isEqualTo(4);
        assertThat(browser.whyOff("Move back to primary")).contains("read-only");
        Services.sendInTransaction(mvc, 14);
        browser.screenshot("moved");
        browser.click("Migration");
        browser.awaitIn("[data-cluster=secondary]", "shop", "Topics being written");
        browser.screenshot("estate");

        assertThat(send(HttpRequest.newBuilder(URI.create(runner.address() + "/actuator/switchover"))
                                .header("Authorization", BASIC))
                        .body())
                .contains("\"name\":\"shop\"", "\"name\":\"mail\"");
        assertThat(post(
                                runner.address() + "/actuator/switchover",
                                "{\"name\":\"shop\",\"to\":\"primary\"}",
                                "Authorization",
                                BASIC)
                        .body())
                .contains("\"outcome\":\"MOVED\"");
        browser.awaitText("Moved to primary.", "user in the switchover endpoint");
        Services.sendInTransaction(webFlux, 15);
        await().untilAsserted(
                        () -> assertThat(Services.BILLED).containsExactlyInAnyOrderElementsOf(Runner.numbers(0, 16)));
    }

    @Test
    @Order(7)
    void aGroupIsHandedOverAndTheOldClusterListsWhatStillUsesIt() throws Exception {
        browser.open(proxy.address() + CONSOLE + "#/groups/" + AUDIT);
        browser.click("Hand over to secondary");
        browser.click("Hand over");
        browser.awaitIn(".request", "is placed on the secondary cluster");
        assertThat(Runner.consume(clusters.secondary(), AUDIT, Services.TOPIC, 100))
                .containsExactlyInAnyOrderElementsOf(
                        Services.BILLED.stream().filter(number -> number >= 10).toList());

        browser.open(proxy.address() + CONSOLE + "#/clusters/primary");
        browser.awaitText("Names that are active on primary: mail, shop");
        browser.click("Retire");
        browser.type("dialog input", "0s", Keys.ENTER);
        browser.awaitIn(".request", "The primary cluster cannot be retired", "shop");
        browser.screenshot("retire");
    }

    @Test
    @Order(8)
    void aForceWithNoInstanceSaysSoAndShowsItsPhasesAsSkipped() throws Exception {
        mail.close();
        browser.open(proxy.address() + CONSOLE + "#/");
        browser.awaitText("No instance is running of mail");
        assertThat(browser.text("main")).doesNotContain("All is well");
        browser.click("mail");
        browser.click("Force");
        browser.click("Force the move");
        browser.awaitIn(".move .note.warn", "The active cluster was changed to secondary. No instance was running.");
        assertThat(browser.count(".phases .skipped")).isEqualTo(3);
        browser.screenshot("forced");
    }

    @Test
    @Order(9)
    void applicationsOnBothStacksNeedTheirLoginAndToken() throws Exception {
        String reactive = Services.address(webFlux, "management") + "/manage/twinkafka";
        for (String console : List.of(Services.address(mvc, "server") + CONSOLE, reactive)) {
            String dryRun = console + "/api/migration/switchover";
            String body = "{\"subject\":\"mail\",\"to\":\"primary\",\"dryRun\":true}";
            assertThat(post(dryRun, body, "Authorization", BASIC, "Sec-Fetch-Site", "same-origin")
                            .statusCode())
                    .as("no CSRF token")
                    .isIn(401, 403);
            assertThat(send(HttpRequest.newBuilder(URI.create(console)).header("Authorization", BASIC))
                            .headers()
                            .firstValue("Content-Security-Policy"))
                    .get()
                    .asString()
                    .startsWith("default-src 'none'");
        }
        signIn(reactive);
        browser.click("Migration");
        browser.click("mail");
        browser.click("Dry run");
        browser.awaitIn("dialog", "Refused. A move to primary is not possible now.");
        endSession();

        String pause = readOnly + CONSOLE + "/api/pause";
        assertThat(post(pause, "{}", "Sec-Fetch-Site", "cross-site").statusCode())
                .isEqualTo(403);
        assertThat(post(pause, "{}", "Origin", "http://127.0.0.1:1").statusCode())
                .isEqualTo(403);
        assertThat(post(runner.address() + CONSOLE + "/api/pause", "{}").statusCode())
                .isEqualTo(401);
    }

    @Test
    @Order(10)
    void theOutcomeShowsAlthoughTheRunnerDiedInTheMove() throws Exception {
        Services.mayGoOn = new CompletableFuture<>();
        browser.open(proxy.address() + CONSOLE + "#/names/shop");
        browser.click("Move to secondary");
        browser.click("Move");
        browser.awaitIn(".phases [aria-current]", "Stopping listeners");
        runner.close();
        Services.mayGoOn.complete(null);
        browser.awaitIn(".banner", "The server does not answer.");
        proxy.leadTo(readOnly);
        browser.awaitIn(".move", "The move to secondary was called off.", "stopped here");
        assertThat(browser.count(".banner")).isZero();
    }

    @Test
    @Order(11)
    void aDeadActiveClusterIsOneFindingIsLeftByForceAndCanBeRetired() throws Exception {
        signIn(Services.address(mvc, "server") + CONSOLE);
        browser.awaitText("Overview");
        clusters.primary().stop();
        browser.open(readOnly + CONSOLE);
        browser.awaitText(
                "One thing to deal with", "The primary cluster does not answer", "Cut off with their cluster: shop");
        browser.screenshot("down");
        browser.click("Dead letters");
        browser.awaitText("Not known. The primary cluster, which holds them, does not answer.");

        browser.open(Services.address(mvc, "server") + CONSOLE + "#/names/shop");
        browser.awaitIn(".verdict.bad", "The active cluster, primary, does not answer");
        assertThat(browser.text("main button.primary")).isEqualTo("Dry run of a force to secondary");
        browser.screenshot("stranded");
        browser.click("Migration");
        browser.awaitText("1 name cut off");
        browser.screenshot("estate-down");
        browser.click("Force all to secondary");
        browser.awaitIn("dialog", "is possible, at this cost", "may be stranded", "reads again");
        browser.screenshot("force");
        browser.click("Force the move");
        browser.awaitIn("[data-cluster=secondary]", "shop");
        browser.click("shop");
        browser.awaitText("Forced to secondary.", "The standby, primary, does not answer");

        browser.open(Services.address(mvc, "server") + CONSOLE + "#/clusters/primary");
        browser.click("Retire by force");
        browser.click("Retire it");
        browser.awaitIn(".request", "The primary cluster is retired.");
        browser.click("Undo the retirement");
        browser.click("Undo it");
        browser.awaitIn(".request", "The primary cluster is no longer retired.");

        clusters.primary().start();
        browser.open(Services.address(mvc, "server") + CONSOLE + "#/names/shop");
        browser.awaitText("Every cluster answers.");
        browser.click("Dry run");
        browser.awaitIn("dialog", "Refused.", "their sessions are running out", "45 s");
        endSession();
    }

    private void endSession() {
        browser.click("Close");
        browser.forgetSession();
        browser.awaitIn(".banner", "You are no longer signed in");
        assertThat(browser.whyOff("Dry run")).contains("no longer signed in");
    }

    private void signIn(String address) {
        browser.open(address);
        browser.type("#username", "user");
        browser.type("#password", "open-sesame", Keys.ENTER);
    }

    private void order(String what, String body) {
        assertThat(post(runner.address() + CONSOLE + "/api/" + what, body, "Authorization", BASIC)
                        .body())
                .contains("\"verdict\":\"OK\"");
    }

    private static HttpResponse<String> post(String address, String body, String... headers) {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(address))
                .header("Content-Type", "application/json")
                .header("Accept", "application/json")
                .POST(HttpRequest.BodyPublishers.ofString(body));
        return send(headers.length == 0 ? request : request.headers(headers));
    }

    private static HttpResponse<String> send(HttpRequest.Builder request) {
        return HttpClient.newHttpClient()
                .sendAsync(request.build(), HttpResponse.BodyHandlers.ofString())
                .join();
    }
}
