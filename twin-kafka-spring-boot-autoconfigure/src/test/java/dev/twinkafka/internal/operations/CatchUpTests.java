package dev.twinkafka.internal.operations;

import static org.assertj.core.api.Assertions.assertThat;

import dev.twinkafka.bridge.Rig;
import dev.twinkafka.bridge.RouteStatus;
import dev.twinkafka.internal.cluster.Clusters;
import dev.twinkafka.internal.runtime.BridgeEngine;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.context.ApplicationContext;

class CatchUpTests {

    @RegisterExtension
    final Rig rig = new Rig();

    @Test
    void givesUpOnAPartitionThatAnotherInstanceHoldsAndDoesNotMove() {
        String topic = rig.topic(rig.a, "in", 1);
        Rig.App other = rig.start(".topics=~in");
        other.awaitState(RouteStatus.State.RUNNING);
        other.bridges().pause("r");
        rig.send(rig.a, topic, "0");
        ApplicationContext context =
                rig.start(".topics=~in", "twin-kafka.auto-startup=false").context();

        CatchUp.Result result = new CatchUp(
                        context.getBean(BridgeEngine.class),
                        context.getBean(Clusters.class),
                        Duration.ofMillis(500),
                        left -> {})
                .run();

        assertThat(result.verdict()).isEqualTo(Verdict.INCOMPLETE);
        assertThat(result.errors()).singleElement().asString().contains(topic + "-0 did not move");
    }
}
