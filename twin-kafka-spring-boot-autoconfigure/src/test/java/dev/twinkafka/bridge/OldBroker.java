package dev.twinkafka.bridge;

import static org.awaitility.Awaitility.await;

import dev.twinkafka.test.LocalCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.springframework.util.FileSystemUtils;

/**
 * An old Kafka broker and its ZooKeeper, as two processes on loopback. It is 2.4, which has no topic ids and lists no
 * group states, unless the property {@code old-broker.version} names another. The profile {@code slow} gathers
 * its class path, so a test that uses it has that tag.
 */
public final class OldBroker implements AutoCloseable {

    private static final String CLASS_PATH =
            "../tools/old-broker/target/" + System.getProperty("old-broker.version", "2.4.1") + "/*";

    private final Path directory = Files.createTempDirectory("twin-kafka-old-");
    private final String address = "127.0.0.1:" + LocalCluster.freePort();
    private final Deque<Process> processes = new ArrayDeque<>();
    private final Admin admin;

    /** Returns when the broker serves clients. */
    public OldBroker() throws IOException {
        int zooKeeper = LocalCluster.freePort();
        run("org.apache.zookeeper.server.ZooKeeperServerMain", """
                dataDir=%s/zookeeper
                clientPortAddress=127.0.0.1
                clientPort=%d
                admin.enableServer=false
                forceSync=no
                """.formatted(directory, zooKeeper));
        run("kafka.Kafka", """
                log.dirs=%s/kafka
                listeners=PLAINTEXT://%s
                zookeeper.connect=127.0.0.1:%d
                zookeeper.connection.timeout.ms=120000
                zookeeper.session.timeout.ms=60000
                auto.create.topics.enable=false
                group.initial.rebalance.delay.ms=0
                log.cleaner.enable=false
                offsets.topic.num.partitions=1
                offsets.topic.replication.factor=1
                transaction.state.log.num.partitions=1
                transaction.state.log.replication.factor=1
                transaction.state.log.min.isr=1
                """.formatted(directory, address, zooKeeper));
        admin = Admin.create(Map.of("bootstrap.servers", address));
        try {
            await().atMost(Duration.ofMinutes(2))
                    .ignoreExceptions()
                    .until(() -> admin.describeCluster().controller().get() != null);
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    private void run(String main, String settings) throws IOException {
        Path file = Files.writeString(directory.resolve(main + ".properties"), settings);
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        processes.push(new ProcessBuilder(
                        java, "-Xmx256m", "-XX:TieredStopAtLevel=1", "-cp", CLASS_PATH, main, file.toString())
                .redirectErrorStream(true)
                .redirectOutput(Path.of("target", main + ".log").toFile())
                .start());
    }

    public String bootstrapServers() {
        return address;
    }

    public Admin admin() {
        return admin;
    }

    /** Waits for a deleted topic of that name to go, and returns when every partition has a leader. */
    public void createTopic(String name, int partitions) {
        createTopic(name, partitions, Map.of());
    }

    public void createTopic(String name, int partitions, Map<String, String> settings) {
        await().ignoreExceptions()
                .untilAsserted(() -> admin.createTopics(
                                List.of(new NewTopic(name, partitions, (short) 1).configs(settings)))
                        .all()
                        .get());
        for (TopicPartition partition : partitions(name, partitions)) {
            await().ignoreExceptions()
                    .untilAsserted(() -> admin.listOffsets(Map.of(partition, OffsetSpec.latest()))
                            .all()
                            .get());
        }
    }

    public void send(String topic, int partition, List<String> values) {
        try (Producer<String, String> producer = new KafkaProducer<>(
                Map.of("bootstrap.servers", address), new StringSerializer(), new StringSerializer())) {
            List<Future<RecordMetadata>> sent = values.stream()
                    .map(value -> producer.send(new ProducerRecord<>(topic, partition, "k" + value, value)))
                    .toList();
            sent.forEach(Rig::get);
        }
    }

    /** The values that the topic has now; none if it does not exist. */
    public List<String> values(String topic) {
        try (Consumer<String, String> consumer = new KafkaConsumer<>(
                Map.of("bootstrap.servers", address, "isolation.level", "read_committed", "fetch.max.wait.ms", 10),
                new StringDeserializer(),
                new StringDeserializer())) {
            List<TopicPartition> partitions =
                    partitions(topic, consumer.partitionsFor(topic).size());
            consumer.assign(partitions);
            consumer.seekToBeginning(partitions);
            Map<TopicPartition, Long> ends = consumer.endOffsets(partitions);
            List<String> values = new ArrayList<>();
            while (partitions.stream().anyMatch(partition -> consumer.position(partition) < ends.get(partition))) {
                consumer.poll(Duration.ofMillis(20)).forEach(record -> values.add(record.value()));
            }
            return values;
        }
    }

    private static List<TopicPartition> partitions(String topic, int count) {
        return IntStream.range(0, count)
                .mapToObj(partition -> new TopicPartition(topic, partition))
                .toList();
    }

    @Override
    public void close() {
        admin.close(Duration.ZERO);
        processes.forEach(process -> process.destroyForcibly().onExit().join());
        FileSystemUtils.deleteRecursively(directory.toFile());
    }
}
