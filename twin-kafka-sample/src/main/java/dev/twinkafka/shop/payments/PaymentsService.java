package dev.twinkafka.shop.payments;

import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.annotation.Bean;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.config.TopicBuilder;
import org.springframework.kafka.core.KafkaAdmin;
import org.springframework.kafka.core.KafkaTemplate;

/** Takes the payment for each order. The payments and the offsets of their orders are committed in one transaction. */
@SpringBootApplication(proxyBeanMethods = false)
public class PaymentsService {

    private final KafkaTemplate<String, String> template;

    PaymentsService(KafkaTemplate<String, String> template) {
        this.template = template;
    }

    public static void main(String[] arguments) {
        new SpringApplicationBuilder(PaymentsService.class)
                .properties("spring.config.name=payments")
                .run(arguments);
    }

    @Bean
    static KafkaAdmin.NewTopics topics() {
        return new KafkaAdmin.NewTopics(
                TopicBuilder.name("shop.orders").partitions(3).build(),
                TopicBuilder.name("shop.payments").partitions(3).build());
    }

    @KafkaListener(topics = "shop.orders", groupId = "payments", batch = "true")
    void charge(List<ConsumerRecord<String, String>> orders) {
        orders.forEach(order -> template.send("shop.payments", order.key(), order.value()));
    }
}
