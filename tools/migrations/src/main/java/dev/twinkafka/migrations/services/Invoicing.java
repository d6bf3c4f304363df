package dev.twinkafka.migrations.services;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.twinkafka.faults.lab.Time;
import dev.twinkafka.migrations.witness.Journal;
import dev.twinkafka.migrations.witness.Topics;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.springframework.boot.ApplicationRunner;
import org.springframework.cloud.stream.function.StreamBridge;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.Environment;
import org.springframework.kafka.support.KafkaHeaders;
import org.springframework.messaging.Message;
import org.springframework.messaging.support.MessageBuilder;
import org.springframework.util.Assert;

/** A function of Spring Cloud Stream that writes a result for each order, and a {@code StreamBridge} that writes orders. */
final class Invoicing {

    @Bean
    Function<Message<String>, Message<byte[]>> invoice(Journal journal, Environment settings) {
        String group = settings.getRequiredProperty("spring.cloud.stream.bindings.invoice-in-0.group");
        return order -> message(group, 0, Marking.process(journal, group, order.getPayload()));
    }

    /** Its binding waits for each acknowledgement. */
    @Bean
    ApplicationRunner writer(ConfigurableApplicationContext context, StreamBridge bridge, Bursts bursts) {
        return arguments -> Time.background(
                "orders",
                () -> bursts.write(
                        context::isRunning,
                        ids -> bursts.each(ids, id -> {
                            Assert.state(
                                    bridge.send("orders", message(Topics.keyOf(id), Topics.partitionOf(id), id)),
                                    "Not sent");
                            return CompletableFuture.completedFuture(id);
                        })));
    }

    private static Message<byte[]> message(String key, int partition, String id) {
        return MessageBuilder.withPayload(id.getBytes(UTF_8))
                .setHeader(KafkaHeaders.KEY, key.getBytes(UTF_8))
                .setHeader(KafkaHeaders.PARTITION, partition)
                .build();
    }
}
