package dev.twinkafka.test;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The settings of a local cluster's controller and brokers. */
final class NodeSettings {

    private static final int CONTROLLER_ID = 1000;

    private static final Map<String, String> QUICK = Map.ofEntries(
            Map.entry("offsets.topic.num.partitions", "1"),
            Map.entry("transaction.state.log.num.partitions", "1"),
            Map.entry("transaction.state.log.min.isr", "1"),
            Map.entry("share.coordinator.state.topic.num.partitions", "1"),
            Map.entry("share.coordinator.state.topic.min.isr", "1"),
            Map.entry("transaction.abort.timed.out.transaction.cleanup.interval.ms", "1000"),
            Map.entry("group.initial.rebalance.delay.ms", "0"),
            Map.entry("group.min.session.timeout.ms", "500"),
            Map.entry("group.consumer.min.session.timeout.ms", "500"),
            Map.entry("group.consumer.session.timeout.ms", "10000"),
            Map.entry("group.consumer.min.heartbeat.interval.ms", "100"),
            Map.entry("group.consumer.heartbeat.interval.ms", "200"),
            Map.entry("group.coordinator.threads", "1"),
            Map.entry("broker.heartbeat.interval.ms", "200"),
            Map.entry("broker.session.timeout.ms", "6000"),
            Map.entry("log.cleaner.dedupe.buffer.size", "2097152"),
            Map.entry("log.cleaner.backoff.ms", "1000"),
            Map.entry("log.index.size.max.bytes", "1048576"),
            Map.entry("num.network.threads", "2"),
            Map.entry("num.io.threads", "4"),
            Map.entry("background.threads", "2"));

    private final Map<String, String> shared = new HashMap<>(QUICK);

    private final Path directory;

    private final int controllerPort = Ports.free();

    NodeSettings(Path directory, int brokers, String securityProtocol, Map<String, String> overrides) {
        this.directory = directory;
        String replicas = String.valueOf(Math.min(brokers, 3));
        shared.put("offsets.topic.replication.factor", replicas);
        shared.put("transaction.state.log.replication.factor", replicas);
        shared.put("share.coordinator.state.topic.replication.factor", replicas);
        shared.put("default.replication.factor", replicas);
        shared.put("controller.quorum.voters", CONTROLLER_ID + "@" + address(controllerPort));
        shared.put("controller.listener.names", "CONTROLLER");
        shared.put("inter.broker.listener.name", "INTERNAL");
        shared.put(
                "listener.security.protocol.map", "CONTROLLER:PLAINTEXT,INTERNAL:PLAINTEXT,CLIENT:" + securityProtocol);
        shared.putAll(overrides);
        // The brokers and the kit's admin client do not log in, and must get past an authorizer.
        shared.merge("super.users", "User:ANONYMOUS", (theirs, ours) -> theirs + ";" + ours);
    }

    KafkaNode controller() {
        Map<String, String> config = node("controller", CONTROLLER_ID, "controller");
        config.put("listeners", "CONTROLLER://" + address(controllerPort));
        return new KafkaNode(config, List.of(controllerPort));
    }

    KafkaNode broker(int id, int clientPort, int advertisedPort, int internalPort) {
        Map<String, String> config = node("broker", id, "broker-" + id);
        String internal = ",INTERNAL://" + address(internalPort);
        config.put("listeners", "CLIENT://" + address(clientPort) + internal);
        config.putIfAbsent("advertised.listeners", "CLIENT://" + address(advertisedPort) + internal);
        return new KafkaNode(config, List.of(clientPort, internalPort));
    }

    static String address(int port) {
        return Ports.HOST + ":" + port;
    }

    private Map<String, String> node(String role, int id, String folder) {
        Map<String, String> config = new HashMap<>(shared);
        config.put("process.roles", role);
        config.put("node.id", String.valueOf(id));
        config.put("log.dirs", directory.resolve(folder).toAbsolutePath().toString());
        return config;
    }
}
