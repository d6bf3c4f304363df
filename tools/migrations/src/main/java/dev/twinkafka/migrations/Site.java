package dev.twinkafka.migrations;

import static java.util.Map.entry;

import dev.twinkafka.faults.lab.Brokers;
import dev.twinkafka.faults.lab.Child;
import dev.twinkafka.faults.lab.Release;
import dev.twinkafka.faults.lab.Time;
import dev.twinkafka.migrations.witness.Topics;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.errors.TopicExistsException;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/** One cluster. Each process reaches it through proxies of its own, so that a fault can cut off that process alone. */
final class Site implements AutoCloseable {

    enum Shape {
        /** One broker of Kafka 2.4, with ZooKeeper. */
        OLD,
        ONE,
        THREE
    }

    /** What the brokers advertise, and each process resolves to its own address. */
    static final String HOST = "localhost";

    /** Offsets expire within a run, and a lost broker is noticed in 4 s. */
    private static final Map<String, String> SETTINGS = Map.ofEntries(
            entry("auto.create.topics.enable", "false"),
            entry("offsets.retention.minutes", "2"),
            entry("offsets.retention.check.interval.ms", "10000"),
            entry("broker.session.timeout.ms", "4000"),
            entry("broker.heartbeat.interval.ms", "1000"),
            entry("initial.broker.registration.timeout.ms", "180000"),
            entry("replica.lag.time.max.ms", "6000"),
            entry("group.consumer.min.session.timeout.ms", "6000"),
            entry("group.consumer.session.timeout.ms", "10000"),
            entry("group.consumer.min.heartbeat.interval.ms", "1000"),
            entry("group.consumer.heartbeat.interval.ms", "1000"),
            entry("transaction.abort.timed.out.transaction.cleanup.interval.ms", "1000"),
            entry("num.io.threads", "2"),
            entry("num.network.threads", "1"),
            entry("log.index.size.max.bytes", "1048576"));

    private final String name;
    private final Shape shape;
    private final Brokers brokers;
    private final @Nullable OldRelease old;

    Site(String name, Shape shape, Path folder, Path repository) {
        this.name = name;
        this.shape = shape;
        this.old = shape == Shape.OLD ? new OldRelease(folder, repository) : null;
        this.brokers = new Brokers(
                        name,
                        folder,
                        shape == Shape.THREE ? 3 : 1,
                        Child.LIGHT,
                        SETTINGS,
                        InputStream::transferTo,
                        InputStream::transferTo)
                .of(old == null ? Release.CURRENT : old)
                .named(HOST)
                .launch();
    }

    String name() {
        return name;
    }

    Shape shape() {
        return shape;
    }

    Brokers brokers() {
        return brokers;
    }

    /** The key of a client's setting for this cluster. */
    String key(String suffix) {
        return name.replace("primary", "spring") + ".kafka." + suffix;
    }

    /** Starts the brokers that are down, and waits for them. */
    void revive() {
        brokers.launch().awaitReady();
    }

    /** A deleted topic's name is taken for a moment. */
    void create(String topic) {
        boolean created = Time.within(Estate.PATIENCE, () -> {
            try {
                brokers.createTopic(new NewTopic(topic, Topics.PARTITIONS, (short) brokers.size()), Topics.PARTITIONS);
                return true;
            } catch (IllegalStateException e) {
                return e.getCause() instanceof TopicExistsException && topics().contains(topic);
            }
        });
        Assert.state(created, () -> "The " + name + " does not create " + topic);
    }

    Set<String> topics() {
        return Time.result(brokers.admin().listTopics().names());
    }

    void delete(List<String> topics) {
        Time.result(brokers.admin().deleteTopics(topics).all());
    }

    @Override
    public void close() {
        try (old) {
            brokers.close();
        }
    }
}
