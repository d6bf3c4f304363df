package dev.twinkafka.shop.shipping;

import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.annotation.Bean;
import org.springframework.kafka.annotation.BackOff;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.annotation.RetryableTopic;
import org.springframework.kafka.config.TopicBuilder;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.scheduling.annotation.EnableScheduling;

/** Ships each order that is paid. The carrier turns one in 50 away at first, which then goes through a retry topic. */
@SpringBootApplication(proxyBeanMethods = false)
@EnableScheduling
public class ShippingService {

    private static final String PAYMENTS = "shop.payments";

    private final KafkaTemplate<String, String> template;
    private final Ledger ledger;

    ShippingService(KafkaTemplate<String, String> template, Ledger ledger) {
        this.template = template;
        this.ledger = ledger;
    }

    public static void main(String[] arguments) {
        new SpringApplicationBuilder(ShippingService.class)
                .properties("spring.config.name=shipping")
                .run(arguments);
    }

    @Bean
    static NewTopic shipments() {
        return TopicBuilder.name("shop.shipments").partitions(3).build();
    }

    @RetryableTopic(backOff = @BackOff(delay = 500), numPartitions = "3")
    @KafkaListener(topics = PAYMENTS, groupId = "shipping")
    void ship(ConsumerRecord<String, String> payment) {
        int order = Integer.parseInt(payment.value());
        if (payment.topic().equals(PAYMENTS)) {
            ledger.paid(payment.key(), order);
            if (order % 50 == 0) {
                throw new IllegalStateException("The carrier is busy");
            }
        }
        template.send("shop.shipments", payment.key(), payment.value()).thenRun(() -> ledger.shipped(order));
    }
}
