package dev.twinkafka.runner;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;

/** Runs the routes that its configuration declares. */
@SpringBootApplication(proxyBeanMethods = false)
public class TwinKafkaRunner {

    public static void main(String[] arguments) {
        SpringApplication.run(TwinKafkaRunner.class, arguments);
    }
}
