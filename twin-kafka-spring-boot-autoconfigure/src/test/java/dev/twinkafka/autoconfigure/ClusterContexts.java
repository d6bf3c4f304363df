package dev.twinkafka.autoconfigure;

import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.ssl.SslAutoConfiguration;
import org.springframework.boot.kafka.autoconfigure.KafkaAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

/** Application contexts with both clusters and nothing else of twin-kafka. */
public final class ClusterContexts {

    private ClusterContexts() {}

    /** With no addresses: for tests that give their own, or that never connect. */
    public static ApplicationContextRunner unaddressed() {
        return new ApplicationContextRunner()
                .withConfiguration(AutoConfigurations.of(
                        ClustersAutoConfiguration.class, KafkaAutoConfiguration.class, SslAutoConfiguration.class));
    }

    public static ApplicationContextRunner at(String primary, String secondary) {
        return unaddressed()
                .withPropertyValues(
                        "spring.kafka.bootstrap-servers=" + primary, "secondary.kafka.bootstrap-servers=" + secondary);
    }
}
