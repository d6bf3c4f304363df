package com.example;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.TreeSet;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.health.actuate.endpoint.HealthEndpoint;
import org.springframework.cache.CacheManager;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.core.ProducerFactory;

/** An ordinary Kafka application. It writes down what it is made of, so that builds with and without twin-kafka can be compared. */
@SpringBootApplication
@EnableCaching
public class PlainApplication {

    public static void main(String[] args) throws Exception {
        try (ConfigurableApplicationContext context = SpringApplication.run(PlainApplication.class, args)) {
            Set<String> facts = new TreeSet<>();
            for (String name : context.getBeanDefinitionNames()) {
                if (name.endsWith("AutoConfiguration")) {
                    facts.add("auto-configuration " + name.substring(name.lastIndexOf('.') + 1));
                } else if (!name.matches("(.*\\.)?[A-Z].*")) {
                    facts.add("bean " + name);
                }
            }
            facts.add("cache provider "
                    + context.getBean(CacheManager.class).getClass().getSimpleName());
            facts.add("health " + context.getBean(HealthEndpoint.class).health().getStatus());
            ProducerFactory<?, ?> producers = context.getBean(ProducerFactory.class);
            ConsumerFactory<?, ?> consumers = context.getBean(ConsumerFactory.class);
            producers.getConfigurationProperties().forEach((key, value) -> facts.add("producer " + key + "=" + value));
            consumers.getConfigurationProperties().forEach((key, value) -> facts.add("consumer " + key + "=" + value));
            Files.write(Path.of(context.getEnvironment().getRequiredProperty("report")), facts);
        }
    }
}
