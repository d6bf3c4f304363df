package dev.twinkafka.shop;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.clients.admin.NewTopic;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.annotation.Bean;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.config.TopicBuilder;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.support.Acknowledgment;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/**
 * Sends numbered orders and reads them back with four forms of listener, counting what is lost or repeated. Nothing here
 * knows of a second cluster: the two lines in shop.yaml are all that a switchover needs.
 */
@SpringBootApplication(proxyBeanMethods = false)
@EnableScheduling
@RestController
public class ShopApplication {

    private static final String TOPIC = "shop.orders";

    /** @param received by the listener that is furthest behind. The other numbers are sums over all */
    record Count(int sent, Set<String> listeners, int received, int lost, int repeated, int reordered, int failed) {}

    private final KafkaTemplate<String, String> template;
    private final AtomicInteger sent = new AtomicInteger();
    private final AtomicInteger failed = new AtomicInteger();
    private final Map<String, Ledger> ledgers = new ConcurrentSkipListMap<>();

    private final Executor warehouse = Executors.newSingleThreadExecutor(task -> {
        Thread thread = new Thread(task, "warehouse");
        thread.setDaemon(true);
        return thread;
    });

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
    void bill(String order) {
        ledger("plain").enter(order);
    }

    @KafkaListener(topics = TOPIC, groupId = "shop-accounts", batch = "true")
    void account(List<String> orders) {
        orders.forEach(ledger("batch")::enter);
    }

    @KafkaListener(topics = TOPIC, groupId = "shop-warehouse", ackMode = "MANUAL")
    void pack(String order, Acknowledgment acknowledgment) {
        warehouse.execute(() -> {
            ledger("manual").enter(order);
            acknowledgment.acknowledge();
        });
    }

    @KafkaListener(topics = TOPIC, groupId = "shop-mail", properties = "enable.auto.commit=true")
    void mail(String order) {
        ledger("auto-commit").enter(order);
    }

    private Ledger ledger(String listener) {
        return ledgers.computeIfAbsent(listener, name -> new Ledger());
    }

    @GetMapping("/count")
    Count count() {
        List<Ledger.Count> counts = ledgers.values().stream().map(Ledger::count).toList();
        return new Count(
                sent.get(),
                ledgers.keySet(),
                counts.stream().mapToInt(Ledger.Count::received).min().orElse(0),
                counts.stream().mapToInt(Ledger.Count::lost).sum(),
                counts.stream().mapToInt(Ledger.Count::repeated).sum(),
                counts.stream().mapToInt(Ledger.Count::reordered).sum(),
                failed.get());
    }
}
