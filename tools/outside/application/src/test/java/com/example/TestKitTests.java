package com.example;

import static org.assertj.core.api.Assertions.assertThat;

import dev.twinkafka.test.EnableTwinClusters;
import dev.twinkafka.test.TwinClusters;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;

/** The test kit's brokers are of the Kafka version that the application's Spring Boot manages. */
@SpringBootTest(properties = "run=kit")
@EnableTwinClusters(clusters = "lake")
class TestKitTests {

    @Test
    void orderCrossesTwoBridges(@Autowired TwinClusters clusters) {
        clusters.primary().send("kit-orders", "{\"cents\":1}");

        assertThat(clusters.cluster("lake").awaitValues("kit-invoices", 1)).containsExactly("{\"total\":2}");
    }
}
