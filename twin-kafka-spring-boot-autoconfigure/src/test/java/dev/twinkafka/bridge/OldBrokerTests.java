package dev.twinkafka.bridge;

import static dev.twinkafka.bridge.Rig.numbers;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Routes from and to Kafka 2.4, which has no topic ids. */
@Tag("slow")
class OldBrokerTests {

    private static OldBroker old;

    @RegisterExtension
    final Rig rig = new Rig();

    @BeforeAll
    static void startBroker() throws IOException {
        old = new OldBroker();
    }

    @AfterAll
    static void stopBroker() {
        old.close();
    }

    @Test
    void recordsCross() {
        String topic = rig.name("t");
        old.createTopic(topic, 1);
        old.send(topic, 0, numbers(0, 100));
        rig.start("spring.kafka.bootstrap-servers=" + old.bootstrapServers(), ".topics=~t");
        assertThat(rig.awaitValues(rig.b, topic, 100)).isEqualTo(old.values(topic));
    }
}
