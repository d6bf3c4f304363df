package com.example.hello;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.boot.ApplicationRunner;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.core.KafkaTemplate;

@SpringBootApplication
public class HelloApplication {

    private static final Logger LOG = LoggerFactory.getLogger(HelloApplication.class);

    public static void main(String[] args) {
        SpringApplication.run(HelloApplication.class, args);
    }

    @Bean
    ApplicationRunner greet(
            KafkaTemplate<String, String> onPrem, @Qualifier("secondary") KafkaTemplate<String, String> cloud) {
        return args -> {
            onPrem.send("greetings", "Hello, data centre");
            cloud.send("greetings", "Hello, cloud");
        };
    }

    @KafkaListener(topics = "greetings", groupId = "hello")
    void fromPrimary(String text) {
        LOG.info("The primary says: {}", text);
    }

    @KafkaListener(topics = "greetings", groupId = "hello", containerFactory = "secondaryKafkaListenerContainerFactory")
    void fromSecondary(String text) {
        LOG.info("The secondary says: {}", text);
    }
}
