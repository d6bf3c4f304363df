package dev.twinkafka.sample;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.twinkafka.test.LocalRegistry;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.boot.testcontainers.service.connection.ServiceConnection;
import org.springframework.kafka.core.KafkaAdmin;
import org.springframework.test.annotation.DirtiesContext;
import org.springframework.test.context.DynamicPropertyRegistry;
import org.springframework.test.context.DynamicPropertySource;
import org.testcontainers.junit.jupiter.Container;
import org.testcontainers.junit.jupiter.Testcontainers;
import org.testcontainers.kafka.KafkaContainer;

/** The order's round trip on two Kafka containers. They share a cluster id, so each is given an identity. */
@SpringBootTest(properties = {"kafka.cluster.identity=on-prem", "secondary.kafka.cluster.identity=cloud"})
@Testcontainers(disabledWithoutDocker = true)
@DirtiesContext
class OrderContainersTests {

    private static final String IMAGE = "apache/kafka:4.0.0";

    @Container
    @ServiceConnection
    static final KafkaContainer ON_PREM = new KafkaContainer(IMAGE);

    @Container
    @ServiceConnection
    @Qualifier("secondary")
    static final KafkaContainer CLOUD = new KafkaContainer(IMAGE);

    private static LocalRegistry registry;

    @DynamicPropertySource
    static void startRegistry(DynamicPropertyRegistry properties) {
        registry = LocalRegistry.builder().start();
        properties.add("secondary.schema.registry.url", registry::url);
    }

    @AfterAll
    static void stopRegistry() {
        if (registry != null) {
            registry.close();
        }
    }

    @Test
    void anOrderIsConfirmedByWayOfTheOtherContainer(
            @Autowired OrderController orders,
            @Autowired OrderBook book,
            @Autowired KafkaAdmin onPrem,
            @Autowired @Qualifier("secondary") KafkaAdmin cloud) {
        assertThat(onPrem.getConfigurationProperties())
                .containsEntry("bootstrap.servers", List.of(ON_PREM.getBootstrapServers()));
        assertThat(cloud.getConfigurationProperties())
                .containsEntry("bootstrap.servers", List.of(CLOUD.getBootstrapServers()));

        String id =
                orders.place(new OrderController.OrderRequest("lamp", 2)).join().id();

        await().atMost(Duration.ofMinutes(1))
                .untilAsserted(() -> assertThat(book.statusOf(id)).contains(new Confirmation(id, "confirmed")));
    }
}
