package dev.twinkafka.migrations.services;

import static java.util.Objects.requireNonNull;

import dev.twinkafka.faults.lab.Time;
import dev.twinkafka.migrations.witness.Journal;
import dev.twinkafka.migrations.witness.Topics;
import dev.twinkafka.switchover.FormListener;
import dev.twinkafka.switchover.ListenerForm;
import java.time.Duration;
import java.util.List;
import org.springframework.boot.ApplicationArguments;
import org.springframework.boot.ApplicationRunner;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.event.EventListener;
import org.springframework.kafka.config.KafkaListenerEndpointRegistry;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.event.ConsumerStoppedEvent;
import org.springframework.kafka.listener.ContainerProperties;
import org.springframework.kafka.listener.MessageListenerContainer;

/** Listeners in the forms of the matrix, and a template that writes orders. Where it has transactions, it aborts some. */
final class MatrixListeners implements ApplicationRunner {

    private static final Duration PACE = Duration.ofMillis(15);
    private static final int ABORTS_ONE_IN = 5;

    private final ConfigurableApplicationContext context;
    private final KafkaTemplate<String, String> template;
    private final Journal journal;
    private final Bursts bursts;

    MatrixListeners(
            ConfigurableApplicationContext context,
            KafkaTemplate<String, String> template,
            Journal journal,
            Bursts bursts) {
        this.context = context;
        this.template = template;
        this.journal = journal;
        this.bursts = bursts;
    }

    /** Each {@code --listener} is a form, a group, a topic and a group protocol. */
    @Override
    public void run(ApplicationArguments arguments) {
        KafkaListenerEndpointRegistry registry = context.getBean(KafkaListenerEndpointRegistry.class);
        for (String listener : requireNonNull(arguments.getOptionValues("listener"))) {
            String[] words = listener.split(" ");
            FormListener methods = new FormListener(value -> process(words[1], value));
            // A transaction for each record is slow enough.
            methods.setPace(words[0].startsWith("TRANSACTION") ? Duration.ofMillis(1) : PACE);
            ListenerForm.valueOf(words[0]).register(words[1], words[2], words[3], methods, context);
            ContainerProperties properties =
                    requireNonNull(registry.getListenerContainer(words[1])).getContainerProperties();
            // Spring Kafka would otherwise skip the rest of a poll whose transaction has timed out.
            properties.setStopContainerWhenFenced(true);
            if (words[3].equals("classic")) {
                // As long as the brokers set it for the other protocol.
                properties.getKafkaConsumerProperties().put("session.timeout.ms", "10000");
            }
        }
        registry.start();
        Time.background("orders", () -> bursts.write(context::isRunning, this::send));
    }

    @EventListener
    void restartWhenFenced(ConsumerStoppedEvent event) {
        if (event.getReason() == ConsumerStoppedEvent.Reason.FENCED) {
            MessageListenerContainer container = event.getContainer(MessageListenerContainer.class);
            Time.background("restart", () -> {
                container.stop();
                container.start();
            });
        }
    }

    private void process(String group, String marked) {
        String id = Marking.process(journal, group, marked);
        if (template.inTransaction()) {
            template.send(Topics.RESULTS, 0, group, id);
        }
    }

    private void send(List<String> ids) {
        if (!template.isTransactional()) {
            bursts.each(ids, id -> template.send(bursts.recordOf(id)));
            return;
        }
        long began = System.currentTimeMillis();
        boolean aborts = Journal.numberOf(ids.get(0)) / Bursts.SIZE % ABORTS_ONE_IN == 1;
        try {
            template.executeInTransaction(operations -> {
                ids.forEach(id -> operations.send(bursts.recordOf(id)));
                if (aborts) {
                    ids.forEach(id -> journal.write(began, Journal.Kind.ABORTED, bursts.topic(), id, ""));
                    operations.flush();
                    throw new IllegalStateException("The order is withdrawn");
                }
                return ids;
            });
            bursts.note(ids, began, "transaction", null);
        } catch (RuntimeException e) {
            if (!aborts) {
                bursts.note(ids, began, "transaction", e);
            }
        }
    }
}
