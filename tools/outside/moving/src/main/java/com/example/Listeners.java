package com.example;

import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.annotation.RetryableTopic;
import org.springframework.kafka.config.ConcurrentKafkaListenerContainerFactory;
import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.core.DefaultKafkaProducerFactory;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.core.ProducerFactory;
import org.springframework.kafka.listener.ContainerProperties.AckMode;
import org.springframework.kafka.support.Acknowledgment;
import org.springframework.kafka.support.KafkaHeaders;
import org.springframework.kafka.transaction.KafkaTransactionManager;
import org.springframework.messaging.handler.annotation.Header;
import org.springframework.stereotype.Component;

/** A listener of each form. Each prints every record once. */
@Component
class Listeners {

    private final KafkaTemplate<?, String> inTransactions;
    private final String run;

    @SuppressWarnings("unchecked")
    Listeners(@Qualifier("transactions") KafkaTemplate<?, ?> inTransactions, @Value("${run}") String run) {
        this.inTransactions = (KafkaTemplate<?, String>) inTransactions;
        this.run = run;
    }

    @KafkaListener(groupId = "${run}-record", topics = "${run}-in")
    void record(String value) {
        System.out.println("record " + value);
    }

    /** Its session outlasts the run, so it would stand in the way of the move back if it did not leave its group. */
    @KafkaListener(
            groupId = "${run}-static",
            topics = "${run}-in",
            properties = {"group.instance.id=${random.uuid}", "session.timeout.ms=900000"})
    void staticMember(String value) {
        System.out.println("static " + value);
    }

    @KafkaListener(groupId = "${run}-future", topics = "${run}-in")
    CompletableFuture<Void> future(String value) {
        return CompletableFuture.runAsync(() -> System.out.println("future " + value));
    }

    @KafkaListener(groupId = "${run}-automatic", topics = "${run}-in", properties = "enable.auto.commit=true")
    void commitsAutomatically(String value) {
        System.out.println("automatic " + value);
    }

    @KafkaListener(groupId = "${run}-batch", topics = "${run}-in", batch = "true")
    void batch(List<String> values) {
        values.forEach(value -> System.out.println("batch " + value));
    }

    @KafkaListener(groupId = "${run}-manual", topics = "${run}-in", containerFactory = "byHand")
    void manual(String value, Acknowledgment acknowledgment) {
        System.out.println("manual " + value);
        acknowledgment.acknowledge();
    }

    @KafkaListener(groupId = "${run}-forward", topics = "${run}-in", containerFactory = "transactional", batch = "true")
    void forward(List<String> values) {
        values.forEach(value -> inTransactions.send(run + "-out", value));
    }

    @KafkaListener(groupId = "${run}-transaction", topics = "${run}-out")
    void forwarded(String value) {
        System.out.println("transaction " + value);
    }

    @RetryableTopic(attempts = "2", numPartitions = "4", kafkaTemplate = "kafkaTemplate")
    @KafkaListener(groupId = "${run}-retry", topics = "${run}-in")
    void retry(String value, @Header(KafkaHeaders.RECEIVED_TOPIC) String topic) {
        if (value.endsWith("0") && topic.endsWith("-in")) {
            throw new IllegalStateException("Every tenth record needs a second attempt");
        }
        System.out.println("retry " + value);
    }

    @Configuration(proxyBeanMethods = false)
    static class Factories {

        @Bean
        ConcurrentKafkaListenerContainerFactory<Object, Object> byHand(ConsumerFactory<Object, Object> consumers) {
            var factory = new ConcurrentKafkaListenerContainerFactory<>();
            factory.setConsumerFactory(consumers);
            factory.getContainerProperties().setAckMode(AckMode.MANUAL);
            return factory;
        }

        @Bean(defaultCandidate = false)
        ProducerFactory<?, ?> transactionalProducers(ProducerFactory<?, ?> plain) {
            var factory = new DefaultKafkaProducerFactory<>(plain.getConfigurationProperties());
            factory.setTransactionIdPrefix(UUID.randomUUID() + "-");
            return factory;
        }

        @Bean(defaultCandidate = false)
        KafkaTemplate<?, ?> transactions(@Qualifier("transactionalProducers") ProducerFactory<?, ?> producers) {
            return new KafkaTemplate<>(producers);
        }

        @Bean
        ConcurrentKafkaListenerContainerFactory<Object, Object> transactional(
                ConsumerFactory<Object, Object> consumers,
                @Qualifier("transactionalProducers") ProducerFactory<?, ?> producers) {
            var factory = new ConcurrentKafkaListenerContainerFactory<>();
            factory.setConsumerFactory(consumers);
            factory.getContainerProperties().setKafkaAwareTransactionManager(new KafkaTransactionManager<>(producers));
            return factory;
        }
    }
}
