package dev.twinkafka.runner;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.io.Writer;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A worker of distributed Kafka Connect with MirrorMaker's connectors, as a process of its own. */
final class Connect implements AutoCloseable {

    private final HttpClient http = HttpClient.newHttpClient();
    private final Process process;
    private final Path log;

    /**
     * Returns at once. The first request waits for the worker.
     *
     * @param target the address of the cluster that it keeps its state on, and writes to
     * @param group also begins the names of its topics: {@code <group>-offsets}, {@code -status} and {@code -configs}
     * @param more further settings of the worker
     */
    Connect(Path folder, String target, String group, Map<String, String> more) throws IOException {
        Properties worker = new Properties();
        worker.putAll(Map.of(
                "bootstrap.servers", target,
                "group.id", group,
                "listeners", "http://127.0.0.1:0",
                "plugin.discovery", "service_load",
                "key.converter", "org.apache.kafka.connect.json.JsonConverter",
                "value.converter", "org.apache.kafka.connect.json.JsonConverter",
                "offset.storage.partitions", "3",
                "status.storage.partitions", "2"));
        Map.of("offset", "-offsets", "status", "-status", "config", "-configs").forEach((store, suffix) -> {
            worker.put(store + ".storage.topic", group + suffix);
            worker.put(store + ".storage.replication.factor", "1");
        });
        worker.putAll(more);
        Path file = Files.createTempFile(folder, "worker", ".properties");
        try (Writer out = Files.newBufferedWriter(file)) {
            worker.store(out, null);
        }
        this.log = Path.of("target", "connect-" + group + ".log");
        this.process = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "-XX:+UseSerialGC",
                        "-Xmx300m",
                        "-cp",
                        "../tools/mirrormaker/target/lib/*",
                        "org.apache.kafka.connect.cli.ConnectDistributed",
                        file.toString())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
    }

    /**
     * The settings of a connector that copies from the alias {@code old} to {@code new}, under the same topic names.
     *
     * @param type {@code Source} or {@code Checkpoint}
     */
    static Map<String, String> mirror(String type, String source, String target, String topics) {
        Map<String, String> config = new HashMap<>(Map.of(
                "connector.class",
                "org.apache.kafka.connect.mirror.Mirror" + type + "Connector",
                "source.cluster.alias",
                "old",
                "source.cluster.bootstrap.servers",
                source,
                "target.cluster.alias",
                "new",
                "target.cluster.bootstrap.servers",
                target,
                "topics",
                topics,
                "replication.policy.class",
                "org.apache.kafka.connect.mirror.IdentityReplicationPolicy",
                "sync.topic.acls.enabled",
                "false"));
        List.of("key", "value", "header")
                .forEach(part ->
                        config.put(part + ".converter", "org.apache.kafka.connect.converters.ByteArrayConverter"));
        List.of("", "offset-syncs.topic.", "checkpoints.topic.")
                .forEach(topic -> config.put(topic + "replication.factor", "1"));
        if (type.equals("Checkpoint")) {
            config.put("sync.group.offsets.enabled", "true");
            config.put("sync.group.offsets.interval.seconds", "1");
            config.put("emit.checkpoints.interval.seconds", "1");
        }
        return config;
    }

    void create(String name, Map<String, String> config) throws Exception {
        request("PUT", "/connectors/" + name + "/config", JsonMapper.shared().writeValueAsString(config));
    }

    /** Returns once its tasks are gone. */
    void stop(String name) throws Exception {
        request("PUT", "/connectors/" + name + "/stop", "");
        await().atMost(Duration.ofMinutes(1)).until(() -> {
            JsonNode status = JsonMapper.shared().readTree(request("GET", "/connectors/" + name + "/status", ""));
            return status.at("/connector/state").asString().equals("STOPPED")
                    && status.path("tasks").isEmpty();
        });
    }

    void delete(String name) throws Exception {
        request("DELETE", "/connectors/" + name, "");
    }

    /** Every connector with its settings, as {@code --mm2.config} takes them. */
    String connectors() throws Exception {
        return request("GET", "/connectors?expand=info&expand=status", "");
    }

    /** The body of its answer. It asks again while the worker starts or rebalances. */
    String request(String method, String path, String body) throws Exception {
        HttpRequest request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port() + path))
                .header("Content-Type", "application/json")
                .method(method, HttpRequest.BodyPublishers.ofString(body))
                .build();
        HttpResponse<String> answer = await().atMost(Duration.ofMinutes(2))
                .until(
                        () -> http.send(request, HttpResponse.BodyHandlers.ofString()),
                        response -> response.statusCode() != 409);
        assertThat(answer.statusCode()).as(answer.body()).isLessThan(300);
        return answer.body();
    }

    private String port() throws IOException {
        await().atMost(Duration.ofMinutes(2))
                .pollInterval(Duration.ofMillis(250))
                .failFast("Connect has exited: see " + log, () -> !process.isAlive())
                .until(() -> Files.readString(log).contains("Kafka Connect started"));
        return Pattern.compile("REST server listening at http://127\\.0\\.0\\.1:(\\d+)")
                .matcher(Files.readString(log))
                .results()
                .findFirst()
                .orElseThrow()
                .group(1);
    }

    /** SIGKILL. */
    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
