package dev.twinkafka.runner;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.twinkafka.test.LocalCluster;
import dev.twinkafka.test.TwinClusters;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The runner as a process of its own, and the clients that its tests need. */
final class Runner implements AutoCloseable {

    record Result(int exitCode, String out, String err) {}

    private final Process process;

    private final Path out;

    private final Path err;

    /** Starts it in a folder, where it finds an application.yaml if there is one. */
    Runner(Path folder, String... arguments) throws IOException {
        this(
                folder,
                Map.of(),
                Stream.concat(
                                Stream.of(
                                        "-cp", System.getProperty("java.class.path"), TwinKafkaRunner.class.getName()),
                                Stream.of(arguments))
                        .toList());
    }

    /** @param javaArguments all that follows {@code java} */
    Runner(Path folder, Map<String, String> variables, List<String> javaArguments) throws IOException {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-Xmx160m",
                "-Dserver.address=127.0.0.1",
                // A new JVM on a busy machine can take longer than the default for its first request.
                "-Dkafka.health.timeout=20s"));
        command.addAll(javaArguments);
        this.out = Files.createTempFile(folder, "out", ".log");
        this.err = Files.createTempFile(folder, "err", ".log");
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectOutput(out.toFile())
                .redirectError(err.toFile());
        builder.environment().putAll(variables);
        builder.environment().put("SERVER_PORT", "0");
        this.process = builder.start();
    }

    static Result run(Path folder, String... arguments) throws Exception {
        try (Runner runner = new Runner(folder, arguments)) {
            return runner.result();
        }
    }

    /** Waits for it to exit. */
    Result result() throws Exception {
        assertThat(process.waitFor(2, TimeUnit.MINUTES)).as("it exits").isTrue();
        return new Result(process.exitValue(), log(), errors());
    }

    static void configure(Path folder, TwinClusters clusters, String yaml) throws IOException {
        Files.writeString(folder.resolve("application.yaml"), yaml);
        Files.write(
                folder.resolve("application.properties"),
                clusters.properties().entrySet().stream().map(Object::toString).toList());
    }

    String log() throws IOException {
        return Files.readString(out);
    }

    String errors() throws IOException {
        return Files.readString(err);
    }

    /** Waits until it listens. */
    String address() {
        return address(0);
    }

    /** @param server 1 for the management port */
    String address(int server) {
        List<String> ports = await().atMost(Duration.ofMinutes(1))
                .until(
                        () -> Pattern.compile("started on port (\\d+)")
                                .matcher(log())
                                .results()
                                .map(port -> port.group(1))
                                .toList(),
                        found -> found.size() > server);
        return "http://127.0.0.1:" + ports.get(server);
    }

    String get(String path) throws Exception {
        return HttpClient.newHttpClient()
                .send(
                        HttpRequest.newBuilder(URI.create(address() + path)).build(),
                        HttpResponse.BodyHandlers.ofString())
                .body();
    }

    JsonNode json(String path) throws Exception {
        return JsonMapper.shared().readTree(get(path));
    }

    void stop() {
        process.destroy();
        process.onExit().join();
    }

    /** SIGKILL. */
    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }

    static void fill(LocalCluster cluster, String topic, int partitions, int from, int to) {
        try (Producer<String, String> producer = new KafkaProducer<>(
                Map.of(
                        "bootstrap.servers",
                        cluster.internalBootstrapServers(),
                        "max.in.flight.requests.per.connection",
                        1),
                new StringSerializer(),
                new StringSerializer())) {
            IntStream.range(from, to)
                    .forEach(number -> producer.send(
                            new ProducerRecord<>(topic, number % partitions, "k" + number, Integer.toString(number))));
        }
    }

    /** Reads on from the group's position, up to a number of records or the end, and commits. */
    static List<Integer> consume(LocalCluster cluster, String group, String topic, int most) {
        Map<String, Object> settings = Map.of(
                "bootstrap.servers",
                cluster.internalBootstrapServers(),
                "group.id",
                group,
                "auto.offset.reset",
                "earliest",
                "enable.auto.commit",
                false,
                "allow.auto.create.topics",
                false,
                "fetch.max.wait.ms",
                10,
                "max.poll.records",
                100);
        try (Consumer<String, String> consumer =
                new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer())) {
            List<TopicPartition> partitions = consumer.partitionsFor(topic).stream()
                    .map(info -> new TopicPartition(topic, info.partition()))
                    .toList();
            consumer.assign(partitions);
            Map<TopicPartition, Long> ends = consumer.endOffsets(partitions);
            List<Integer> numbers = new ArrayList<>();
            while (numbers.size() < most
                    && partitions.stream().anyMatch(partition -> consumer.position(partition) < ends.get(partition))) {
                consumer.poll(Duration.ofMillis(50)).forEach(record -> numbers.add(Integer.valueOf(record.value())));
            }
            consumer.commitSync();
            return numbers;
        }
    }

    static List<Integer> readAll(LocalCluster cluster, String topic) {
        return consume(cluster, UUID.randomUUID().toString(), topic, Integer.MAX_VALUE);
    }

    static List<Integer> numbers(int from, int to) {
        return IntStream.range(from, to).boxed().toList();
    }
}
