package dev.twinkafka.mirror;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.twinkafka.bridge.Rig;
import dev.twinkafka.internal.operations.Plan;
import dev.twinkafka.internal.operations.Verdict;
import dev.twinkafka.internal.sync.acl.AclChanges;
import dev.twinkafka.test.LocalCluster;
import dev.twinkafka.test.TwinClusters;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AccessControlEntryFilter;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclBindingFilter;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourcePatternFilter;
import org.apache.kafka.common.resource.ResourceType;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class AclSyncTests {

    private static final String OWN = "User:bridge";

    private static TwinClusters clusters;

    @RegisterExtension
    final Rig rig = new Rig(clusters.primary(), clusters.secondary());

    /** The target lets everyone use a resource that has no ACL. */
    @BeforeAll
    static void start() {
        clusters = TwinClusters.start(withAcls(), withAcls().property("allow.everyone.if.no.acl.found", "true"));
        create(clusters.primary(), "ALLOW " + OWN + " ALL TOPIC rig*", "ALLOW " + OWN + " ALL GROUP rig*");
    }

    private static LocalCluster.Builder withAcls() {
        return LocalCluster.builder()
                .securityProtocol("SASL_PLAINTEXT")
                .plainUser("bridge", "secret")
                .property("authorizer.class.name", "org.apache.kafka.metadata.authorizer.StandardAuthorizer");
    }

    @AfterAll
    static void stop() {
        clusters.close();
    }

    @Test
    void rightsFollowUnderTheTargetsNamesAndOnlyWhatWasMadeIsRemoved() {
        String topic = rig.topic(rig.a, "in", 1);
        String copy = rig.name("out");
        String group = rig.name("g");
        rig.commit(rig.a, group, topic, 0, 0);
        Rig.App app = application(".topics=~in", ".target-topic=~out", ".sync-acls=true", ".sync-groups=~g");
        assertThat(Moves.status(app).errors()).anyMatch(error -> error.contains("list of groups may be incomplete"));
        assertThat(Moves.plan(app).move().missingRights())
                .singleElement()
                .asString()
                .contains("DESCRIBE on the cluster");
        assertThat(Moves.catchUp(app).errors()).singleElement().asString().contains("Describe on the primary cluster");

        String byPrefix = "ALLOW User:app READ TOPIC " + rig.name("*");
        create(
                rig.a,
                "ALLOW " + OWN + " DESCRIBE CLUSTER kafka-cluster",
                byPrefix,
                "DENY User:guest READ TOPIC " + topic,
                "ALLOW User:app READ GROUP " + group,
                "ALLOW User:app WRITE TOPIC " + topic,
                "DENY " + OWN + " ALTER TOPIC " + topic,
                "ALLOW User:app READ TOPIC " + rig.name("other"));
        assertThat(Moves.catchUp(app).errors()).anyMatch(error -> error.contains("only while there is no ACL"));
        assertThat(acls(copy, group)).isEmpty();

        create(
                rig.b,
                "ALLOW " + OWN + " ALL TOPIC " + copy,
                "ALLOW " + OWN + " ALL GROUP " + group,
                "ALLOW User:app WRITE TOPIC " + copy);
        List<String> byHand = acls(copy, group);
        assertThat(Moves.plan(app).move().acls())
                .hasSize(4)
                .anyMatch(line -> line.contains("DENY " + OWN + " ALTER") && line.contains("lock out"));
        assertThat(Moves.status(app).verdict()).isEqualTo(Verdict.DATA_PROBLEM);
        assertThat(Moves.catchUp(app).verdict()).isEqualTo(Verdict.OK);
        assertThat(acls(copy, group))
                .containsAll(byHand)
                .hasSize(6)
                .contains(
                        "ALLOW User:app READ on topic " + copy,
                        "DENY User:guest READ on topic " + copy,
                        "ALLOW User:app READ on group " + group);

        Rig.get(rig.a
                .admin()
                .deleteAcls(Stream.of(byPrefix, "ALLOW User:app WRITE TOPIC " + topic)
                        .map(text -> acl(text).toFilter())
                        .toList())
                .all());
        await().until(() -> Moves.plan(app).move().acls(), lines -> lines.size() == 2);
        Moves.catchUp(app);
        await().untilAsserted(() -> assertThat(acls(copy, group))
                .containsAll(byHand)
                .hasSize(5)
                .doesNotContain("ALLOW User:app READ on topic " + copy));
    }

    @Test
    void grantsThatAreNotCarriedAreNamedAndKeepAMoveFromBeingReady() {
        String one = rig.topic(rig.a, "one", 1);
        String two = rig.topic(rig.a, "two", 1);
        String copy = rig.name("out");
        String idle = rig.name("idle");
        create(
                rig.a,
                "ALLOW " + OWN + " DESCRIBE CLUSTER kafka-cluster",
                "ALLOW User:shop ALL TOPIC " + rig.name("*"),
                "ALLOW User:shop WRITE TRANSACTIONAL_ID shop-tx-*",
                "ALLOW User:shop READ GROUP " + idle,
                "ALLOW User:shop READ GROUP anonymous.*",
                "ALLOW User:audit READ TOPIC " + one,
                "ALLOW User:stranger WRITE TRANSACTIONAL_ID other-*");
        create(rig.b, "ALLOW " + OWN + " ALL TOPIC " + copy, "ALLOW " + OWN + " ALL GROUP " + idle);
        Rig.App app = application(
                ".topics=" + one + "," + two, ".target-topic=~out", ".sync-acls=true", ".sync-groups=~idle");

        assertThat(Moves.catchUp(app).verdict()).isEqualTo(Verdict.DATA_PROBLEM);
        assertThat(acls(idle)).contains("ALLOW User:shop READ on group " + idle);
        Plan plan = Moves.plan(app);
        assertThat(plan.verdict()).isEqualTo(Verdict.DATA_PROBLEM);
        assertThat(plan.blocked())
                .isEqualTo(Moves.status(app).problems())
                .satisfiesExactly(
                        line -> assertThat(line).contains("User:audit READ on topic " + copy),
                        line -> assertThat(line).contains("User:shop WRITE on transactional id prefixed shop-tx-"));
        assertThat(plan.move().acls()).anyMatch(line -> line.contains("User:shop READ on group prefixed anonymous."));

        create(rig.b, "ALLOW User:audit READ TOPIC " + copy, "ALLOW User:shop WRITE TRANSACTIONAL_ID shop-tx-");
        assertThat(Moves.plan(app).blocked()).singleElement().asString().contains("shop-tx-");
        create(rig.b, "ALLOW User:shop ALL TRANSACTIONAL_ID shop-*");
        assertThat(Moves.plan(app).verdict()).isEqualTo(Verdict.OK);
        assertThat(Moves.status(app).verdict()).isEqualTo(Verdict.OK);

        // A route towards this source may have made some of its ACLs, and only the ledger tells which.
        create(rig.a, "ALLOW User:back ALTER CLUSTER kafka-cluster", "ALLOW User:back WRITE TOPIC __twin-control");
        assertThat(Moves.status(app).errors()).singleElement().asString().contains("read the topic __twin-control");
    }

    @AfterEach
    void withdrawRightsOnTheCluster() {
        AclBindingFilter onCluster = new AclBindingFilter(
                new ResourcePatternFilter(ResourceType.CLUSTER, null, PatternType.ANY), AccessControlEntryFilter.ANY);
        Rig.get(rig.a.admin().deleteAcls(List.of(onCluster)).all());
        await().until(() ->
                Rig.get(rig.a.admin().describeAcls(onCluster).values()).isEmpty());
    }

    @Test
    void planNamesTheRightsThatAreMissing() {
        String topic = rig.topic(rig.a, "in", 1);
        rig.topic(rig.b, "in", 1);
        create(rig.a, "DENY " + OWN + " READ GROUP " + rig.group());
        create(rig.b, "ALLOW " + OWN + " READ TOPIC " + topic);

        Plan plan = Moves.plan(application(".topics=~in"));

        assertThat(plan.move().missingRights())
                .containsExactly(
                        "Route r: its login on the primary cluster lacks READ on the groups " + rig.group(),
                        "Route r: its login on the secondary cluster lacks WRITE on the topics " + topic);
        assertThat(plan.verdict()).isEqualTo(Verdict.INCOMPLETE);
        assertThat(Rig.get(rig.a.admin().listGroups().all()))
                .noneMatch(group -> group.groupId().equals(rig.group()));
    }

    private Rig.App application(String... route) {
        Stream<String> logins = Stream.of("spring", "secondary")
                .flatMap(cluster -> Stream.of(
                                "security.protocol=SASL_PLAINTEXT",
                                "sasl.mechanism=PLAIN",
                                "sasl.username=bridge",
                                "sasl.password=secret")
                        .map(setting -> cluster + ".kafka.properties." + setting));
        return rig.start(Stream.of(logins, Stream.of("twin-kafka.auto-startup=false"), Stream.of(route))
                .flatMap(Function.identity())
                .toArray(String[]::new));
    }

    private List<String> acls(String... names) {
        return Rig.get(rig.b.admin().describeAcls(AclBindingFilter.ANY).values()).stream()
                .filter(acl -> List.of(names).contains(acl.pattern().name()))
                .map(AclChanges::describe)
                .toList();
    }

    private static void create(LocalCluster cluster, String... acls) {
        List<AclBinding> bindings = Stream.of(acls).map(AclSyncTests::acl).toList();
        Rig.get(cluster.admin().createAcls(bindings).all());
        await().until(() -> Rig.get(
                        cluster.admin().describeAcls(AclBindingFilter.ANY).values())
                .containsAll(bindings));
    }

    /** A name that ends in a star is a prefix. */
    private static AclBinding acl(String text) {
        String[] words = text.split(" ");
        return new AclBinding(
                new ResourcePattern(
                        ResourceType.valueOf(words[3]),
                        words[4].replace("*", ""),
                        words[4].endsWith("*") ? PatternType.PREFIXED : PatternType.LITERAL),
                new AccessControlEntry(
                        words[1], "*", AclOperation.valueOf(words[2]), AclPermissionType.valueOf(words[0])));
    }
}
