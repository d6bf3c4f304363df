package dev.twinkafka.internal.autoconfigure.properties;

import dev.twinkafka.internal.config.InvalidSettingException;
import dev.twinkafka.internal.environment.BootLine;
import org.springframework.boot.SpringBootVersion;
import org.springframework.boot.context.event.ApplicationEnvironmentPreparedEvent;
import org.springframework.context.ApplicationListener;

/** Stops an application whose starter does not fit its Spring Boot, before it fails on a missing class. */
final class BootVersionCheck implements ApplicationListener<ApplicationEnvironmentPreparedEvent> {

    private static final String STARTER_3 = "dev.twinkafka:twin-kafka-spring-boot3-starter";
    private static final String STARTER_4 = "dev.twinkafka:twin-kafka-spring-boot-starter";
    private static final String BOOT_4_KAFKA = "org/springframework/boot/kafka/autoconfigure/KafkaProperties.class";

    @Override
    public void onApplicationEvent(ApplicationEnvironmentPreparedEvent event) {
        ClassLoader loader = getClass().getClassLoader();
        check(
                SpringBootVersion.getVersion(),
                loader.getResource(BootLine.BOOT_3.replace('.', '/') + ".class") != null,
                loader.getResource(BOOT_4_KAFKA) != null);
    }

    /**
     * @param boot3Starter whether the starter for Boot 3.5 is there
     * @param boot4Kafka whether Boot 4's Kafka module is there, which the other starter brings
     */
    static void check(String version, boolean boot3Starter, boolean boot4Kafka) {
        if (version.matches("([0-2]|3\\.[0-4])\\..*")) {
            throw new InvalidSettingException(
                    "twin-kafka needs Spring Boot 3.5, 4.0, 4.1 or 4.2, and this application has " + version + ".",
                    "Upgrade Spring Boot. On 3.5, use " + STARTER_3 + ".");
        }
        boolean boot3 = version.startsWith("3.");
        if (boot3 ? !boot3Starter || boot4Kafka : boot3Starter) {
            throw new InvalidSettingException(
                    "This application has Spring Boot " + version + ", and "
                            + (boot3 ? STARTER_4 + " is for Spring Boot 4." : STARTER_3 + " is for Spring Boot 3.5."),
                    "Replace that dependency with " + (boot3 ? STARTER_3 : STARTER_4) + ".");
        }
    }
}
