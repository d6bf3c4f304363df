package dev.twinkafka.test;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.StringJoiner;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.metadata.storage.Formatter;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;
import org.springframework.util.FileSystemUtils;

/**
 * A real KRaft cluster in this JVM, on 127.0.0.1: one controller, and brokers numbered from 0.
 *
 * <p>Applications use the listener named {@code CLIENT}. The brokers and {@link #admin()} use a
 * plaintext listener of their own, whatever security the first one has.
 */
public final class LocalCluster implements AutoCloseable {

    private static final Duration PATIENCE = Duration.ofSeconds(60);

    private final Path directory;

    private final boolean temporary;

    private final KafkaNode controller;

    private final List<KafkaNode> brokers = new ArrayList<>();

    private final List<Integer> clientPorts = new ArrayList<>();

    private final StringJoiner clientAddresses = new StringJoiner(",");

    private final StringJoiner internalAddresses = new StringJoiner(",");

    private final String clusterId;

    private @Nullable Admin admin;

    private boolean closed;

    private LocalCluster(Builder builder, Path directory) {
        this.directory = directory;
        this.temporary = builder.dataDirectory == null;
        this.clusterId = builder.clusterId != null ? builder.clusterId : storedOrNewClusterId(directory);
        NodeSettings settings =
                new NodeSettings(directory, builder.brokers, builder.securityProtocol, builder.brokerProperties());
        this.controller = settings.controller();
        for (int id = 0; id < builder.brokers; id++) {
            int port = builder.port == 0 ? Ports.free() : builder.port + id;
            int advertised = builder.advertisedPort == 0 ? port : builder.advertisedPort + id;
            int internal = Ports.free();
            brokers.add(settings.broker(id, port, advertised, internal));
            clientPorts.add(port);
            clientAddresses.add(NodeSettings.address(advertised));
            internalAddresses.add(NodeSettings.address(internal));
        }
    }

    public static Builder builder() {
        return new Builder();
    }

    /** A port on 127.0.0.1 that nothing listens on, and that this JVM is not given again. */
    public static int freePort() {
        return Ports.free();
    }

    /** The addresses for clients: the advertised ones, where a proxy is in front. */
    public String bootstrapServers() {
        return clientAddresses.toString();
    }

    /** Addresses that need no credentials, have every right and pass no proxy. */
    public String internalBootstrapServers() {
        return internalAddresses.toString();
    }

    /** The port on which broker 0 listens for clients. */
    public int port() {
        return clientPorts.get(0);
    }

    public String clusterId() {
        return clusterId;
    }

    /** Starts whatever is stopped, on the same ports and data, and returns when it serves clients. */
    public synchronized void start() {
        requireOpen();
        controller.start();
        brokers.forEach(KafkaNode::start);
    }

    /** Stops the whole cluster and keeps its data. */
    public synchronized void stop() {
        brokers.forEach(KafkaNode::stop);
        controller.stop();
    }

    public synchronized void startBroker(int id) {
        requireOpen();
        controller.start();
        brokers.get(id).start();
    }

    public synchronized void stopBroker(int id) {
        brokers.get(id).stop();
    }

    /** Whether any broker is up. */
    public synchronized boolean isRunning() {
        return brokers.stream().anyMatch(KafkaNode::isRunning);
    }

    /** An admin client with every right. It lasts through restarts, and the cluster closes it. */
    public synchronized Admin admin() {
        requireOpen();
        if (admin == null) {
            admin = Admin.create(Map.of(
                    "bootstrap.servers", internalBootstrapServers(),
                    "retry.backoff.ms", "20",
                    "reconnect.backoff.max.ms", "200"));
        }
        return admin;
    }

    /** Creates a topic, and returns when every partition has a leader that answers. */
    public void createTopic(String name, int partitions) {
        createTopic(name, partitions, Map.of());
    }

    /** Creates a topic with these settings, and returns when every partition has a leader that answers. */
    public void createTopic(String name, int partitions, Map<String, String> config) {
        NewTopic topic = new NewTopic(name, Optional.of(partitions), Optional.empty()).configs(config);
        Map<TopicPartition, OffsetSpec> ends = new HashMap<>();
        for (int partition = 0; partition < partitions; partition++) {
            ends.put(new TopicPartition(name, partition), OffsetSpec.latest());
        }
        try {
            admin().createTopics(List.of(topic)).all().get();
            awaitLeaders(ends);
        } catch (ExecutionException ex) {
            throw new IllegalStateException("Cannot create topic '" + name + "': " + ex.getMessage(), ex);
        } catch (InterruptedException ex) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("Interrupted while creating topic '" + name + "'.", ex);
        }
    }

    /** Writes one record with no key, and returns once the cluster has it. */
    public RecordMetadata send(String topic, @Nullable String value) {
        return send(topic, null, value);
    }

    /** Writes one record, and returns once the cluster has it. */
    public RecordMetadata send(String topic, @Nullable String key, @Nullable String value) {
        return send(new ProducerRecord<>(topic, key, value));
    }

    /** Writes a record with its partition, timestamp and headers, and returns once the cluster has it. */
    public RecordMetadata send(ProducerRecord<String, String> record) {
        return ClusterRecords.send(internalBootstrapServers(), record);
    }

    /** The values of {@link #awaitRecords(String, int)}. */
    public List<@Nullable String> awaitValues(String topic, int count) {
        return awaitRecords(topic, count).stream()
                .<@Nullable String>map(ConsumerRecord::value)
                .toList();
    }

    /** As {@link #awaitRecords(String, int, Duration)}, for up to 30 seconds. */
    public List<ConsumerRecord<String, String>> awaitRecords(String topic, int count) {
        return awaitRecords(topic, count, Duration.ofSeconds(30));
    }

    /**
     * Waits until a topic has at least so many committed records, and returns all that it has, partition by partition.
     *
     * @throws AssertionError if it has fewer after the timeout
     */
    public List<ConsumerRecord<String, String>> awaitRecords(String topic, int count, Duration timeout) {
        return ClusterRecords.await(internalBootstrapServers(), topic, count, timeout);
    }

    /** Stops the cluster for good, and deletes its data unless the builder was given a folder. */
    @Override
    public synchronized void close() {
        closed = true;
        if (admin != null) {
            admin.close(Duration.ZERO);
        }
        stop();
        if (temporary) {
            FileSystemUtils.deleteRecursively(directory.toFile());
        }
    }

    private void awaitLeaders(Map<TopicPartition, OffsetSpec> ends) throws ExecutionException, InterruptedException {
        Instant deadline = Instant.now().plus(PATIENCE);
        while (true) {
            try {
                admin().listOffsets(ends).all().get();
                return;
            } catch (ExecutionException ex) {
                if (!(ex.getCause() instanceof RetriableException)
                        || Instant.now().isAfter(deadline)) {
                    throw ex;
                }
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(10));
            }
        }
    }

    private void requireOpen() {
        if (closed) {
            throw new IllegalStateException("This cluster is closed. Use stop() for one that must start again.");
        }
    }

    private static String storedOrNewClusterId(Path directory) {
        Path file = directory.resolve("controller").resolve("meta.properties");
        Properties stored = new Properties();
        if (Files.exists(file)) {
            try (InputStream in = Files.newInputStream(file)) {
                stored.load(in);
            } catch (IOException ex) {
                throw new UncheckedIOException(ex);
            }
        }
        return stored.getProperty("cluster.id", Uuid.randomUuid().toString());
    }

    /** Describes a cluster before it starts. */
    public static final class Builder {

        private static final List<String> SCRAM_MECHANISMS = List.of("SCRAM-SHA-256", "SCRAM-SHA-512");

        private final Map<String, String> properties = new HashMap<>();

        private final Map<String, Short> features = new HashMap<>();

        private final Map<String, String> plainUsers = new LinkedHashMap<>();

        private final Set<String> scramMechanisms = new LinkedHashSet<>();

        private final List<String> scramCredentials = new ArrayList<>();

        private int port;

        private int advertisedPort;

        private int brokers = 1;

        private String securityProtocol = "PLAINTEXT";

        private @Nullable Path dataDirectory;

        private @Nullable String clusterId;

        private Builder() {}

        /** The client port of broker 0; further brokers count up from it. Free ports by default. */
        public Builder port(int port) {
            this.port = port;
            return this;
        }

        /** The port that broker 0 tells clients to use, for a proxy in front; further brokers count up. */
        public Builder advertisedPort(int advertisedPort) {
            this.advertisedPort = advertisedPort;
            return this;
        }

        /** A folder that outlives the cluster. By default it is temporary, and deleted on close. */
        public Builder dataDirectory(Path dataDirectory) {
            this.dataDirectory = dataDirectory;
            return this;
        }

        /** How many brokers; one by default. Topics get a replica on each, up to three. */
        public Builder brokers(int brokers) {
            if (brokers < 1) {
                throw new IllegalArgumentException("A cluster needs at least one broker, not " + brokers + ".");
            }
            this.brokers = brokers;
            return this;
        }

        /** Kafka's cluster id. By default the one in the data folder, else a new one. */
        public Builder clusterId(String clusterId) {
            this.clusterId = clusterId;
            return this;
        }

        /** Any broker property. Those of the client listener alone start with {@code listener.name.client.}. */
        public Builder property(String name, String value) {
            properties.put(name, value);
            return this;
        }

        /** The client listener's protocol: {@code PLAINTEXT}, {@code SSL}, {@code SASL_PLAINTEXT} or {@code SASL_SSL}. */
        public Builder securityProtocol(String securityProtocol) {
            this.securityProtocol = securityProtocol;
            return this;
        }

        /** A feature level, such as {@code group.version} 0 for a cluster without the KIP-848 protocol. */
        public Builder feature(String name, int level) {
            features.put(name, (short) level);
            return this;
        }

        /** Adds a user and turns SASL/PLAIN on. It needs a SASL {@link #securityProtocol}. */
        public Builder plainUser(String name, String password) {
            plainUsers.put(name, password);
            return this;
        }

        /** Adds a user for both SCRAM mechanisms and turns them on. It needs a SASL {@link #securityProtocol}. */
        public Builder scramUser(String name, String password) {
            SCRAM_MECHANISMS.forEach(mechanism -> scramUser(mechanism, name, password));
            return this;
        }

        /** Adds a user for {@code SCRAM-SHA-256} or {@code SCRAM-SHA-512} alone. */
        public Builder scramUser(String mechanism, String name, String password) {
            scramMechanisms.add(mechanism);
            scramCredentials.add(mechanism + "=[name=\"" + name + "\",password=\"" + password + "\"]");
            return this;
        }

        /** Starts the cluster, and returns when it serves clients. */
        public LocalCluster start() {
            if (ClassUtils.isPresent("ch.qos.logback.classic.LoggerContext", LocalCluster.class.getClassLoader())) {
                BrokerLogs.quiet();
            }
            LocalCluster cluster = new LocalCluster(this, dataDirectory != null ? dataDirectory : temporaryDirectory());
            try {
                cluster.clientPorts.forEach(Ports::requireFree);
                cluster.controller.format(formatter(cluster.clusterId));
                cluster.brokers.forEach(broker -> broker.format(formatter(cluster.clusterId)));
                cluster.start();
                return cluster;
            } catch (RuntimeException ex) {
                cluster.close();
                throw ex;
            }
        }

        private Formatter formatter(String id) {
            Formatter formatter = new Formatter().setClusterId(id).setScramArguments(scramCredentials);
            features.forEach(formatter::setFeatureLevel);
            return formatter;
        }

        private Map<String, String> brokerProperties() {
            Map<String, String> logins = new LinkedHashMap<>();
            scramMechanisms.forEach(mechanism -> logins.put(mechanism, "scram.ScramLoginModule required"));
            plainUsers.forEach((name, password) -> logins.put(
                    "PLAIN",
                    logins.getOrDefault("PLAIN", "plain.PlainLoginModule required") + " user_" + name + "=\""
                            + password.replace("\\", "\\\\").replace("\"", "\\\"") + "\""));
            Map<String, String> all = new HashMap<>();
            logins.forEach((mechanism, login) -> {
                all.merge("sasl.enabled.mechanisms", mechanism, (first, next) -> first + "," + next);
                all.put(
                        "listener.name.client." + mechanism.toLowerCase(Locale.ROOT) + ".sasl.jaas.config",
                        "org.apache.kafka.common.security." + login + ";");
            });
            all.putAll(properties);
            return all;
        }

        private static Path temporaryDirectory() {
            try {
                return Files.createTempDirectory("twin-kafka-");
            } catch (IOException ex) {
                throw new UncheckedIOException(ex);
            }
        }
    }
}
