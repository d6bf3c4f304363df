package com.example;

import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.NewTopic;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.kafka.config.TopicBuilder;
import org.springframework.kafka.core.KafkaAdmin;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

/** Sends while it is told to, and prints each record that was acknowledged. tools/outside/run moves it meanwhile. */
@SpringBootApplication
@EnableScheduling
@RestController
public class MovingApplication {

    private final String instance = UUID.randomUUID().toString().substring(0, 8);
    private final AtomicInteger count = new AtomicInteger();
    private final KafkaTemplate<String, String> template;
    private final String run;
    private boolean sending;

    MovingApplication(KafkaTemplate<String, String> template, @Value("${run}") String run) {
        this.template = template;
        this.run = run;
    }

    public static void main(String[] args) {
        SpringApplication.run(MovingApplication.class, args);
    }

    @Bean
    static KafkaAdmin.NewTopics topics(@Value("${run}") String run) {
        return new KafkaAdmin.NewTopics(Stream.of("-in", "-out")
                .map(topic -> TopicBuilder.name(run + topic).partitions(4).build())
                .toArray(NewTopic[]::new));
    }

    @PostMapping("/sending/{on}")
    synchronized void sending(@PathVariable boolean on) {
        sending = on;
    }

    @Scheduled(fixedDelay = 100)
    synchronized void send() {
        if (sending) {
            String value = instance + "-" + count.incrementAndGet();
            template.send(run + "-in", value, value).join();
            System.out.println("sent " + value);
        }
    }
}
