package com.example;

import dev.twinkafka.listener.BridgeListener;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Lazy;
import org.springframework.expression.spel.standard.SpelExpressionParser;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.config.ConcurrentKafkaListenerContainerFactory;
import org.springframework.kafka.config.KafkaListenerEndpointRegistry;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.listener.ConcurrentMessageListenerContainer;
import org.springframework.stereotype.Component;
import org.springframework.util.Assert;

/** Not lazy, as any bean with a {@code @KafkaListener} must be. */
@Component
@Lazy(false)
class Billing {

    record Order(int cents) {}

    record Invoice(int total) {}

    private final BlockingQueue<String> heard = new LinkedBlockingQueue<>();
    private final KafkaTemplate<String, String> onPrem;
    private final KafkaTemplate<String, String> cloud;
    private final ApplicationContext context;
    private final String run;

    Billing(
            KafkaTemplate<String, String> onPrem,
            @Qualifier("secondary") KafkaTemplate<String, String> cloud,
            @Qualifier("secondary") ConcurrentKafkaListenerContainerFactory<String, String> cloudListeners,
            ApplicationContext context,
            @Value("${run}") String run) {
        // Before Boot 4.2, this replaces the customizer that gives containers their admin.
        cloudListeners.setContainerCustomizer(container -> container.setChangeConsumerThreadName(false));
        this.onPrem = onPrem;
        this.cloud = cloud;
        this.context = context;
        this.run = run;
    }

    @BridgeListener(topics = "${run}-orders", targetTopic = "${run}-invoices")
    Invoice bill(Order order) {
        return new Invoice(order.cents() + 1);
    }

    @KafkaListener(
            id = "cloud",
            groupId = "${run}",
            topics = "${run}-invoices",
            containerFactory = "secondaryKafkaListenerContainerFactory")
    void inCloud(String invoice) {
        System.out.println("The listener runs on " + Thread.currentThread());
        heard.add("cloud " + invoice);
    }

    @KafkaListener(
            groupId = "${run}",
            topics = "${run}-invoices",
            containerFactory = "lakeKafkaListenerContainerFactory")
    void inLake(String invoice) {
        heard.add("lake " + invoice);
    }

    void check() throws InterruptedException {
        onPrem.send(run + "-orders", "{\"cents\":1}").join();
        cloud.send(run + "-invoices", "direct").join();

        Set<String> all = new TreeSet<>();
        for (int i = 0; i < 4; i++) {
            all.add(String.valueOf(heard.poll(1, TimeUnit.MINUTES)));
        }
        Assert.state(
                all.equals(Set.of("cloud direct", "cloud {\"total\":2}", "lake direct", "lake {\"total\":2}")),
                "The listeners heard " + all);

        for (String component : Set.of("kafka", "secondary.kafka", "lake.kafka")) {
            // By name, since Boot 3.5 and 4 have these classes in different packages.
            Object health = new SpelExpressionParser()
                    .parseExpression("health().status.code")
                    .getValue(context.getBean(component + "HealthIndicator"));
            Assert.state("UP".equals(health), component + " is " + health);
        }
        // With no admin of its own, an observed container would log in to the secondary with the primary's settings.
        var listener = (ConcurrentMessageListenerContainer<?, ?>)
                context.getBean(KafkaListenerEndpointRegistry.class).getListenerContainer("cloud");
        var admin = listener.getKafkaAdmin();
        Assert.state(
                admin != null && admin.getClass().getName().startsWith("dev.twinkafka."),
                "The listener has the admin " + admin);
        System.out.println("All is well");
    }
}
