package dev.twinkafka.internal.autoconfigure.properties;

import dev.twinkafka.internal.config.InvalidSettingException;
import org.springframework.boot.SpringBootVersion;
import org.springframework.boot.context.event.ApplicationEnvironmentPreparedEvent;
import org.springframework.context.ApplicationListener;

/** Stops an application on Spring Boot 3 before it fails on a missing class. It uses only what Boot 3 has too. */
final class BootVersionCheck implements ApplicationListener<ApplicationEnvironmentPreparedEvent> {

    @Override
    public void onApplicationEvent(ApplicationEnvironmentPreparedEvent event) {
        check(SpringBootVersion.getVersion());
    }

    static void check(String version) {
        if (version.matches("[0-3]\\..*")) {
            throw new InvalidSettingException(
                    "twin-kafka needs Spring Boot 4.0, 4.1 or 4.2, and this application has " + version + ".",
                    "Upgrade Spring Boot.");
        }
    }
}
