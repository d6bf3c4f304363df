package dev.twinkafka.faults.moves;

import dev.twinkafka.faults.Sabotage;
import dev.twinkafka.faults.lab.Time;
import dev.twinkafka.switchover.Switchover;
import dev.twinkafka.switchover.SwitchoverEvent;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationListener;
import org.springframework.core.env.Environment;
import org.springframework.core.env.SimpleCommandLinePropertySource;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.core.KafkaTemplate;

/** An application under test. The front sends numbered orders, and billing turns each into an invoice. Neither knows of moves. */
@EnableAutoConfiguration
final class ShopMain {

    static final String READY = "The application is up.";

    /** The role of a front that has another name, and so does not move. */
    static final String NEIGHBOUR = "neighbour";

    private ShopMain() {}

    record Billing(KafkaTemplate<String, Long> template, Environment settings) {
        @KafkaListener(topics = "${shop}.orders", groupId = "${shop}.billing")
        void bill(List<ConsumerRecord<String, Long>> orders) {
            orders.forEach(
                    order -> template.send(settings.getProperty("shop") + ".invoices", order.key(), order.value()));
        }
    }

    public static void main(String[] arguments) throws ReflectiveOperationException {
        Journal journal = new Journal(Path.of(System.getProperty("journal")));
        String role = System.getProperty("role");
        SpringApplication application = role.equals("billing")
                ? new SpringApplication(ShopMain.class, Billing.class)
                : new SpringApplication(ShopMain.class);
        // Billing lives by its listeners' threads alone, as an application with no web server does.
        application.setKeepAlive(!role.equals("billing"));
        Sabotage.applyAll(new SimpleCommandLinePropertySource(arguments).getProperty("sabotage"), application);
        application.addListeners(ApplicationListener.forPayload(payload -> linger(payload, journal)));
        ApplicationContext context = application.run(arguments);
        System.out.println(READY);
        if (role.equals("front") || role.equals(NEIGHBOUR)) {
            sendOrders(context, journal);
        } else if (role.equals("command")) {
            context.getBean(Switchover.class).moveTo(context.getEnvironment().getRequiredProperty("to"));
        }
    }

    /** So that the suite can strike in that very phase. */
    private static void linger(Object payload, Journal journal) {
        if (payload instanceof SwitchoverEvent event
                && event.phase().ordinal() + 1 == journal.get(Journal.Slot.LINGER_IN)) {
            journal.set(Journal.Slot.LINGER_IN, 0);
            journal.set(Journal.Slot.LINGERING, 1);
            Time.within(Duration.ofSeconds(10), () -> journal.get(Journal.Slot.LINGERING) == 0);
        }
    }

    @SuppressWarnings("unchecked")
    private static void sendOrders(ApplicationContext context, Journal journal) {
        KafkaTemplate<String, Long> template = context.getBean("kafkaTemplate", KafkaTemplate.class);
        String topic = context.getEnvironment().getProperty("shop") + ".orders";
        String sender = context.getEnvironment().getRequiredProperty("sender");
        long pace = TimeUnit.SECONDS.toNanos(1) / context.getEnvironment().getRequiredProperty("rate", Integer.class);
        long due = System.nanoTime();
        for (long number = 0; journal.get(Journal.Slot.STOP) == 0; number++) {
            due += pace;
            if (number % 20 == 0) {
                Time.pauseUntil(due);
            }
            long began = System.nanoTime();
            try {
                long order = number;
                template.send(topic, Tally.keyOf(sender, number), number).whenComplete((sent, error) -> {
                    if (error == null) {
                        journal.acknowledge(order);
                    } else {
                        journal.add(Journal.Slot.FAILED);
                    }
                });
            } catch (RuntimeException e) {
                journal.add(Journal.Slot.FAILED);
            }
            journal.set(
                    Journal.Slot.LONGEST_SEND,
                    Math.max(journal.get(Journal.Slot.LONGEST_SEND), System.nanoTime() - began));
        }
        template.flush();
        journal.set(Journal.Slot.STOP, 2);
    }
}
