package dev.twinkafka.bridge;

import dev.twinkafka.test.LocalCluster;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.springframework.util.FileSystemUtils;

/** A cluster for tests that do more to one than the shared pair may suffer. It starts once, and stands behind a proxy. */
public final class Troubled {

    /** A topic with this in its name is held to a managed service's rules. */
    public static final String MANAGED = "managed";

    /** Tests that use it take turns. */
    public static final String LOCK = "troubled cluster";

    private static Troubled instance;

    public final FaultyProxy proxy;

    public final LocalCluster cluster;

    private final Path directory;

    private Troubled() throws IOException {
        directory = Files.createTempDirectory(Path.of("target"), "troubled").toAbsolutePath();
        proxy = new FaultyProxy();
        cluster = LocalCluster.builder()
                .dataDirectory(directory)
                .advertisedPort(proxy.port())
                .property("create.topic.policy.class.name", ManagedRules.class.getName())
                .property("alter.config.policy.class.name", ManagedRules.class.getName())
                .start();
        proxy.forwardTo(cluster.port());
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            cluster.close();
            FileSystemUtils.deleteRecursively(directory.toFile());
        }));
    }

    public static synchronized Troubled get() {
        try {
            instance = instance != null ? instance : new Troubled();
            return instance;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Cuts the first partition of each topic back to the first batch at or after an offset, as a power loss would. */
    public void losePowerAndTruncate(long offset, String... topics) throws IOException {
        losePowerAndTruncate(Stream.of(topics).collect(Collectors.toMap(topic -> topic, topic -> offset)));
    }

    public void losePowerAndTruncate(Map<String, Long> offsets) throws IOException {
        cluster.stop();
        Path broker = directory.resolve("broker-0");
        Files.delete(broker.resolve(".kafka_cleanshutdown"));
        Files.delete(broker.resolve("recovery-point-offset-checkpoint"));
        for (String topic : offsets.keySet()) {
            try (Stream<Path> files = Files.list(broker.resolve(topic + "-0"))) {
                for (Path file : files.toList()) {
                    if (file.toString().endsWith(".log")) {
                        truncate(file, offsets.get(topic));
                    } else if (file.toString().matches(".*(index|snapshot)")) {
                        Files.delete(file);
                    }
                }
            }
        }
        cluster.start();
    }

    /** Flips a bit in the last record of a topic's first partition, as a failing disk would. */
    public void damageLastBatch(String topic) throws IOException {
        try (RandomAccessFile log = new RandomAccessFile(
                directory
                        .resolve("broker-0/" + topic + "-0/" + "0".repeat(20) + ".log")
                        .toFile(),
                "rw")) {
            log.seek(log.length() - 10);
            int intact = log.read();
            log.seek(log.length() - 10);
            log.write(intact ^ 1);
        }
    }

    private static void truncate(Path segment, long offset) throws IOException {
        ByteBuffer log = ByteBuffer.wrap(Files.readAllBytes(segment));
        int at = 0;
        while (at < log.limit() && log.getLong(at) < offset) {
            at += Long.BYTES + Integer.BYTES + log.getInt(at + Long.BYTES);
        }
        Files.write(segment, Arrays.copyOf(log.array(), at));
    }

    /** Lets only a few settings be set, as MSK Serverless does, and caps the record size, as Confluent Cloud does. */
    public static final class ManagedRules
            implements org.apache.kafka.server.policy.CreateTopicPolicy,
                    org.apache.kafka.server.policy.AlterConfigPolicy {

        private static final Set<String> ALLOWED = Set.of(
                "cleanup.policy",
                "compression.type",
                "max.message.bytes",
                "message.timestamp.type",
                "retention.bytes",
                "retention.ms");

        @Override
        public void validate(org.apache.kafka.server.policy.CreateTopicPolicy.RequestMetadata request) {
            check(request.topic(), request.configs());
        }

        @Override
        public void validate(org.apache.kafka.server.policy.AlterConfigPolicy.RequestMetadata request) {
            check(request.resource().name(), request.configs());
        }

        private static void check(String topic, Map<String, String> settings) {
            if (topic.contains(MANAGED)) {
                settings.forEach((key, value) -> {
                    if (!ALLOWED.contains(key)
                            || (key.equals("max.message.bytes") && Long.parseLong(value) > 2_000_000)) {
                        throw new PolicyViolationException("this plan does not allow that " + key);
                    }
                });
            }
        }

        @Override
        public void configure(Map<String, ?> settings) {}

        @Override
        public void close() {}
    }
}
