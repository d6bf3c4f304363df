package dev.twinkafka.migrations;

import dev.twinkafka.faults.lab.Child;
import dev.twinkafka.faults.lab.Release;
import dev.twinkafka.faults.lab.Time;
import dev.twinkafka.test.LocalCluster;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.springframework.util.FileSystemUtils;

/** Kafka 2.4 and its ZooKeeper, from the class path that {@code tools/old-broker} gathers. */
final class OldRelease implements Release, AutoCloseable {

    /** Until a killed broker's session has ended, it cannot register again. */
    private static final Duration SESSION = Duration.ofSeconds(8);

    private final Path data;
    private final String classPath;
    private final int port = LocalCluster.freePort();
    private final Child zooKeeper;
    private volatile long endedAt = System.nanoTime() - 2 * SESSION.toNanos();

    OldRelease(Path folder, Path repository) {
        data = folder.resolve("zookeeper-data");
        classPath = repository.resolve("tools/old-broker/target/2.4.1") + "/*";
        FileSystemUtils.deleteRecursively(data.toFile());
        zooKeeper = run(
                folder.resolve("zookeeper.log"),
                Child.LIGHT,
                "org.apache.zookeeper.server.ZooKeeperServerMain",
                Map.of(
                        "dataDir",
                        data.toAbsolutePath(),
                        "clientPortAddress",
                        "127.0.0.1",
                        "clientPort",
                        port,
                        "tickTime",
                        1_000,
                        "admin.enableServer",
                        false,
                        "forceSync",
                        "no"));
    }

    @Override
    public Child start(Path log, List<String> jvmOptions, String clusterId, Map<String, Object> settings) {
        Map<String, Object> old = new HashMap<>(settings);
        Stream.of("listeners", "advertised.listeners")
                .forEach(key ->
                        old.computeIfPresent(key, (same, all) -> all.toString().replaceFirst("CONTROLLER[^,]*,", "")));
        old.putAll(Map.of(
                "broker.id",
                0,
                "zookeeper.connect",
                "127.0.0.1:" + port,
                "zookeeper.session.timeout.ms",
                SESSION.toMillis(),
                "zookeeper.connection.timeout.ms",
                120_000));
        Time.pauseUntil(endedAt + SESSION.plusSeconds(1).toNanos());
        Child broker = run(log, jvmOptions, "kafka.Kafka", old);
        broker.handle().onExit().thenRun(() -> endedAt = System.nanoTime());
        return broker;
    }

    private Child run(Path log, List<String> jvmOptions, String main, Map<String, Object> settings) {
        try {
            Path file = Files.write(
                    Path.of(log + ".properties"),
                    settings.entrySet().stream().map(Object::toString).toList());
            return Child.start(log, jvmOptions, List.of("-cp", classPath, main), List.of(file.toString()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public String readyText() {
        return "[KafkaServer id=0] started";
    }

    @Override
    public void close() {
        zooKeeper.close();
        FileSystemUtils.deleteRecursively(data.toFile());
    }
}
