package dev.twinkafka.runner;

import dev.twinkafka.internal.autoconfigure.switchover.SwitchoverKeys;
import dev.twinkafka.internal.config.InvalidSettingException;
import dev.twinkafka.internal.runtime.BridgeEngine;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.ApplicationListener;
import org.springframework.context.annotation.Bean;
import org.springframework.context.event.ContextRefreshedEvent;
import org.springframework.core.env.Environment;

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

    /** The runner has no listener or template that a move would have to wait for. */
    @Bean
    SwitchoverKeys.Observer switchoverObserver() {
        return new SwitchoverKeys.Observer();
    }

    /** With no routes the runner would idle and look healthy. */
    @Bean
    ApplicationListener<ContextRefreshedEvent> requireRoutes(BridgeEngine engine, Environment environment) {
        return event -> {
            if (engine.declare().isEmpty() && !environment.containsProperty(Launch.NEEDS_NO_ROUTES)) {
                throw noRoutes();
            }
        };
    }

    static InvalidSettingException noRoutes() {
        return InvalidSettingException.of(
                "twin-kafka.routes",
                null,
                "there is nothing to run",
                "Declare a route in application.yaml, name a file with --spring.config.additional-location, or see --help.");
    }
}
