package dev.twinkafka.sample;

import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.kafka.config.TopicBuilder;
import org.springframework.kafka.core.KafkaAdmin;
import org.springframework.scheduling.annotation.EnableScheduling;

/**
 * An order is placed on the primary cluster, a route in application.yaml carries it to the secondary, the system
 * of record answers there, and {@link ConfirmationBridge} brings the answer back.
 */
@SpringBootApplication(proxyBeanMethods = false)
@EnableScheduling
public class OrderApplication {

    public static void main(String[] arguments) {
        SpringApplication.run(OrderApplication.class, arguments);
    }

    @Bean
    KafkaAdmin.NewTopics onPremTopics() {
        return new KafkaAdmin.NewTopics(
                TopicBuilder.name("orders.onprem").partitions(3).build(),
                TopicBuilder.name("confirmations.onprem").partitions(3).build());
    }

    @Bean
    @Qualifier("secondary")
    KafkaAdmin.NewTopics cloudTopics() {
        return new KafkaAdmin.NewTopics(
                TopicBuilder.name("orders.cloud").partitions(3).build(),
                TopicBuilder.name("confirmations.cloud").partitions(3).build());
    }
}
