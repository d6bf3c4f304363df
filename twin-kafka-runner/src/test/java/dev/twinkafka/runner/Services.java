package dev.twinkafka.runner;

import static org.assertj.core.api.Assertions.assertThat;

import dev.twinkafka.switchover.Switchover;
import dev.twinkafka.switchover.SwitchoverEvent;
import dev.twinkafka.test.TwinClusters;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.event.EventListener;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.core.KafkaTemplate;

/** Starts applications in this JVM. None is a component, since the runner's processes scan this package. */
final class Services implements AutoCloseable {

    static final String TOPIC = "shop.orders";

    /** The numbers that the name shop has processed. */
    static final List<Integer> BILLED = new CopyOnWriteArrayList<>();

    /** A move stays in the phase in which listeners stop, until this is complete. */
    static volatile CompletableFuture<Void> mayGoOn = CompletableFuture.completedFuture(null);

    @EnableAutoConfiguration
    static class Plain {}

    static class Billing {

        @KafkaListener(topics = TOPIC, groupId = "shop-billing")
        void bill(String number) {
            BILLED.add(Integer.valueOf(number));
        }

        @EventListener
        void hold(SwitchoverEvent event) {
            if (event.phase() == Switchover.Phase.STOPPING_LISTENERS) {
                mayGoOn.join();
            }
        }
    }

    static class Mail {

        @KafkaListener(topics = TOPIC, groupId = "shop-mail")
        void mail(String number) {
            assertThat(number).isNotEmpty();
        }
    }

    private final TwinClusters clusters;
    private final List<ConfigurableApplicationContext> started = new ArrayList<>();

    Services(TwinClusters clusters) {
        this.clusters = clusters;
    }

    ConfigurableApplicationContext start(List<Class<?>> beans, String... settings) {
        ConfigurableApplicationContext context = new SpringApplicationBuilder(Plain.class)
                .sources(beans.toArray(Class<?>[]::new))
                .properties(new HashMap<String, Object>(clusters.properties()))
                .properties(
                        "server.address=127.0.0.1",
                        "server.port=0",
                        "server.shutdown=immediate",
                        "logging.level.root=error",
                        "logging.level.dev.twinkafka=warn",
                        "spring.kafka.consumer.auto-offset-reset=earliest",
                        "spring.kafka.consumer.isolation-level=read_committed",
                        "spring.kafka.consumer.heartbeat-interval=500ms")
                .registerShutdownHook(false)
                .run(settings);
        started.add(context);
        return context;
    }

    static String address(ConfigurableApplicationContext context, String port) {
        return "http://127.0.0.1:" + context.getEnvironment().getProperty("local." + port + ".port");
    }

    @SuppressWarnings("unchecked")
    static void sendInTransaction(ConfigurableApplicationContext context, int number) {
        KafkaTemplate<String, String> template = context.getBean("kafkaTemplate", KafkaTemplate.class);
        template.executeInTransaction(sends -> sends.send(TOPIC, number % 2, "k", Integer.toString(number)));
    }

    @Override
    public void close() {
        mayGoOn.complete(null);
        started.parallelStream().forEach(ConfigurableApplicationContext::close);
    }
}
