package dev.twinkafka.bridge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.twinkafka.internal.cluster.admin.AdminCalls;
import dev.twinkafka.internal.operations.Retiring;
import dev.twinkafka.internal.runtime.BridgeEngine;
import dev.twinkafka.internal.schema.Schemas;
import dev.twinkafka.internal.sync.group.SyncReport;
import dev.twinkafka.mirror.GroupPosition;
import dev.twinkafka.mirror.Moves;
import dev.twinkafka.test.LocalCluster;
import dev.twinkafka.test.TwinClusters;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclBindingFilter;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a route does where it may not look something up. Each test has a login of its own, with no right to begin with. */
@Tag("slow")
@Execution(ExecutionMode.CONCURRENT)
class LeastRightsTests {

    private static final String RUNS = "__twin-runs";

    private static final List<String> USERS = List.of(
            "forwarder",
            "creator",
            "renamer",
            "replayer",
            "late",
            "first",
            "middle",
            "forgotten",
            "plain",
            "retirer",
            "killed",
            "purger");

    private static TwinClusters clusters;

    @RegisterExtension
    final Rig rig = new Rig(clusters.primary(), clusters.secondary());

    @BeforeAll
    static void start() {
        clusters = TwinClusters.start(
                withAcls(),
                withAcls()
                        .property("log.cleanup.policy", "compact")
                        .property("log.message.timestamp.type", "LogAppendTime")
                        .property("producer.id.expiration.check.interval.ms", "200"));
        for (LocalCluster cluster : List.of(clusters.primary(), clusters.secondary())) {
            grant(cluster, "forwarder", "ALL TOPIC *", "ALL GROUP *");
        }
    }

    private static LocalCluster.Builder withAcls() {
        LocalCluster.Builder builder = LocalCluster.builder()
                .securityProtocol("SASL_PLAINTEXT")
                .property("authorizer.class.name", "org.apache.kafka.metadata.authorizer.StandardAuthorizer");
        USERS.forEach(user -> builder.plainUser(user, "secret"));
        return builder;
    }

    @AfterAll
    static void stop() {
        clusters.close();
    }

    @Test
    void retirementIsIncompleteForALoginThatMayNotListAll() {
        Stream.of(rig.a, rig.b)
                .forEach(cluster ->
                        grant(cluster, "retirer", "ALL TOPIC __twin-control", "ALL TOPIC __twin-control-heartbeats"));

        Rig.App app = start("retirer");
        Retiring.Result result = new Retiring(List.of(), Moves.clusters(app), "primary", "test", true)
                .retire(app.context().getBean(Schemas.class), Duration.ZERO, Set.of(), left -> {});

        assertThat(result.outcome()).isEqualTo(Retiring.Outcome.INCOMPLETE);
        assertThat(String.join(" ", result.errors()))
                .contains("list of topics may be incomplete", "list of groups may be incomplete");
    }

    @Test
    void targetIsNotMadeUntilItsSourcesSettingsMayBeRead() {
        String topic = rig.topic(rig.a, "in", 1, "retention.ms=-1");
        rig.a.send(topic, "k", "first");
        grant(rig.a, "creator", "READ TOPIC " + topic, "READ GROUP " + rig.group());
        grant(rig.b, "creator", "WRITE TOPIC " + topic, "CREATE TOPIC " + topic);

        Rig.App app = start("creator", ".topics=~in");

        app.awaitStatus(status -> status.state() == RouteStatus.State.WAITING
                && status.problems().toString().contains("DescribeConfigs"));
        assertThat(rig.partitions(rig.b, topic)).isZero();
        assertThat(Moves.plan(app).move().missingRights())
                .singleElement()
                .asString()
                .contains("DESCRIBE_CONFIGS on the topics " + topic);
        grant(rig.a, "creator", "DESCRIBE_CONFIGS TOPIC " + topic);
        rig.awaitCommitted(topic, 0, 1);
        assertThat(rig.setting(rig.b, topic, "retention.ms")).isEqualTo("-1");
    }

    @Test
    void defaultsThatMayNotBeReadNeitherCompactNorRestampANewTarget() {
        String topic = rig.topic(rig.a, "in", 1);
        rig.a.send(topic, "k", "first");
        grant(rig.a, "renamer", "READ TOPIC " + topic, "DESCRIBE_CONFIGS TOPIC " + topic, "READ GROUP " + rig.group());
        grant(rig.b, "renamer", "WRITE TOPIC " + topic, "CREATE TOPIC " + topic);

        start("renamer", ".topics=~in", ".target-key={topic}");

        rig.awaitCommitted(topic, 0, 1);
        assertThat(rig.setting(rig.b, topic, "cleanup.policy")).isEqualTo("delete");
        assertThat(rig.setting(rig.b, topic, "message.timestamp.type")).isEqualTo("CreateTime");
    }

    @Test
    void replayWaitsUntilItKnowsWhetherTheTargetIsCompacted() {
        String topic = rig.topic(rig.a, "in", 1);
        rig.a.send(topic, "k", "badOLD");
        rig.a.send(topic, "k", "NEW");
        Rig.App app = startWithLetters("replayer", topic);
        rig.awaitCommitted(topic, 0, 2);
        app.context().getBean(FailureTests.Picky.class).forgiven.add("badOLD");

        CompletableFuture<Long> replay = app.bridges().replay("r");

        app.awaitStatus(status -> String.valueOf(status.replay()).contains("DescribeConfigs"));
        assertThat(replay).isNotDone();
        grant(rig.b, "replayer", "DESCRIBE_CONFIGS TOPIC " + topic);
        assertThat(Rig.get(replay)).isEqualTo(1);
        assertThat(app.status().counts().heldBack()).isEqualTo(1);
        assertThat(valuesIn(rig.b, topic)).containsExactly("NEW");
    }

    @Test
    void oldLettersAreNotReplayedFromAGuessWhereNoPositionCanBeKept() {
        String topic = rig.topic(rig.a, "in", 1);
        String letters = rig.topic(rig.a, "dlq", 1, "retention.ms=-1");
        ProducerRecord<String, String> letter = new ProducerRecord<>(letters, 0, daysAgo(8), "k", "old");
        Map.of("dlq.route", "r", "dlq.origin.topic", topic, "dlq.origin.partition", "0", "dlq.origin.offset", "0")
                .forEach((name, value) -> letter.headers().add(name, Rig.bytes(value)));
        rig.a.send(letter);
        grant(rig.b, "late", "DESCRIBE_CONFIGS TOPIC " + topic);
        Rig.App app = startWithLetters("late", topic);

        assertThatThrownBy(() -> Rig.get(app.bridges().replay("r")))
                .hasMessageContainingAll("over a week old", rig.group() + ".replay", "__twin-control");
        rig.commit(rig.a, rig.group() + ".replay", letters, 0, 0);

        assertThat(Rig.get(app.bridges().replay("r"))).isEqualTo(1);
        assertThat(valuesIn(rig.b, topic)).containsExactly("old");
    }

    /** The reader begins at the first copy, within a run, or within one whose producer the broker has forgotten. */
    @ParameterizedTest
    @CsvSource({"first, 0, 2", "middle, 120, 0", "forgotten, 120, 2"})
    void readerOfForwardedCopiesBlocksUntilItMayReadTheRuns(String user, int begin, int age) {
        String topic = rig.topic(rig.a, "in", 1);
        try (Producer<byte[], byte[]> producer = rig.producer(
                rig.a,
                Map.of(
                        "bootstrap.servers",
                        rig.a.internalBootstrapServers(),
                        "compression.type",
                        "lz4",
                        "linger.ms",
                        60_000))) {
            for (int number = 0; number < 200; number++) {
                producer.send(new ProducerRecord<>(topic, 0, daysAgo(age), null, Rig.bytes("" + number)));
                if (number % 50 == 49) {
                    producer.flush();
                }
            }
        }
        try (Rig.App forwarding = start("forwarder", ".topics=~in", ".copy=batches")) {
            forwarding.awaitStatus(status -> status.counts().copied() == 200);
        }
        rig.deleteRecords(rig.b, topic, begin);
        TopicPartition copies = new TopicPartition(topic, 0);
        await().until(() -> age == 0
                || Rig.get(rig.b.admin().describeProducers(List.of(copies)).partitionResult(copies))
                        .activeProducers()
                        .isEmpty());
        grant(rig.b, user, "READ TOPIC " + topic, "READ GROUP " + rig.name("back"));
        grant(rig.a, user, "WRITE TOPIC " + topic);

        Rig.App back = start(user, ".topics=~in", ".from=secondary", ".group=~back");

        assertThat(back.awaitState(RouteStatus.State.BLOCKED).problems().get(0))
                .contains("right to read the topic " + RUNS, topic);
        grant(rig.b, user, "READ TOPIC " + RUNS);
        back.awaitStatus(status -> status.counts().looped() == 200 - begin);
        assertThat(valuesIn(rig.a, topic)).isEqualTo(Rig.numbers(0, 200));
    }

    @Test
    void routeWhoseSourceHasNoForwardedCopiesNeedsNoRightToTheRuns() {
        String topic = rig.topic(rig.a, "in", 2);
        rig.topic(rig.b, "in", 2);
        rig.a.send(new ProducerRecord<>(topic, 0, daysAgo(2), "k", "old"));
        rig.a.send(new ProducerRecord<>(topic, 1, "k", "new"));
        grant(rig.a, "plain", "READ TOPIC " + topic, "READ GROUP " + rig.group());
        grant(rig.b, "plain", "WRITE TOPIC " + topic);

        Rig.App app = start("plain", ".topics=~in");

        app.awaitStatus(status ->
                status.state() == RouteStatus.State.RUNNING && status.counts().copied() == 2);
        assertThat(valuesIn(rig.b, topic)).containsExactlyInAnyOrder("old", "new");
    }

    @Test
    void killedRouteThatMayNotReadItsTargetCopiesAgainUntilItMay() {
        String topic = rig.topic(rig.a, "in", 1);
        rig.topic(rig.b, "in", 1, "cleanup.policy=delete");
        rig.a.send(topic, "k", "first");
        grant(rig.a, "killed", "READ TOPIC " + topic, "READ GROUP " + rig.group());
        grant(rig.b, "killed", "WRITE TOPIC " + topic);
        IntFunction<List<String>> run = copies -> {
            Rig.App app = start("killed", ".topics=~in", ".sync-groups=~readers", ".commit-interval=1h");
            List<String> notices =
                    app.awaitStatus(status -> status.counts().copied() == 1).notices();
            KilledRouteTests.kill(rig, app, topic);
            assertThat(rig.b.awaitValues(topic, copies)).hasSize(copies);
            return notices;
        };
        run.apply(1);
        assertThat(run.apply(2)).anyMatch(notice -> notice.contains("copied twice"));
        grant(rig.b, "killed", "READ TOPIC " + topic);
        assertThat(run.apply(2)).noneMatch(notice -> notice.contains("copied twice"));
    }

    @Test
    void purgeIsAGapForALoginThatMayNotSeeTheCommitAndAMissingDeleteIsANotice() {
        String topic = rig.topic(rig.a, "shop-counts-repartition", 1);
        rig.topic(rig.b, "shop-counts-repartition", 1, "cleanup.policy=delete");
        String group = rig.name("shop");
        TopicPartition partition = new TopicPartition(topic, 0);
        Rig.numbers(0, 6).forEach(value -> rig.a.send(topic, "k", value));
        rig.commit(rig.a, rig.group(), topic, 0, 0);
        rig.commit(rig.a, group, topic, 0, 4);
        rig.deleteRecords(rig.a, topic, 2);
        grant(rig.a, "purger", "READ TOPIC " + topic, "READ GROUP " + rig.group());
        grant(rig.b, "purger", "WRITE TOPIC " + topic, "READ TOPIC " + topic, "READ GROUP " + group);
        Rig.App app = start("purger", ".topics=" + topic, ".sync-groups=~shop");
        rig.awaitCommitted(topic, 0, 6);
        assertThat(app.status().counts().missing()).isEqualTo(2);

        grant(rig.a, "purger", "DESCRIBE GROUP " + group);
        rig.deleteRecords(rig.a, topic, 4);
        BridgeEngine engine = app.context().getBean(BridgeEngine.class);
        SyncReport report = engine.runLastRound("r").groups();
        assertThat(report.warnings()).singleElement().asString().contains(topic, "Delete on it");
        assertThat(report.failures()).isEmpty();
        assertThat(report.positions()).singleElement().matches(GroupPosition::ready);
        app.awaitStatus(status -> status.notices().toString().contains("keeps growing"));

        grant(rig.b, "purger", "DELETE TOPIC " + topic);
        assertThat(engine.runLastRound("r").groups().warnings()).isEmpty();
        assertThat(new AdminCalls(rig.b.admin()).beginning(partition)).isEqualTo(2);
    }

    private Rig.App startWithLetters(String user, String topic) {
        String letters = rig.name("dlq");
        rig.topic(rig.b, "in", 1, "cleanup.policy=compact", "message.timestamp.type=CreateTime");
        grant(
                rig.a,
                user,
                "READ TOPIC " + topic,
                "READ GROUP " + rig.group(),
                "READ GROUP " + rig.group() + ".replay",
                "CREATE TOPIC " + letters,
                "WRITE TOPIC " + letters,
                "READ TOPIC " + letters);
        grant(rig.b, user, "WRITE TOPIC " + topic);
        return start(user, ".topics=~in", ".handler=check", ".dlq-topic=~dlq", ".max-retries=0");
    }

    private Rig.App start(String user, String... route) {
        List<String> settings = new ArrayList<>(List.of(route));
        for (String cluster : List.of("spring", "secondary")) {
            Stream.of(
                            "security.protocol=SASL_PLAINTEXT",
                            "sasl.mechanism=PLAIN",
                            "sasl.username=" + user,
                            "sasl.password=secret")
                    .forEach(setting -> settings.add(cluster + ".kafka.properties." + setting));
        }
        return rig.start(List.of(FailureTests.Picky.class), settings.toArray(String[]::new));
    }

    private static List<String> valuesIn(LocalCluster cluster, String topic) {
        return cluster.awaitValues(topic, 1);
    }

    private static long daysAgo(int days) {
        return System.currentTimeMillis() - Duration.ofDays(days).toMillis();
    }

    private static void grant(LocalCluster cluster, String user, String... rights) {
        List<AclBinding> acls = Stream.of(rights)
                .map(right -> right.split(" "))
                .map(words -> new AclBinding(
                        new ResourcePattern(ResourceType.valueOf(words[1]), words[2], PatternType.LITERAL),
                        new AccessControlEntry(
                                "User:" + user, "*", AclOperation.valueOf(words[0]), AclPermissionType.ALLOW)))
                .toList();
        Rig.get(cluster.admin().createAcls(acls).all());
        await().until(() -> Rig.get(
                        cluster.admin().describeAcls(AclBindingFilter.ANY).values())
                .containsAll(acls));
    }
}
