package dev.twinkafka.runner;

import dev.twinkafka.internal.config.InvalidSettingException;
import dev.twinkafka.internal.runtime.BridgeEngine;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.ApplicationListener;
import org.springframework.context.annotation.Bean;
import org.springframework.context.event.ContextRefreshedEvent;

/** Runs the routes that its configuration declares, or one of the commands that look at them. */
@SpringBootApplication(proxyBeanMethods = false)
public class TwinKafkaRunner {

    public static void main(String[] arguments) {
        // The JVM's own code for a crash is 1, which here says that records are missing.
        int exitCode = ExitCodes.INCOMPLETE;
        try {
            exitCode = RunnerCommand.execute(arguments);
        } catch (RuntimeException | Error crash) {
            crash.printStackTrace();
        } finally {
            if (exitCode != ExitCodes.STILL_RUNNING) {
                System.exit(exitCode);
            }
        }
    }

    /** With no routes the runner would idle and look healthy. */
    @Bean
    ApplicationListener<ContextRefreshedEvent> requireRoutes(BridgeEngine engine) {
        return event -> {
            if (engine.routes().isEmpty()) {
                throw InvalidSettingException.of(
                        "twin-kafka.routes",
                        null,
                        "there is nothing to run",
                        "Declare a route in application.yaml, name a file with --spring.config.additional-location, or see --help.");
            }
        };
    }
}
