package dev.twinkafka.switchover;

import static dev.twinkafka.switchover.Moving.ROUTES;
import static dev.twinkafka.switchover.Moving.and;
import static dev.twinkafka.switchover.Moving.container;
import static dev.twinkafka.switchover.Moving.member;
import static dev.twinkafka.switchover.Moving.move;
import static dev.twinkafka.switchover.Moving.switchover;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.abort;

import dev.twinkafka.bridge.Rig;
import dev.twinkafka.bridge.RouteStatus;
import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.Clusters;
import dev.twinkafka.internal.control.ControlTopic;
import dev.twinkafka.internal.control.Retirements;
import dev.twinkafka.publish.KafkaPublisher;
import dev.twinkafka.switchover.Moving.Billing;
import dev.twinkafka.test.LocalCluster;
import dev.twinkafka.test.LocalRegistry;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.api.parallel.Isolated;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.annotation.Bean;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.annotation.RetryableTopic;
import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.core.DefaultKafkaConsumerFactory;
import org.springframework.kafka.core.DefaultKafkaProducerFactory;
import org.springframework.kafka.core.KafkaAdmin;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.core.ProducerFactory;

/** Life after a retirement. Each cluster has a login of its own, so a client with another's gets nowhere. */
@Tag("slow")
@Isolated
@Execution(ExecutionMode.SAME_THREAD)
@ExtendWith(OutputCaptureExtension.class)
class RetirementTests {

    private static final Duration QUIET = Duration.ofSeconds(4);
    private static final int DEFAULT_SECONDARY_PORT = 8092;

    private static LocalCluster old;
    private static LocalCluster next;
    private static LocalCluster third;

    @RegisterExtension
    final Rig rig = new Rig(old, next);

    private final String orders = rig.name("orders");
    private int sent;

    @BeforeAll
    static void startClusters() {
        old = secured();
        next = secured();
        third = secured();
    }

    private static LocalCluster secured() {
        int port = LocalCluster.freePort();
        return LocalCluster.builder()
                .port(port)
                .securityProtocol("SASL_PLAINTEXT")
                .plainUser("user" + port, "secret" + port)
                .start();
    }

    @BeforeEach
    void startOld() {
        old.start();
        rig.topic(old, "orders", 1);
    }

    @AfterAll
    static void closeClusters() {
        Stream.of(old, next, third).forEach(LocalCluster::close);
    }

    private static Map<String, Object> login(LocalCluster cluster) {
        return Map.of(
                "bootstrap.servers",
                cluster.bootstrapServers(),
                "security.protocol",
                "SASL_PLAINTEXT",
                "sasl.mechanism",
                "PLAIN",
                "sasl.jaas.config",
                "org.apache.kafka.common.security.plain.PlainLoginModule required username=\"user" + cluster.port()
                        + "\" password=\"secret" + cluster.port() + "\";");
    }

    /** @param secondary null for none */
    private static String[] on(LocalCluster primary, LocalCluster secondary, String... more) {
        Stream<String> rest = Stream.of(
                "twin-kafka.control-topic=__~control",
                "spring.kafka.template.observation-enabled=true",
                "spring.kafka.listener.observation-enabled=true");
        return and(
                Stream.of(
                                keys("spring", primary),
                                secondary == null
                                        ? Stream.of("secondary.kafka.bootstrap-servers=")
                                        : keys("secondary", secondary),
                                rest)
                        .flatMap(each -> each)
                        .toArray(String[]::new),
                more);
    }

    private static Stream<String> keys(String prefix, LocalCluster cluster) {
        return login(cluster).entrySet().stream()
                .map(setting -> prefix + ".kafka."
                        + (setting.getKey().equals("bootstrap.servers")
                                ? "bootstrap-servers"
                                : "properties." + setting.getKey())
                        + "=" + setting.getValue());
    }

    private Rig.App shop(LocalCluster primary, LocalCluster secondary, Class<?>... more) {
        return member(
                rig, Stream.concat(Stream.of(Billing.class), Stream.of(more)).toList(), on(primary, secondary, ROUTES));
    }

    private static Clusters clusters(Rig.App app) {
        return app.context().getBean(Clusters.class);
    }

    private static void retire(Cluster cluster, Cluster remaining) {
        Retirements.retire(cluster, List.of(), "ada", List.of(remaining));
    }

    private static Map<String, String> health(Rig.App app) {
        return app.context().getBeansOfType(HealthIndicator.class).entrySet().stream()
                .collect(Collectors.toMap(
                        Map.Entry::getKey,
                        each -> each.getValue().health().getStatus().getCode()));
    }

    private static void awaitHealthy(Rig.App app) {
        await().untilAsserted(() -> assertThat(health(app).values())
                .as(() -> health(app) + " " + app.bridges().statuses())
                .isSubsetOf("UP", "UNKNOWN"));
    }

    private static void awaitRoutes(Rig.App app) {
        await().untilAsserted(() -> assertThat(app.bridges().statuses())
                .hasSize(2)
                .allSatisfy(
                        route -> assertThat(route.state()).as(route::toString).isEqualTo(RouteStatus.State.RUNNING)));
    }

    @SuppressWarnings("unchecked")
    private static KafkaTemplate<String, String> template(Rig.App app, String name) {
        return app.context().getBean(name, KafkaTemplate.class);
    }

    /** An order is billed, and none that an earlier instance has billed is billed again. */
    private void works(Rig.App app) {
        Billing billing = app.context().getBean(Billing.class);
        billing.billed.clear();
        String order = "order" + sent++;
        Rig.get(template(app, "kafkaTemplate").send(orders, order));
        await().until(billing::billed, billed -> billed.contains(order));
        assertThat(billing.billed()).containsExactly(order);
        awaitHealthy(app);
    }

    private Rig.App movedAndRetired() {
        Rig.App app = shop(old, next);
        works(app);
        move(app, "secondary");
        works(app);
        retire(clusters(app).primary(), clusters(app).secondary());
        await().until(() -> app.bridges().statuses().isEmpty()
                && app.context()
                        .getBean(MeterRegistry.class)
                        .find("twin.kafka.bridge.lag")
                        .meters()
                        .isEmpty());
        assertThat(app.context()
                        .getBean(MeterRegistry.class)
                        .get("twin.kafka.bridge.retired")
                        .gauge()
                        .value())
                .isEqualTo(2);
        return app;
    }

    /** Those of the library, of Spring and of Kafka's clients, and not the brokers'. */
    private static List<String> complaints(CapturedOutput log, int from) {
        return log.getAll()
                .substring(from)
                .lines()
                .filter(line -> line.matches(".* (WARN|ERROR) .* (d\\.t|o\\.s|o\\.a\\.k\\.c(lients)?)\\..*"))
                .toList();
    }

    @Test
    void nothingTouchesARetiredClusterUntilThatIsUndone(CapturedOutput log) throws IOException {
        Rig.App running = movedAndRetired();
        old.stop();
        int from = log.length();
        Rig.App restarted;
        try (Doorbell bell = new Doorbell(old.port())) {
            await().during(QUIET).until(bell::quietSinceAsked);

            works(running);
            assertThat(switchover(running).status().confirmed()).isTrue();
            assertThat(Rig.get(switchover(running).dryRun("primary")).reasons().toString())
                    .contains("retired");
            running.close();

            restarted = shop(old, next, NewRelease.class);
            works(restarted);
            assertThat(restarted.bridges().statuses()).isEmpty();
            assertThat(health(restarted)).containsEntry("kafkaHealthIndicator", "UNKNOWN");
            assertThat(Rig.get(next.admin().listTopics().names()))
                    .contains(rig.name("refunds"), rig.name("refunds-dlt"));
            assertThat(bell.quietSinceAsked()).isTrue();
            assertThat(complaints(log, from)).isEmpty();
        }

        Cluster remaining = clusters(restarted).secondary();
        rig.delete(next, "__" + rig.name("control"));
        await().ignoreExceptions()
                .until(() -> ControlTopic.of(remaining).refresh() == ControlTopic.Access.READ
                        && !Retirements.in(ControlTopic.of(remaining)).isEmpty());

        old.start();
        Retirements.undo(clusters(restarted).primary().retirement().orElseThrow(), "ada", List.of(remaining));
        awaitRoutes(restarted);
        move(restarted, "primary");
        works(restarted);
    }

    @Test
    void settingsChangeInAnyOrderAndAThirdClusterIsNext() throws IOException {
        movedAndRetired().close();
        old.stop();
        try (Rig.App swapped = shop(next, old)) {
            works(swapped);
            assertThat(swapped.bridges().statuses()).isEmpty();
        }
        try (Doorbell bell = new Doorbell(old.port())) {
            try (Rig.App twice = shop(next, next)) {
                works(twice);
                assertThat(twice.bridges().statuses()).isEmpty();
            }
            Rig.App app = shop(next, third);
            works(app);
            awaitRoutes(app);
            move(app, "secondary");
            works(app);
            assertThat(third.awaitValues(orders, sent)).hasSize(sent).doesNotHaveDuplicates();
            assertThat(Retirements.in(ControlTopic.of(clusters(app).secondary())))
                    .hasSize(1);
            assertThat(bell.quietSinceAsked()).isTrue();
        }
    }

    @Test
    void secondaryThatIsDroppedIsNotLookedForAtItsDefaultAddress() throws IOException {
        movedAndRetired().close();
        try (Doorbell bell = new Doorbell(DEFAULT_SECONDARY_PORT);
                Rig.App app = shop(next, null)) {
            works(app);
            assertThat(app.bridges().statuses()).isEmpty();
            assertThat(switchover(app).status().confirmed()).isTrue();
            assertThat(bell.quietSinceAsked()).isTrue();
        } catch (BindException taken) {
            abort("Something else listens at the secondary's default address");
        }
    }

    @Test
    void adminThatTheApplicationDeclaredWorksOnTheActiveClusterWhileTheOtherIsDead() {
        try (Rig.App app = shop(old, next)) {
            works(app);
            move(app, "secondary");
        }
        old.stop();

        Rig.App app = member(rig, List.of(NewRelease.class, OwnAdmin.class), on(old, next));

        assertThat(app.context().getBean(KafkaAdmin.class).describeTopics(rig.name("refunds"), rig.name("refunds-dlt")))
                .hasSize(2);
        assertThat(app.context().getBean(KafkaAdmin.class).clusterId()).isEqualTo(next.clusterId());
    }

    @Test
    void qualifiedBeansFailWithTheReasonAndListenersStopUntilItIsUndone(CapturedOutput log) throws IOException {
        List<Class<?>> beans = List.of(OwnSecondary.class, Rig.Full.class);
        Rig.App running = rig.start(beans, on(next, old, ".from=secondary", ".topics=~orders"));
        LocalRegistry registry = rig.closeLater(LocalRegistry.builder().start());
        Rig.App plain = rig.start(List.of(Rig.Full.class), on(old, next, "schema.registry.url=" + registry.url()));
        Rig.get(template(running, "secondaryKafkaTemplate").send(orders, "before"));
        KafkaPublisher publisher = running.context().getBean("secondaryKafkaPublisher", KafkaPublisher.class);
        Rig.get(publisher.to(orders).send("before"));
        Rig.get(template(plain, "kafkaTemplate").send(orders, "before"));

        retire(clusters(running).secondary(), clusters(running).primary());
        await().until(() -> !container(running, "audit").isRunning());
        old.stop();
        // With neither routes nor a name, it looks only once health finds a cluster silent.
        assertThat(clusters(plain).primary().retirement()).isEmpty();
        assertThat(plain.context()
                        .getBean("kafkaHealthIndicator", HealthIndicator.class)
                        .health()
                        .getDetails())
                .containsKey("retired");
        assertThat(health(plain))
                .containsEntry("kafkaHealthIndicator", "UNKNOWN")
                .containsEntry("schema.registryHealthIndicator", "UNKNOWN");

        int from = log.length();
        Rig.App restarted = rig.start(beans, on(next, old, ".from=secondary", ".topics=~orders"));
        assertThat(complaints(log, from)).singleElement().asString().endsWith("these listeners are stopped: [audit]");
        try (Doorbell bell = new Doorbell(old.port())) {
            await().during(QUIET).until(bell::quietSinceAsked);
            for (Rig.App app : List.of(running, restarted)) {
                Stream.<Runnable>of(
                                () -> template(app, "secondaryKafkaTemplate").send(orders, "after"),
                                () -> app.context()
                                        .getBean("secondaryKafkaConsumerFactory", ConsumerFactory.class)
                                        .createConsumer(),
                                () -> app.context()
                                        .getBean("secondaryKafkaAdmin", KafkaAdmin.class)
                                        .describeTopics(orders),
                                () -> publisher.to(orders).send("after"),
                                () -> template(plain, "kafkaTemplate").send(orders, "after"))
                        .forEach(use -> assertThatThrownBy(use::run)
                                .hasStackTraceContaining("cluster was retired at")
                                .hasStackTraceContaining("--undo"));
                assertThat(container(app, "audit").isRunning()).isFalse();
                awaitHealthy(app);
            }
            assertThat(bell.quietSinceAsked()).isTrue();
        }

        old.start();
        Retirements.undo(
                clusters(running).secondary().retirement().orElseThrow(),
                "ada",
                List.of(clusters(running).primary()));
        await().until(() -> container(running, "audit").isRunning()
                && container(restarted, "audit").isRunning()
                && !clusters(plain).primary().isGone());
        Rig.get(template(restarted, "secondaryKafkaTemplate").send(orders, "again"));
        Rig.get(publisher.to(orders).send("again"));
        Rig.get(template(plain, "kafkaTemplate").send(orders, "again"));
        assertThat(next.awaitValues(orders, 6))
                .containsExactly("before", "before", "before", "again", "again", "again");
    }

    /** Brings a topic, and a listener with retry topics. */
    static class NewRelease {

        @Bean
        NewTopic refunds(@Value("${rig}") String prefix) {
            return new NewTopic(prefix + "refunds", 1, (short) 1);
        }

        @RetryableTopic(attempts = "2", kafkaTemplate = "kafkaTemplate")
        @KafkaListener(id = "refunds", topics = "${rig}refunds", groupId = "${rig}refunds")
        void refund(String order) {}
    }

    static class OwnAdmin {

        @Bean
        KafkaAdmin admin() {
            return new KafkaAdmin(login(old));
        }
    }

    /** Declares all its own beans for the old cluster. */
    static class OwnSecondary {

        @Bean(defaultCandidate = false)
        @Qualifier("secondary")
        static ProducerFactory<String, String> secondaryKafkaProducerFactory() {
            return new DefaultKafkaProducerFactory<>(login(old), new StringSerializer(), new StringSerializer());
        }

        @Bean(defaultCandidate = false)
        @Qualifier("secondary")
        static ConsumerFactory<String, String> secondaryKafkaConsumerFactory() {
            Map<String, Object> settings = new HashMap<>(login(old));
            settings.put("group.protocol", "auto");
            return new DefaultKafkaConsumerFactory<>(settings, new StringDeserializer(), new StringDeserializer());
        }

        @Bean(defaultCandidate = false)
        @Qualifier("secondary")
        static KafkaAdmin secondaryKafkaAdmin() {
            return new KafkaAdmin(login(old));
        }

        @Bean
        @Qualifier("secondary")
        static NewTopic audits(@Value("${rig}") String prefix) {
            return new NewTopic(prefix + "audits", 1, (short) 1);
        }

        @KafkaListener(
                id = "audit",
                topics = "${rig}audits",
                groupId = "${rig}audit",
                containerFactory = "secondaryKafkaListenerContainerFactory")
        void audit(String order) {}
    }

    /** Stands where a cluster was, and counts who comes. */
    private static final class Doorbell implements AutoCloseable {

        private final ServerSocket socket;
        private final AtomicInteger rings = new AtomicInteger();

        Doorbell(int port) throws IOException {
            socket = new ServerSocket(port, 50, InetAddress.getByName("127.0.0.1"));
            new Thread(this::listen).start();
        }

        private void listen() {
            try {
                while (true) {
                    socket.accept().close();
                    rings.incrementAndGet();
                }
            } catch (IOException closed) {
                // The test is done with it.
            }
        }

        boolean quietSinceAsked() {
            return rings.getAndSet(0) == 0;
        }

        @Override
        public void close() throws IOException {
            socket.close();
        }
    }
}
