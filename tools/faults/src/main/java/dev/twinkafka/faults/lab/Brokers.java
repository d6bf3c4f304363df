package dev.twinkafka.faults.lab;

import static java.util.Objects.requireNonNull;

import dev.twinkafka.test.LocalCluster;
import java.io.File;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.AbortTransactionSpec;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.ListTransactionsOptions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.ProducerState;
import org.apache.kafka.clients.admin.TransactionListing;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.RetriableException;
import org.springframework.util.FileSystemUtils;

/** A cluster with a process for each node. Clients reach it directly, or through a proxy in front of each broker. */
public final class Brokers implements AutoCloseable {

    private final String name;

    private final Path directory;

    private final List<String> jvmOptions;

    private final Map<String, String> overrides;

    private final String clusterId = Uuid.randomUuid().toString();

    private final List<Node> nodes = new ArrayList<>();

    private final Map<Integer, Child> running = new ConcurrentHashMap<>();

    private final AtomicInteger starts = new AtomicInteger();

    private final Admin admin;
    private Release release = Release.CURRENT;
    private String proxiedHost = Proxy.HOST;

    public Brokers(
            String name,
            Path directory,
            int size,
            List<String> jvmOptions,
            Map<String, String> overrides,
            Proxy.Relay requests,
            Proxy.Relay answers) {
        this.name = name;
        this.directory = directory;
        this.jvmOptions = jvmOptions;
        this.overrides = overrides;
        for (int id = 0; id < size; id++) {
            int behindProxy = LocalCluster.freePort();
            nodes.add(new Node(
                    id,
                    LocalCluster.freePort(),
                    LocalCluster.freePort(),
                    behindProxy,
                    new Proxy(behindProxy, requests, answers)));
        }
        FileSystemUtils.deleteRecursively(data().toFile());
        this.admin = Admin.create(Map.of("bootstrap.servers", direct(), "default.api.timeout.ms", "120000"));
    }

    /** For nodes that have not yet been started. */
    public Brokers of(Release other) {
        release = other;
        return this;
    }

    /** Has the nodes, which have not yet been started, give their proxies by a name. A client may then resolve that to proxies of its own. */
    public Brokers named(String host) {
        proxiedHost = host;
        return this;
    }

    /** A further proxy for each node, with the port of its first. The caller closes them. */
    public List<Proxy> proxiesAt(String loopbackAddress, Proxy.Relay requests, Proxy.Relay answers) {
        return nodes.stream()
                .map(node -> new Proxy(loopbackAddress, node.proxy().port(), node.behindProxy(), requests, answers))
                .toList();
    }

    public String direct() {
        return join(node -> address(node.direct()));
    }

    public String proxied() {
        return join(this::proxied);
    }

    public Admin admin() {
        return admin;
    }

    public int size() {
        return nodes.size();
    }

    /** Starts every node that is not running, and does not wait. */
    public Brokers launch() {
        nodes.forEach(node -> launch(node.id()));
        return this;
    }

    public Brokers launch(int id) {
        running.computeIfAbsent(
                id,
                absent -> release.start(
                        directory.resolve(name + "-" + id + "-start-" + starts.incrementAndGet() + ".log"),
                        jvmOptions,
                        clusterId,
                        settings(nodes.get(id))));
        return this;
    }

    public void awaitReady() {
        running.values().forEach(child -> child.awaitOutput(release.readyText()));
    }

    public Child node(int id) {
        return requireNonNull(running.get(id));
    }

    public void kill(int id) {
        requireNonNull(running.remove(id)).close();
    }

    public void stop(int id) {
        requireNonNull(running.remove(id)).stop(Duration.ofSeconds(30));
    }

    public void killAll() {
        List.copyOf(running.keySet()).forEach(this::kill);
    }

    /** Deletes the partitions of a node that is down. Its copy of the metadata stays, since that belongs to a controller. */
    public void eraseDisk(int id) {
        for (File file : requireNonNull(data().resolve("node-" + id).toFile().listFiles())) {
            if (file.isDirectory() && !file.getName().startsWith("__cluster_metadata")) {
                FileSystemUtils.deleteRecursively(file);
            }
        }
    }

    public void cutConnections() {
        nodes.forEach(node -> node.proxy().cut());
    }

    /** Returns when every partition has a leader that answers. */
    public List<TopicPartition> createTopic(String topic, int partitions) {
        return createTopic(new NewTopic(topic, Optional.of(partitions), Optional.empty()), partitions);
    }

    public List<TopicPartition> createTopic(NewTopic topic, int partitions) {
        Time.result(admin.createTopics(List.of(topic)).all());
        List<TopicPartition> all = partitions(topic.name(), partitions);
        ends(all);
        return all;
    }

    public int partitionCount(String topic) {
        return requireNonNull(Time.result(admin.describeTopics(List.of(topic)).allTopicNames())
                        .get(topic))
                .partitions()
                .size();
    }

    public void configure(String topic, String key, Object value) {
        Time.result(admin.incrementalAlterConfigs(Map.of(
                        new ConfigResource(ConfigResource.Type.TOPIC, topic),
                        List.of(new AlterConfigOp(new ConfigEntry(key, value.toString()), AlterConfigOp.OpType.SET))))
                .all());
    }

    public static List<TopicPartition> partitions(String topic, int count) {
        return IntStream.range(0, count)
                .mapToObj(index -> new TopicPartition(topic, index))
                .toList();
    }

    /** The high watermarks, which count open transactions too. */
    public Map<TopicPartition, Long> ends(List<TopicPartition> partitions) {
        Map<TopicPartition, OffsetSpec> query =
                partitions.stream().collect(Collectors.toMap(partition -> partition, partition -> OffsetSpec.latest()));
        Map<TopicPartition, Long> ends = new HashMap<>();
        boolean answered = Time.within(Duration.ofMinutes(1), () -> {
            try {
                Time.result(admin.listOffsets(query).all())
                        .forEach((partition, end) -> ends.put(partition, end.offset()));
                return true;
            } catch (IllegalStateException e) {
                if (e.getCause() instanceof RetriableException) {
                    return false;
                }
                throw e;
            }
        });
        if (!answered) {
            throw new IllegalStateException(
                    "The " + name + " has no leader for " + partitions.get(0).topic());
        }
        return ends;
    }

    /**
     * Does what an operator does with {@code kafka-transactions.sh}: aborts the transactions that are open in a partition
     * and that no coordinator has there. A broker that is killed may leave one. The cluster must be idle.
     */
    public void abortHangingTransactions(TopicPartition partition) {
        List<ProducerState> producers = Time.result(
                        admin.describeProducers(List.of(partition)).partitionResult(partition))
                .activeProducers();
        for (ProducerState producer : producers) {
            List<String> ids = Time.result(admin.listTransactions(
                                    new ListTransactionsOptions().filterProducerIds(List.of(producer.producerId())))
                            .all())
                    .stream()
                    .map(TransactionListing::transactionalId)
                    .toList();
            if (producer.currentTransactionStartOffset().isPresent()
                    && Time.result(admin.describeTransactions(ids).all()).values().stream()
                            .noneMatch(known -> known.topicPartitions().contains(partition))) {
                Time.result(admin.abortTransaction(new AbortTransactionSpec(
                                partition,
                                producer.producerId(),
                                (short) producer.producerEpoch(),
                                producer.coordinatorEpoch().orElse(0)))
                        .all());
            }
        }
    }

    private Map<String, Object> settings(Node node) {
        Map<String, Object> settings = new TreeMap<>();
        settings.put("process.roles", "broker,controller");
        settings.put("node.id", node.id());
        settings.put("log.dirs", data().resolve("node-" + node.id()).toAbsolutePath());
        settings.put("controller.quorum.voters", join(each -> each.id() + "@" + address(each.controller())));
        settings.put("controller.listener.names", "CONTROLLER");
        settings.put("inter.broker.listener.name", "DIRECT");
        settings.put("listener.security.protocol.map", "CONTROLLER:PLAINTEXT,DIRECT:PLAINTEXT,PROXIED:PLAINTEXT");
        String shared =
                "CONTROLLER://" + address(node.controller()) + ",DIRECT://" + address(node.direct()) + ",PROXIED://";
        settings.put("listeners", shared + address(node.behindProxy()));
        settings.put("advertised.listeners", shared + proxied(node));
        Stream.of("default", "offsets.topic", "transaction.state.log")
                .forEach(prefix -> settings.put(prefix + ".replication.factor", size()));
        Stream.of("min.insync.replicas", "transaction.state.log.min.isr")
                .forEach(key -> settings.put(key, size() / 2 + 1));
        Stream.of("offsets.topic", "transaction.state.log")
                .forEach(prefix -> settings.put(prefix + ".num.partitions", size()));
        settings.put("group.initial.rebalance.delay.ms", 0);
        settings.put("log.cleaner.dedupe.buffer.size", 4 << 20);
        settings.putAll(overrides);
        return settings;
    }

    private Path data() {
        return directory.resolve(name + "-data");
    }

    private String join(Function<Node, String> each) {
        return nodes.stream().map(each).collect(Collectors.joining(","));
    }

    private String proxied(Node node) {
        return proxiedHost + ":" + node.proxy().port();
    }

    private static String address(int port) {
        return Proxy.HOST + ":" + port;
    }

    /** Ends the nodes and deletes their data. Their logs stay. */
    @Override
    public void close() {
        admin.close(Duration.ZERO);
        killAll();
        nodes.forEach(node -> node.proxy().close());
        FileSystemUtils.deleteRecursively(data().toFile());
    }

    private record Node(int id, int controller, int direct, int behindProxy, Proxy proxy) {}
}
