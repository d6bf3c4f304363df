package dev.twinkafka.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.twinkafka.bridge.Bridges;
import dev.twinkafka.bridge.RouteStatus;
import dev.twinkafka.internal.route.TopicNames;
import dev.twinkafka.test.LocalCluster;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.GroupType;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.health.contributor.Status;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.kafka.annotation.KafkaListener;

/** Routes from a PLAIN or OAUTHBEARER source to a SCRAM target, with only the rights that the docs list. */
@Tag("slow")
class SecuredRouteTests {

    private final SecuredClusters secured = SecuredClusters.shared();

    private final LocalCluster source = secured.plain;

    private final LocalCluster target = secured.scram;

    /** Also the route's group. */
    private final String topic = "secured-" + UUID.randomUUID();

    private final ApplicationContextRunner bothWays = Bridged.application()
            .withPropertyValues(
                    "kafka.consumer.properties=" + secured.plainLogin(),
                    "secondary.kafka.producer.properties=" + secured.scramLogin(),
                    "twin-kafka.routes.up.topics=" + topic,
                    "twin-kafka.routes.up.group=" + topic);

    /** The disabled clients have wrong passwords, which would show if either were used. */
    private final ApplicationContextRunner oneWay = bothWays.withPropertyValues(
            "kafka.producer.enabled=false",
            "secondary.kafka.consumer.enabled=false",
            "kafka.producer.properties=" + secured.plainLogin("sasl.password=wrong"),
            "secondary.kafka.consumer.properties=" + secured.scramLogin("sasl.password=wrong"));

    private final AclBinding readTopic = right("reader", AclOperation.READ, ResourceType.TOPIC, topic);

    private final AclBinding readGroup = right("reader", AclOperation.READ, ResourceType.GROUP, topic);

    private final AclBinding writeTopic = right("writer", AclOperation.WRITE, ResourceType.TOPIC, topic);

    @BeforeEach
    void grantTheLeastRights() throws Exception {
        source.createTopic(topic, 1);
        grant(source, readTopic, readGroup);
        grant(target, writeTopic);
        Bridged.send(source, topic, List.of("first"));
    }

    @Test
    void aOneWayRouteNeedsOnlyReadAndWriteAndSurvivesLosingEach() {
        target.createTopic(topic, 1);
        oneWay.withPropertyValues("kafka.health.startup.grace=0").run(context -> {
            List<String> sent = new ArrayList<>(List.of("first"));
            assertCopied(context, sent);
            assertThat(List.of("kafka", "secondary.kafka"))
                    .allMatch(component -> Bridged.status(context, component).equals(Status.UP));
            for (AclBinding right : List.of(writeTopic, readTopic, readGroup)) {
                LocalCluster cluster = right == writeTopic ? target : source;
                cluster.admin().deleteAcls(List.of(right.toFilter())).all().get();
                await().until(() -> cluster.admin()
                        .describeAcls(right.toFilter())
                        .values()
                        .get()
                        .isEmpty());
                sent.add("without " + right);
                Bridged.send(source, topic, sent.subList(sent.size() - 1, sent.size()));
                Bridged.eventually()
                        .alias(right.toString())
                        .until(() -> Bridged.status(context, "bridges").equals(Status.DOWN));
                grant(cluster, right);
                assertCopied(context, sent);
            }
        });
    }

    @Test
    void batchesCrossWithLoginsAndTlsOnceTheRunsMayBeRead() throws Exception {
        String runs = "__twin-runs";
        target.createTopic(topic, 1);
        grant(
                target,
                Stream.of(AclOperation.CREATE, AclOperation.WRITE, AclOperation.READ)
                        .map(operation -> right("writer", operation, ResourceType.TOPIC, runs))
                        .toArray(AclBinding[]::new));
        String large = new Random(1)
                .ints(20_000, 'a', 'z')
                .mapToObj(Character::toString)
                .collect(Collectors.joining());
        Bridged.send(source, topic, List.of(large));

        bothWays.withPropertyValues(
                        "twin-kafka.routes.up.copy=batches", "secondary.kafka.producer.compression-type=none")
                .run(context -> {
                    Bridged.eventually()
                            .until(() -> context.getBean(Bridges.class)
                                    .status("up")
                                    .problems()
                                    .toString()
                                    .contains("the right to read the topic " + runs));
                    grant(source, right("reader", AclOperation.READ, ResourceType.TOPIC, runs));
                    assertCopied(context, List.of("first", large));

                    List<String> sent = new ArrayList<>(List.of("first", large));
                    Bridged.eventually().pollInterval(Duration.ofSeconds(1)).until(() -> {
                        sent.add(large + sent.size());
                        Bridged.send(source, topic, sent.subList(sent.size() - 1, sent.size()));
                        return target.awaitRecords(topic, sent.size()).stream()
                                .anyMatch(copy -> copy.headers().lastHeader("twin.provenance") == null);
                    });
                    assertCopied(context, sent);
                });
    }

    @Test
    void aTopicThatMayBeSeenButNotReadHoldsUpNoOther() throws Exception {
        String forbidden = topic + "-forbidden";
        source.createTopic(forbidden, 1);
        target.createTopic(topic, 1);
        grant(source, right("reader", AclOperation.DESCRIBE, ResourceType.TOPIC, forbidden));

        oneWay.withPropertyValues("twin-kafka.routes.up.topics=" + forbidden + "," + topic)
                .run(context -> Bridged.eventually().untilAsserted(() -> {
                    RouteStatus status = context.getBean(Bridges.class).status("up");
                    assertThat(status.counts().copied()).isEqualTo(1);
                    assertThat(status.problems()).anyMatch(problem -> problem.contains("topics: [" + forbidden + "]"));
                }));
    }

    @Test
    void aRouteSurvivesTokensThatLapseAndReturn() throws Exception {
        target.createTopic(topic, 1);
        grant(
                source,
                right(TokenServer.CLIENT, AclOperation.READ, ResourceType.TOPIC, topic),
                right(TokenServer.CLIENT, AclOperation.READ, ResourceType.GROUP, topic));
        oneWay.withPropertyValues("kafka.consumer.properties=" + secured.tokenLogin(TokenServer.SECRET))
                .run(context -> {
                    assertCopied(context, List.of("first"));
                    secured.tokens.refuse(true);
                    try {
                        Bridged.eventually()
                                .until(() -> Bridged.status(context, "kafka").equals(Status.DOWN)
                                        && Bridged.status(context, "bridges").equals(Status.DOWN));
                        Bridged.send(source, topic, List.of("second"));
                    } finally {
                        secured.tokens.refuse(false);
                    }
                    assertCopied(context, List.of("first", "second"));
                    Bridged.eventually()
                            .until(() -> Bridged.status(context, "kafka").equals(Status.UP));
                });
    }

    @Test
    void aRouteSurvivesTokensThatLapseOnItsTarget() throws Exception {
        LocalCluster withTokens = secured.plain;
        String copy = topic + "-copy";
        secured.scram.createTopic(topic, 1);
        withTokens.createTopic(copy, 1);
        grant(withTokens, right(TokenServer.CLIENT, AclOperation.WRITE, ResourceType.TOPIC, copy));
        grant(
                secured.scram,
                right("writer", AclOperation.READ, ResourceType.TOPIC, topic),
                right("writer", AclOperation.READ, ResourceType.GROUP, topic));
        Bridged.send(secured.scram, topic, List.of("first"));
        Bridged.application()
                .withPropertyValues(
                        "kafka.consumer.properties=" + secured.scramLogin(),
                        "secondary.kafka.producer.properties=" + secured.tokenLogin(TokenServer.SECRET),
                        "twin-kafka.routes.up.topics=" + topic,
                        "twin-kafka.routes.up.target-topic=" + copy,
                        "twin-kafka.routes.up.group=" + topic)
                .run(context -> {
                    Bridged.awaitValues(withTokens, copy, List.of("first"));
                    secured.tokens.refuse(true);
                    try {
                        await().until(secured.tokens::allExpired);
                        Bridged.send(secured.scram, topic, List.of("second"));
                        Bridged.eventually()
                                .until(() -> Bridged.status(context, "bridges").equals(Status.DOWN));
                    } finally {
                        secured.tokens.refuse(false);
                    }
                    Bridged.awaitValues(withTokens, copy, List.of("first", "second"));
                    Bridged.eventually()
                            .until(() -> Bridged.status(context, "bridges").equals(Status.UP));
                });
    }

    /** No call is made during the lapse but one, since more would keep the admin client trying to log in. */
    @Test
    void healthRecoversFromATokenThatLapsedOnOpenConnections() {
        Bridged.application()
                .withPropertyValues(
                        "kafka.consumer.properties=" + secured.tokenLogin(TokenServer.SECRET),
                        "secondary.kafka.producer.properties=" + secured.scramLogin(),
                        "kafka.health.startup.grace=0")
                .run(context -> {
                    Bridged.eventually()
                            .until(() -> Bridged.status(context, "kafka").equals(Status.UP));
                    secured.tokens.refuse(true);
                    try {
                        await().until(secured.tokens::allExpired);
                        assertThat(Bridged.status(context, "kafka")).isEqualTo(Status.DOWN);
                    } finally {
                        secured.tokens.refuse(false);
                    }
                    Bridged.eventually().until(() -> !secured.tokens.allExpired());
                    Bridged.eventually()
                            .until(() -> Bridged.status(context, "kafka").equals(Status.UP));
                });
    }

    @Test
    void creatingTopicsExactlyOnceAndGroupSyncNeedOnlyTheirListedRights() throws Exception {
        String checkpoints = TopicNames.CHECKPOINT_PREFIX + topic;
        String synced = topic + "-billing";
        TopicPartition partition = new TopicPartition(topic, 0);
        source.admin()
                .alterConsumerGroupOffsets(synced, Map.of(partition, new OffsetAndMetadata(1)))
                .all()
                .get();
        grant(
                source,
                right("reader", AclOperation.DESCRIBE, ResourceType.GROUP, synced),
                right("reader", AclOperation.DESCRIBE_CONFIGS, ResourceType.TOPIC, topic));
        grant(
                target,
                right("writer", AclOperation.CREATE, ResourceType.TOPIC, topic),
                right("writer", AclOperation.READ, ResourceType.TOPIC, topic),
                right("writer", AclOperation.READ, ResourceType.GROUP, synced),
                new AclBinding(
                        new ResourcePattern(ResourceType.TRANSACTIONAL_ID, "twin." + topic + ".", PatternType.PREFIXED),
                        writeTopic.entry()));
        for (AclOperation operation : List.of(AclOperation.CREATE, AclOperation.WRITE, AclOperation.READ)) {
            grant(target, right("writer", operation, ResourceType.TOPIC, checkpoints));
        }
        bothWays.withPropertyValues(
                        "twin-kafka.routes.up.delivery=exactly-once", "twin-kafka.routes.up.sync-groups=" + synced)
                .run(context -> {
                    assertCopied(context, List.of("first"));
                    Bridged.eventually()
                            .untilAsserted(() -> assertThat(target.admin()
                                            .listConsumerGroupOffsets(synced)
                                            .partitionsToOffsetAndMetadata()
                                            .get())
                                    .containsKey(partition));
                });
    }

    @Test
    void routesAndListenersUseTheGroupProtocolThatTheirClusterHas() throws Exception {
        target.createTopic(topic, 1);
        grant(
                source,
                right("reader", AclOperation.READ, ResourceType.GROUP, topic + "-listener"),
                right("reader", AclOperation.WRITE, ResourceType.TOPIC, topic));
        grant(
                target,
                right("writer", AclOperation.READ, ResourceType.TOPIC, topic),
                right("writer", AclOperation.READ, ResourceType.GROUP, topic),
                right("writer", AclOperation.READ, ResourceType.GROUP, topic + "-listener"));
        bothWays.withBean(Listeners.class)
                .withPropertyValues(
                        "topic=" + topic,
                        "spring.kafka.properties.group.protocol=auto",
                        "secondary.kafka.properties.group.protocol=auto",
                        "twin-kafka.routes.down.from=secondary",
                        "twin-kafka.routes.down.topics=" + topic,
                        "twin-kafka.routes.down.group=" + topic)
                .run(context -> {
                    assertCopied(context, List.of("first"));
                    Bridged.eventually().untilAsserted(() -> {
                        assertThat(groupTypes(source)).containsExactly(GroupType.CLASSIC, GroupType.CLASSIC);
                        assertThat(groupTypes(target)).containsExactly(GroupType.CONSUMER, GroupType.CONSUMER);
                    });
                });
    }

    private List<GroupType> groupTypes(LocalCluster cluster) throws Exception {
        return cluster.admin().listGroups().all().get().stream()
                .filter(group -> group.groupId().startsWith(topic))
                .flatMap(group -> group.type().stream())
                .toList();
    }

    private void assertCopied(ApplicationContext context, List<String> values) {
        Bridged.awaitValues(target, topic, values);
        Bridged.eventually().untilAsserted(() -> {
            OffsetAndMetadata committed = source.admin()
                    .listConsumerGroupOffsets(topic)
                    .partitionsToOffsetAndMetadata()
                    .get()
                    .get(new TopicPartition(topic, 0));
            assertThat(committed)
                    .isNotNull()
                    .extracting(OffsetAndMetadata::offset)
                    .isEqualTo((long) values.size());
            Health routes = context.getBean("bridgesHealthIndicator", HealthIndicator.class)
                    .health();
            assertThat(routes.getStatus()).as(routes.toString()).isEqualTo(Status.UP);
        });
    }

    private static AclBinding right(String user, AclOperation operation, ResourceType type, String name) {
        return new AclBinding(
                new ResourcePattern(type, name, PatternType.LITERAL),
                new AccessControlEntry("User:" + user, "*", operation, AclPermissionType.ALLOW));
    }

    private static void grant(LocalCluster cluster, AclBinding... rights) throws Exception {
        cluster.admin().createAcls(List.of(rights)).all().get();
        for (AclBinding right : rights) {
            await().pollDelay(Duration.ZERO)
                    .until(() -> !cluster.admin()
                            .describeAcls(right.toFilter())
                            .values()
                            .get()
                            .isEmpty());
        }
    }

    static class Listeners {
        @KafkaListener(topics = "${topic}", groupId = "${topic}-listener")
        void primary(String value) {}

        @KafkaListener(
                topics = "${topic}",
                groupId = "${topic}-listener",
                containerFactory = "secondaryKafkaListenerContainerFactory")
        void secondary(String value) {}
    }
}
