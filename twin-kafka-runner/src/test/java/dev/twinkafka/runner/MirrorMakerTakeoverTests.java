package dev.twinkafka.runner;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.twinkafka.internal.cluster.admin.AdminCalls;
import dev.twinkafka.test.LocalCluster;
import dev.twinkafka.test.TwinClusters;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The runbooks, from a real MirrorMaker 2 on clusters with logins and ACLs. */
@Tag("slow")
class MirrorMakerTakeoverTests {

    private static final String LOGIN =
            "org.apache.kafka.common.security.plain.PlainLoginModule required username=\"bridge\" password=\"%s\";";
    private static final String FILE = "--mm2.config=mm2.properties";

    @AutoClose
    private final TwinClusters clusters = TwinClusters.start(secured("secret-a"), secured("secret-b"));

    private final LocalCluster a = clusters.primary();
    private final LocalCluster b = clusters.secondary();

    @TempDir
    Path folder;

    private Process mirrorMaker;

    private static LocalCluster.Builder secured(String password) {
        return LocalCluster.builder()
                .securityProtocol("SASL_PLAINTEXT")
                .plainUser("bridge", password)
                .property("authorizer.class.name", "org.apache.kafka.metadata.authorizer.StandardAuthorizer");
    }

    @BeforeEach
    void allowTheBridge() {
        Stream.of(a, b)
                .forEach(cluster -> Stream.of(ResourceType.TOPIC, ResourceType.GROUP, ResourceType.CLUSTER)
                        .forEach(type ->
                                allow(cluster, "bridge", type, type == ResourceType.CLUSTER ? "kafka-cluster" : "*")));
    }

    @AfterEach
    void kill() {
        mirrorMaker.destroyForcibly().onExit().join();
    }

    @ParameterizedTest
    @CsvSource({"Default,A.shop,false", "Identity,shop,true"})
    void estateIsTakenOverGatedMovedAndRolledBack(String policy, String copy, boolean killed) throws Exception {
        allow(a, "billing", ResourceType.TOPIC, "shop");
        a.createTopic("shop", 2, Map.of("segment.ms", "7200000"));
        Runner.fill(a, "shop", 2, 0, 2_000);
        List<Integer> billed = new ArrayList<>(Runner.consume(a, "billing", "shop", 700));
        startMirrorMaker(policy, "");
        b.awaitRecords(copy, 2_000, Duration.ofMinutes(2));
        assertThat(run(0, "plan", FILE))
                .contains("is still running", "billing  synced", "make ALLOW User:billing ALL on topic " + copy);
        Runner.fill(a, "shop", 2, 2_000, 3_000);
        b.awaitRecords(copy, 3_000);
        (killed ? (Runnable) mirrorMaker::destroyForcibly : (Runnable) mirrorMaker::destroy).run();
        mirrorMaker.onExit().join();
        Runner.fill(a, "shop", 2, 3_000, 4_000);

        assertThat(run(1, "status", FILE)).contains("Not safe to move");
        run(0, "--until-caught-up", FILE);
        assertThat(run(0, "status", FILE)).contains("Safe to move");
        run(0, "verify", FILE);
        assertThat(Runner.readAll(b, copy)).containsExactlyInAnyOrderElementsOf(Runner.numbers(0, 4_000));

        billed.addAll(Runner.consume(b, "billing", copy, 1_000));
        Runner.fill(b, copy, 2, 4_000, 4_500);
        Files.writeString(folder.resolve("application.yaml"), run(0, "convert", FILE) + """
                  back:
                    from: secondary
                    topics: %s
                    target-topic: shop
                    sync-groups: billing
                    ignore-groups: '.*-.*'
                """.formatted(copy));

        Files.writeString(
                folder.resolve("application.properties"),
                "MM2_PRIMARY_SASL_JAAS_CONFIG=" + LOGIN.formatted("secret-a") + "\nMM2_SECONDARY_SASL_JAAS_CONFIG="
                        + LOGIN.formatted("secret-b"));
        run(0, "--until-caught-up");
        run(0, "status");

        billed.addAll(Runner.consume(a, "billing", "shop", Integer.MAX_VALUE));
        assertThat(billed).containsExactlyInAnyOrderElementsOf(Runner.numbers(0, 4_500));
        assertThat(Runner.readAll(a, "shop")).containsExactlyInAnyOrderElementsOf(Runner.numbers(0, 4_500));
    }

    @Test
    void routeWaitsForMirrorMakerKeepsItsNamesAndLeavesWhatItLeft() throws Exception {
        a.createTopic("shop", 2);
        Runner.fill(a, "shop", 2, 0, 200);
        startMirrorMaker("Default", """
                source.cluster.alias =
                replication.policy.separator:
                A.consumer.auto.offset.reset latest
                B->A.enabled = false # standby
                sync.group.offsets.enabled = false
                B.offset.flush.interval.ms = 500
                """);
        // Nothing shows when its consumer has found the end, but that a record crosses.
        await().atMost(Duration.ofMinutes(2))
                .pollInterval(Duration.ofMillis(500))
                .ignoreExceptions()
                .until(() -> {
                    a.send(new ProducerRecord<>("shop", 0, null, "-1"));
                    return !b.awaitRecords("shop", 1, Duration.ofSeconds(1)).isEmpty();
                });

        try (Runner runner = new Runner(folder, FILE, "--server.port=0")) {
            await().atMost(Duration.ofMinutes(1)).until(() -> runner.log().contains("is still running"));
            Runner.fill(a, "shop", 1, 200, 300);
            await().until(() -> Runner.readAll(b, "shop").contains(299));
            mirrorMaker.destroy();
            mirrorMaker.onExit().join();
            Runner.fill(a, "shop", 2, 300, 400);
            await().atMost(Duration.ofMinutes(1))
                    .until(() -> Runner.readAll(b, "shop").containsAll(List.of(398, 399)));
            // A kill could come before the commit, and the next run would then repeat them.
            runner.stop();
        }
        Files.writeString(folder.resolve("mm2.properties"), "B->A.enabled = true\n", StandardOpenOption.APPEND);
        Runner.fill(b, "shop", 2, 400, 410);
        run(0, "--until-caught-up", FILE);

        assertThat(Runner.readAll(b, "shop"))
                .filteredOn(number -> number >= 0)
                .containsExactlyInAnyOrderElementsOf(Runner.numbers(200, 410));
        assertThat(Runner.readAll(a, "shop"))
                .filteredOn(number -> number >= 0)
                .containsExactlyInAnyOrderElementsOf(Runner.numbers(0, 410));
    }

    private String run(int exitCode, String... arguments) throws Exception {
        Runner.Result result = Runner.run(folder, arguments);
        assertThat(result.exitCode()).as(result.out() + result.err()).isEqualTo(exitCode);
        assertThat(result.out() + result.err()).doesNotContain("secret-");
        return result.out();
    }

    private static void allow(LocalCluster cluster, String user, ResourceType type, String name) {
        AclBinding acl = new AclBinding(
                new ResourcePattern(type, name, PatternType.LITERAL),
                new AccessControlEntry("User:" + user, "*", AclOperation.ALL, AclPermissionType.ALLOW));
        AdminCalls.get(cluster.admin().createAcls(List.of(acl)).all());
    }

    private void startMirrorMaker(String policy, String more) throws IOException {
        Path file = Files.writeString(
                folder.resolve("mm2.properties"),
                """
                clusters = A, B
                security.protocol = SASL_PLAINTEXT
                sasl.mechanism = PLAIN
                A.bootstrap.servers = %s
                A.sasl.jaas.config = %s
                B.bootstrap.servers = %s
                B.sasl.jaas.config = %s
                A->B.enabled = true
                A->B.topics = shop
                replication.policy.class = org.apache.kafka.connect.mirror.%sReplicationPolicy
                sync.group.offsets.enabled = true
                sync.group.offsets.interval.seconds = 1
                emit.checkpoints.interval.seconds = 1
                emit.heartbeats.enabled = false
                """.formatted(
                                        a.bootstrapServers(),
                                        LOGIN.formatted("secret-a"),
                                        b.bootstrapServers(),
                                        LOGIN.formatted("secret-b"),
                                        policy)
                        + more
                        + Stream.of(
                                        "",
                                        "checkpoints.topic.",
                                        "heartbeats.topic.",
                                        "offset-syncs.topic.",
                                        "offset.storage.",
                                        "status.storage.",
                                        "config.storage.")
                                .map(prefix -> prefix + "replication.factor = 1\n")
                                .collect(Collectors.joining()));
        mirrorMaker = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "-XX:+UseSerialGC",
                        "-Xmx300m",
                        "-cp",
                        "../tools/mirrormaker/target/lib/*",
                        "org.apache.kafka.connect.mirror.MirrorMaker",
                        file.toString())
                .redirectErrorStream(true)
                .redirectOutput(Path.of("target", "mirror-maker.log").toFile())
                .start();
    }
}
