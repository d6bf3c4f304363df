package dev.twinkafka.shop;

import java.util.BitSet;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.clients.admin.NewTopic;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.annotation.Bean;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.config.TopicBuilder;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/**
 * Sends numbered orders and reads them back, counting what is lost or repeated. Nothing here knows of a second cluster:
 * the two lines in shop.yaml are all that a switchover needs.
 */
@SpringBootApplication(proxyBeanMethods = false)
@EnableScheduling
@RestController
public class ShopApplication {

    private static final String TOPIC = "shop.orders";

    record Count(int sent, int received, int lost, int repeated, int reordered, int failed) {}

    private final KafkaTemplate<String, String> template;
    private final AtomicInteger sent = new AtomicInteger();
    private final AtomicInteger failed = new AtomicInteger();
    private final BitSet received = new BitSet();
    private int repeated;
    private int reordered;

    ShopApplication(KafkaTemplate<String, String> template) {
        this.template = template;
    }

    public static void main(String[] arguments) {
        new SpringApplicationBuilder(ShopApplication.class)
                .properties("spring.config.name=shop")
                .run(arguments);
    }

    @Bean
    static NewTopic orders() {
        return TopicBuilder.name(TOPIC).partitions(1).build();
    }

    @Scheduled(fixedRate = 10)
    void order() {
        template.send(TOPIC, Integer.toString(sent.getAndIncrement()))
                .whenComplete((result, error) -> failed.addAndGet(error == null ? 0 : 1));
    }

    @KafkaListener(topics = TOPIC, groupId = "shop")
    synchronized void receive(String order) {
        int number = Integer.parseInt(order);
        repeated += received.get(number) ? 1 : 0;
        reordered += !received.get(number) && number < received.length() ? 1 : 0;
        received.set(number);
    }

    /** An order counts as lost once a later one has arrived without it. */
    @GetMapping("/count")
    synchronized Count count() {
        return new Count(
                sent.get(),
                received.cardinality(),
                received.length() - received.cardinality(),
                repeated,
                reordered,
                failed.get());
    }
}
