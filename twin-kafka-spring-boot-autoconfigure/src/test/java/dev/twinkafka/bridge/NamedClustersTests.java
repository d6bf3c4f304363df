package dev.twinkafka.bridge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.twinkafka.internal.cluster.Clusters;
import dev.twinkafka.internal.cluster.settings.ClusterName;
import dev.twinkafka.internal.operations.CatchUp;
import dev.twinkafka.internal.operations.Verdict;
import dev.twinkafka.internal.operations.Verification;
import dev.twinkafka.internal.runtime.BridgeEngine;
import dev.twinkafka.listener.BridgeListener;
import dev.twinkafka.test.LocalCluster;
import io.micrometer.observation.ObservationRegistry;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import javax.security.auth.callback.Callback;
import javax.security.auth.login.AppConfigurationEntry;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.security.auth.AuthenticateCallbackHandler;
import org.apache.kafka.common.security.plain.PlainAuthenticateCallback;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.Environment;
import org.springframework.kafka.annotation.EnableKafka;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.annotation.RetryableTopic;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.messaging.handler.annotation.SendTo;

/** Three real clusters, each of which has a password of its own and remembers all that it was sent. */
class NamedClustersTests {

    private static final List<String> NAMES = List.of("primary", "secondary", "lake");
    private static final Map<String, LocalCluster> CLUSTERS = new HashMap<>();
    private static final Set<String> LOGINS = ConcurrentHashMap.newKeySet();

    @RegisterExtension
    final Rig rig = new Rig(CLUSTERS.get("primary"), CLUSTERS.get("secondary"));

    private final String topic = rig.name("t");

    public static final class Doorman implements AuthenticateCallbackHandler {

        private String cluster;

        @Override
        public void configure(Map<String, ?> settings, String mechanism, List<AppConfigurationEntry> entries) {
            cluster = (String) entries.get(0).getOptions().get("user_cluster");
        }

        @Override
        public void handle(Callback[] callbacks) {
            for (Callback callback : callbacks) {
                if (callback instanceof PlainAuthenticateCallback login) {
                    LOGINS.add(cluster + " got " + new String(login.password()));
                    login.authenticated(new String(login.password()).equals(cluster + "-secret"));
                }
            }
        }

        @Override
        public void close() {}
    }

    @BeforeAll
    static void startClusters() {
        NAMES.forEach(name -> CLUSTERS.put(
                name,
                LocalCluster.builder()
                        .securityProtocol("SASL_PLAINTEXT")
                        .plainUser("cluster", name)
                        .property(
                                "listener.name.client.plain.sasl.server.callback.handler.class",
                                Doorman.class.getName())
                        .start()));
    }

    @AfterAll
    static void noPasswordHasReachedAnotherCluster() {
        CLUSTERS.values().forEach(LocalCluster::close);
        assertThat(LOGINS)
                .containsExactlyInAnyOrder(
                        "primary got primary-secret", "secondary got secondary-secret", "lake got lake-secret");
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(
            delimiter = '|',
            value = {
                "fan-in | primary>lake secondary>lake | delivery=exactly-once | primary | secondary | lake primary secondary",
                "fan-out | lake>primary lake>secondary | concurrency=1 | lake primary | lake secondary | lake",
                "ring | primary>secondary secondary>lake lake>primary | concurrency=1 | lake primary secondary | lake primary secondary | lake primary secondary",
                "full mesh | primary>secondary secondary>primary primary>lake lake>primary secondary>lake lake>secondary | max-hops=1 | lake primary secondary | lake primary secondary | lake primary secondary"
            })
    void eachRecordEndsUpOnceWhereItShould(
            String shape, String ways, String setting, String onPrimary, String onSecondary, String onLake) {
        CLUSTERS.forEach((name, cluster) -> {
            cluster.createTopic(topic, 1);
            cluster.send(topic, name);
        });
        Rig.App app = start(List.of(), routes(ways, setting));
        Map<String, List<String>> expected = Map.of(
                "primary",
                List.of(onPrimary.split(" ")),
                "secondary",
                List.of(onSecondary.split(" ")),
                "lake",
                List.of(onLake.split(" ")));

        // Once every route has dealt with all that its source is to hold, nothing more can arrive.
        await().until(
                        app.bridges()::statuses,
                        routes -> routes.stream()
                                .allMatch(route -> route.counts().copied()
                                                + route.counts().looped()
                                        >= expected.get(route.fromCluster()).size()));

        expected.forEach((name, values) -> assertThat(CLUSTERS.get(name).awaitValues(topic, values.size()))
                .as(name)
                .containsExactlyInAnyOrderElementsOf(values));
        assertThat(Verification.of(
                                app.context().getBean(BridgeEngine.class).routes(),
                                app.context().getBean(Clusters.class),
                                null)
                        .verdict())
                .isEqualTo(Verdict.OK);
    }

    @Test
    void groupThatHasReadAllOfAMeshResumesAtTheTargetsEnd() {
        CLUSTERS.forEach((name, cluster) -> {
            cluster.createTopic(topic, 1);
            Stream.of("1", "2", "3").forEach(number -> cluster.send(topic, name + number));
        });
        Rig.App app = start(
                List.of(),
                Stream.concat(
                        routes(
                                "primary>secondary secondary>primary primary>lake lake>primary secondary>lake lake>secondary",
                                "max-hops=1"),
                        Stream.of("twin-kafka.routes.primary-lake.sync-groups=~g")));
        CLUSTERS.values().forEach(cluster -> cluster.awaitValues(topic, 9));

        rig.commit(rig.a, rig.name("g"), topic, 0, 9);

        await().until(
                        () -> app.bridges().status("primary-lake").groups(),
                        groups -> !groups.isEmpty() && groups.get(0).ready());
        assertThat(rig.committed(CLUSTERS.get("lake"), rig.name("g"), topic, 0)).isEqualTo(9);
    }

    @Test
    void groupIsNotReadyWhereATargetWithMaxHopsBeginsTooLate() {
        rig.a.createTopic(topic, 1);
        Stream.of("read", "unread").forEach(value -> rig.a.send(topic, value));
        rig.commit(rig.a, rig.name("g"), topic, 0, 1);

        Rig.App app = start(
                List.of(), Stream.of(".to=lake", ".topics=~t", ".max-hops=1", ".start=latest", ".sync-groups=~g"));

        await().untilAsserted(() -> assertThat(app.status().groups())
                .singleElement()
                .satisfies(group -> assertThat(group.reason())
                        .contains("from offset 1, and the target has nothing before offset 2")));
    }

    @Test
    void catchUpCarriesABacklogAlongAChainWhoseLaterTopicsDoNotExistYet() {
        rig.a.createTopic(topic, 1);
        Stream.of("1", "2").forEach(value -> rig.a.send(topic, value));
        Rig.App app = start(
                List.of(),
                Stream.concat(
                        routes("primary>secondary secondary>lake", "commit-interval=100ms"),
                        Stream.of("twin-kafka.auto-startup=false")));

        CatchUp.Result result = new CatchUp(
                        app.context().getBean(BridgeEngine.class),
                        app.context().getBean(Clusters.class),
                        CatchUp.TIMEOUT,
                        left -> {})
                .run();

        assertThat(result.errors()).isEmpty();
        assertThat(result.routes()).extracting(row -> row.counts().copied()).containsExactly(2L, 2L);
    }

    @Test
    void clustersOfOneIdentityBlockAChainThoughNoRouteJoinsThem() {
        Rig.App app = start(
                List.of(),
                Stream.concat(
                        routes("primary>secondary secondary>lake", "concurrency=1"),
                        Stream.of(
                                "kafka.cluster.identity=clone",
                                "twin-kafka.clusters.lake.kafka.cluster.identity=clone")));

        await().untilAsserted(() -> assertThat(app.bridges().statuses())
                .allSatisfy(route -> assertThat(route.problems())
                        .anyMatch(problem -> problem.contains("have the identity 'clone'"))));
    }

    private static Stream<String> routes(String ways, String setting) {
        return Stream.of(ways.split(" "))
                .flatMap(way -> Stream.of("from=" + way.split(">")[0], "to=" + way.split(">")[1], "topics=~t", setting)
                        .map(key -> "twin-kafka.routes." + way.replace(">", "-") + "." + key));
    }

    @EnableKafka
    static class Observed {

        @Bean
        ObservationRegistry observations() {
            ObservationRegistry registry = ObservationRegistry.create();
            registry.observationConfig().observationHandler(context -> true);
            return registry;
        }

        @Bean
        @Qualifier("lake")
        NewTopic onlyOnTheLake(Environment environment) {
            return new NewTopic(environment.getProperty("rig") + "t", 2, (short) 1);
        }

        @RetryableTopic(attempts = "2")
        @KafkaListener(
                id = "${rig}g",
                topics = "${rig}t",
                containerFactory = "lakeKafkaListenerContainerFactory",
                properties = "auto.offset.reset=earliest")
        @SendTo("${rig}replies")
        String reply(String value) {
            if (value.equals("bad")) {
                throw new IllegalArgumentException(value);
            }
            return value + "!";
        }

        @BridgeListener(id = "r", fromCluster = "lake", toCluster = "secondary", topics = "${rig}replies")
        String shout(String value) {
            return value.toUpperCase(Locale.ROOT);
        }
    }

    @Test
    void observedTemplateListenerRetriesAndBridgeAllKeepToTheirCluster() {
        Rig.App app = start(
                List.of(Observed.class),
                Stream.of(
                        "twin-kafka.clusters.lake.kafka.template.observation-enabled=true",
                        "twin-kafka.clusters.lake.kafka.listener.observation-enabled=true"));
        @SuppressWarnings("unchecked")
        KafkaTemplate<String, String> template = app.context().getBean("lakeKafkaTemplate", KafkaTemplate.class);

        Stream.of("good", "bad").forEach(value -> template.send(topic, value));

        assertThat(rig.b.awaitValues(rig.name("replies"), 1)).containsExactly("GOOD!");
        assertThat(CLUSTERS.get("lake").awaitValues(topic + "-dlt", 1)).containsExactly("bad");
        assertThat(NAMES.stream().map(name -> rig.partitions(CLUSTERS.get(name), topic)))
                .containsExactly(0, 0, 2);
        assertThat(rig.partitions(rig.a, topic + "-dlt")).isZero();
        assertThat(app.status())
                .extracting(RouteStatus::fromCluster, RouteStatus::toCluster)
                .containsExactly("lake", "secondary");
        assertThat(Stream.of("kafka", "secondary.kafka", "lake.kafka")
                        .map(name -> app.context()
                                .getBean(name + "HealthIndicator", HealthIndicator.class)
                                .health()
                                .getStatus()
                                .getCode()))
                .containsOnly("UP");
    }

    private Rig.App start(List<Class<?>> beans, Stream<String> settings) {
        Stream<String> logins = NAMES.stream()
                .flatMap(name -> Stream.of(
                                "bootstrap-servers=" + CLUSTERS.get(name).bootstrapServers(),
                                "security.protocol=SASL_PLAINTEXT",
                                "properties.sasl.mechanism=PLAIN",
                                "properties.sasl.username=app",
                                "properties.sasl.password=" + name + "-secret")
                        .map(setting -> new ClusterName(name).kafkaPrefix() + "." + setting));
        return rig.start(beans, Stream.concat(logins, settings).toArray(String[]::new));
    }
}
