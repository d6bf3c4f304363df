package dev.twinkafka.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.twinkafka.bridge.Bridges;
import dev.twinkafka.bridge.RouteStatus;
import dev.twinkafka.test.LocalCluster;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A route with the least rights can read neither the control topic, nor MirrorMaker's offsets, nor its target. */
@Tag("slow")
class SecuredRouteBackTests {

    private final SecuredClusters secured = SecuredClusters.shared();
    private final String prefix = "back-" + UUID.randomUUID();
    private final long base = System.currentTimeMillis() - 60_000;

    @Test
    void blocksOnMirrorMakersCopiesAndCopiesATopicThatHasNone() throws Exception {
        String mirrored = prefix + ".mirrored";
        String unrelated = prefix + ".unrelated";
        fill(secured.plain, mirrored, 20, 5, 1);
        fill(secured.scram, mirrored, 20, 0, 1);
        fill(secured.plain, unrelated, 20, 0, 2);
        fill(secured.scram, unrelated, 20, 0, 3);
        grant(secured.plain, "reader", AclOperation.READ, ResourceType.TOPIC);
        grant(secured.plain, "reader", AclOperation.READ, ResourceType.GROUP);
        grant(secured.scram, "writer", AclOperation.WRITE, ResourceType.TOPIC);

        Bridged.application()
                .withPropertyValues(
                        "kafka.consumer.properties=" + secured.plainLogin(),
                        "secondary.kafka.producer.properties=" + secured.scramLogin(),
                        "secondary.kafka.consumer.enabled=false",
                        "twin-kafka.routes.back.topics=" + mirrored + "," + unrelated,
                        "twin-kafka.routes.back.group=" + prefix)
                .run(context -> {
                    Bridges bridges = context.getBean(Bridges.class);
                    Bridged.eventually().untilAsserted(() -> {
                        RouteStatus status = bridges.status("back");
                        assertThat(status.state()).isEqualTo(RouteStatus.State.BLOCKED);
                        assertThat(status.problems())
                                .singleElement()
                                .asString()
                                .contains(mirrored, "Read on the topic __twin-control");
                    });
                    assertThat(secured.scram.awaitRecords(unrelated, 40)).hasSize(40);
                    assertThat(secured.scram.awaitRecords(mirrored, 20)).hasSize(20);
                });
    }

    private void fill(LocalCluster cluster, String topic, int count, int first, int step) {
        cluster.createTopic(topic, 1);
        IntStream.range(first, first + count)
                .forEach(
                        number -> cluster.send(new ProducerRecord<>(topic, 0, base + number * step, "k", "" + number)));
    }

    private void grant(LocalCluster cluster, String user, AclOperation operation, ResourceType type) throws Exception {
        cluster.admin()
                .createAcls(List.of(new AclBinding(
                        new ResourcePattern(type, prefix, PatternType.PREFIXED),
                        new AccessControlEntry("User:" + user, "*", operation, AclPermissionType.ALLOW))))
                .all()
                .get();
    }
}
