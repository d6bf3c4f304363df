package dev.twinkafka.shop.orders;

import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.clients.admin.NewTopic;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.annotation.Bean;
import org.springframework.kafka.config.TopicBuilder;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** Places 100 numbered orders a second. Nothing here knows of a second cluster: two lines in orders.yaml do. */
@SpringBootApplication(proxyBeanMethods = false)
@EnableScheduling
@RestController
public class OrdersService {

    private static final int CUSTOMERS = 10;

    record Count(int placed, int failed) {}

    private final KafkaTemplate<String, String> template;
    private final AtomicInteger placed = new AtomicInteger();
    private final AtomicInteger failed = new AtomicInteger();

    OrdersService(KafkaTemplate<String, String> template) {
        this.template = template;
    }

    public static void main(String[] arguments) {
        new SpringApplicationBuilder(OrdersService.class)
                .properties("spring.config.name=orders")
                .run(arguments);
    }

    @Bean
    static NewTopic orders() {
        return TopicBuilder.name("shop.orders").partitions(3).build();
    }

    @Scheduled(fixedRate = 10)
    void place() {
        int number = placed.getAndIncrement();
        try {
            template.send("shop.orders", "customer-" + number % CUSTOMERS, Integer.toString(number))
                    .whenComplete((result, error) -> failed.addAndGet(error == null ? 0 : 1));
        } catch (RuntimeException e) {
            failed.incrementAndGet();
            throw e;
        }
    }

    @GetMapping("/count")
    Count count() {
        return new Count(placed.get(), failed.get());
    }
}
