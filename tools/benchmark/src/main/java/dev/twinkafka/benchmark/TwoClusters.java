package dev.twinkafka.benchmark;

import dev.twinkafka.faults.lab.Brokers;
import dev.twinkafka.faults.lab.Time;
import java.io.InputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.util.Assert;

/** Two clusters of one broker process each, and applications that use them. */
final class TwoClusters implements AutoCloseable {

    static final Duration PATIENCE = Duration.ofMinutes(2);

    /** The optimizing compiler would take a core for minutes. */
    private static final List<String> JVM = List.of("-Xmx1g", "-XX:TieredStopAtLevel=1", "-XX:+UseParallelGC");

    private static final Map<String, String> SETTINGS = Map.of("auto.create.topics.enable", "false");

    final Brokers primary;
    final Brokers secondary;

    TwoClusters(String name, Path logs) {
        primary = launch(name + "-primary", logs);
        secondary = launch(name + "-secondary", logs);
        both().forEach(Brokers::awaitReady);
    }

    private static Brokers launch(String name, Path logs) {
        return new Brokers(name, logs, 1, JVM, SETTINGS, InputStream::transferTo, InputStream::transferTo).launch();
    }

    List<Brokers> both() {
        return List.of(primary, secondary);
    }

    List<String> addresses() {
        return List.of(
                "--spring.kafka.bootstrap-servers=" + primary.direct(),
                "--secondary.kafka.bootstrap-servers=" + secondary.direct());
    }

    ConfigurableApplicationContext start(List<String> settings) {
        return application(
                Stream.concat(addresses().stream(), settings.stream()).toList());
    }

    /** Notes when its beans exist and have yet to be started. */
    @EnableAutoConfiguration
    static final class Application implements SmartInitializingSingleton {

        long madeAt;

        @Override
        public void afterSingletonsInstantiated() {
            madeAt = System.nanoTime();
        }
    }

    /** Micrometer looks through all meters for each one of a new Kafka client, which with 100 listeners drowns the rest. */
    static ConfigurableApplicationContext application(List<String> settings) {
        return new SpringApplicationBuilder(Application.class)
                .properties(
                        "spring.application.name=growth",
                        "spring.main.banner-mode=off",
                        "management.metrics.enable.kafka=false",
                        // Or a thread for each client would still go through its metrics once a minute.
                        "spring.autoconfigure.exclude=org.springframework.boot.kafka.autoconfigure.metrics.KafkaMetricsAutoConfiguration")
                .run(settings.toArray(String[]::new));
    }

    static Producer<byte[], byte[]> producer(Brokers cluster) {
        return new KafkaProducer<>(
                Map.of(
                        "bootstrap.servers",
                        cluster.direct(),
                        "compression.type",
                        "lz4",
                        "batch.size",
                        64 * 1024,
                        "linger.ms",
                        20,
                        "max.in.flight.requests.per.connection",
                        1),
                new ByteArraySerializer(),
                new ByteArraySerializer());
    }

    static void await(String what, BooleanSupplier condition) {
        Assert.state(Time.within(PATIENCE, condition), () -> "Timed out waiting for " + what);
    }

    @Override
    public void close() {
        both().forEach(Brokers::close);
    }
}
