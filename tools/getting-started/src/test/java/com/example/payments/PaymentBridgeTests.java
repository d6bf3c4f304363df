package com.example.payments;

import static org.assertj.core.api.Assertions.assertThat;

import dev.twinkafka.test.EnableTwinClusters;
import dev.twinkafka.test.TwinClusters;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;

@SpringBootTest
@EnableTwinClusters
class PaymentBridgeTests {

    @Autowired
    TwinClusters clusters;

    @Test
    void ordersAreCopied() {
        clusters.primary().send("orders", "order 1");

        assertThat(clusters.secondary().awaitValues("orders", 1)).containsExactly("order 1");
    }

    @Test
    void cardNumbersAndBadRecordsStayBehind() {
        clusters.primary().send("payments", "not JSON");
        clusters.primary().send("payments", "{\"id\":\"p1\",\"cents\":250,\"cardNumber\":\"4111\"}");

        assertThat(clusters.secondary().awaitValues("payments", 1)).containsExactly("{\"id\":\"p1\",\"cents\":250}");
        assertThat(clusters.primary().awaitValues("payments.dlq", 1)).containsExactly("not JSON");
    }
}
