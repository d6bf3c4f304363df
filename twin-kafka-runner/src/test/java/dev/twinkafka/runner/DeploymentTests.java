package dev.twinkafka.runner;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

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
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.yaml.snakeyaml.Yaml;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The image on an empty base, and the chart. Each pod is the image's entry point under the local Java. */
@Tag("slow")
class DeploymentTests {

    private static final Path HELM = Path.of(System.getProperty("user.home"), ".cache/twin-kafka/helm/bin/helm");
    private static final String CHART = "../chart";
    private static final String PASSWORD = "se\"cret";

    /** The image's files. */
    @TempDir
    static Path root;

    private static final List<String> LAYERS = new ArrayList<>();
    private static JsonNode image;

    @TempDir
    Path folder;

    @BeforeAll
    static void unpack(@TempDir Path layout) throws Exception {
        execute("tar", "xf", "target/scratch-image.tar", "-C", layout.toString());
        JsonNode manifest = json(blob(layout, json(layout.resolve("index.json")).at("/manifests/0")));
        image = json(blob(layout, manifest.path("config"))).path("config");
        for (JsonNode layer : manifest.path("layers")) {
            LAYERS.add(execute("tar", "xvzf", blob(layout, layer).toString(), "-C", root.toString()));
        }
        Path classPath = root.resolve("app/jib-classpath-file");
        Files.writeString(classPath, relocated(Files.readString(classPath)));
    }

    @Test
    void imageRunsAsAUserAndKeepsOtherPeoplesLibrariesInALayerOfTheirOwn() {
        assertThat(image.path("User").asString()).matches("[1-9]\\d*:[1-9]\\d*");
        assertThat(image.at("/Entrypoint/0").asString()).isEqualTo("java");
        assertThat(LAYERS.get(0)).contains("kafka-clients").doesNotContain("twin-kafka", "junit", "kafka-server");
        assertThat(String.join("", LAYERS))
                .contains("twin-kafka-core", "TwinKafkaRunner.class")
                .doesNotContain("twin-kafka-test");
    }

    @Test
    void renderedPodsAnswerTheirProbesLogInDrainAndRunACommand() throws Exception {
        assumeTrue(Files.exists(HELM), "helm is not installed. Run .ci/install-helm.");
        try (TwinClusters clusters = TwinClusters.start(
                LocalCluster.builder(),
                LocalCluster.builder().securityProtocol("SASL_PLAINTEXT").plainUser("bridge", PASSWORD))) {
            clusters.primary().createTopic("shop", 2);
            Runner.fill(clusters.primary(), "shop", 2, 0, 20_000);
            Map<String, JsonNode> rendered = render(clusters);
            JsonNode pod = rendered.get("Deployment").at("/spec/template");
            JsonNode job = rendered.get("Job").at("/spec/template");
            JsonNode files = rendered.get("ConfigMap").path("data");
            Map<String, String> secret = Map.of("KAFKA_PASSWORD", PASSWORD);

            assertThat(List.of(
                            rendered.get("PodDisruptionBudget").at("/spec/selector/matchLabels"),
                            rendered.get("Service").at("/spec/selector")))
                    .containsOnly(pod.at("/metadata/labels"))
                    .doesNotContain(job.at("/metadata/labels"));
            try (Runner runner = start(pod, files, secret)) {
                assertProbesPass(runner, pod);
                clusters.secondary().awaitRecords("shop", 1, Duration.ofMinutes(1));
                long began = System.nanoTime();
                runner.stop();
                assertThat(Duration.ofNanos(System.nanoTime() - began))
                        .isLessThan(Duration.ofSeconds(
                                pod.at("/spec/terminationGracePeriodSeconds").asInt()));
            }
            try (Runner runner = start(job, files, secret)) {
                Runner.Result result = runner.result();
                assertThat(result.exitCode()).as(result.out() + result.err()).isZero();
            }
            assertThat(Runner.readAll(clusters.secondary(), "shop").stream()
                            .sorted()
                            .toList())
                    .isEqualTo(Runner.numbers(0, 20_000));

            // A restart would not cure a wrong login, and the console's own login is not asked of a probe.
            try (Runner runner =
                    start(pod, files, Map.of("KAFKA_PASSWORD", "wrong", "SPRING_SECURITY_USER_PASSWORD", "console"))) {
                await().atMost(Duration.ofMinutes(1)).until(() -> probe(runner, "/actuator/health") == 503);
                assertProbesPass(runner, pod);
                assertThat(probe(runner, "/actuator/bridges")).isEqualTo(401);
            }
        }
    }

    /** By kind. */
    private Map<String, JsonNode> render(TwinClusters clusters) throws Exception {
        Path values = Files.writeString(folder.resolve("values.yaml"), """
                image: {repository: twin-kafka-runner}
                secret: {variables: login}
                command: [--until-caught-up]
                args: [--twin-kafka.routes.shop.topics=shop]
                config: |
                  spring.kafka.bootstrap-servers: %s
                  secondary.kafka.producer.properties: file:cloud.properties
                  secondary.kafka.consumer.properties: file:cloud.properties
                files:
                  cloud.properties: |
                    bootstrap.servers=%s
                    security.protocol=SASL_PLAINTEXT
                    sasl.mechanism=PLAIN
                    sasl.username=bridge
                    sasl.password=${KAFKA_PASSWORD}
                """.formatted(
                clusters.primary().bootstrapServers(), clusters.secondary().bootstrapServers()));
        execute(HELM.toString(), "lint", "--strict", CHART, "-f", values.toString(), "--set-json", "command=[]");
        Map<String, JsonNode> rendered = new HashMap<>();
        for (Object document :
                new Yaml().loadAll(execute(HELM.toString(), "template", "bridge", CHART, "-f", values.toString()))) {
            JsonNode resource = JsonMapper.shared().valueToTree(document);
            rendered.put(resource.path("kind").asString(), resource);
        }
        return rendered;
    }

    /** Does what the kubelet would: the files, the variables, and the arguments after the entry point. */
    private Runner start(JsonNode pod, JsonNode files, Map<String, String> secret) throws IOException {
        JsonNode container = pod.at("/spec/containers/0");
        assertThat(container.at("/volumeMounts/0/mountPath")).isEqualTo(container.path("workingDir"));
        assertThat(container.at("/envFrom/0/secretRef/name").asString()).isEqualTo("login");
        Path mounted = Files.createTempDirectory(folder, "pod");
        for (Map.Entry<String, JsonNode> file : files.properties()) {
            Files.writeString(mounted.resolve(file.getKey()), file.getValue().asString());
        }
        Map<String, String> variables = new HashMap<>(secret);
        container
                .path("env")
                .forEach(variable -> variables.put(
                        variable.path("name").asString(), variable.path("value").asString()));
        return new Runner(
                mounted,
                variables,
                Stream.concat(
                                image.path("Entrypoint").valueStream().skip(1),
                                container.path("args").valueStream())
                        .map(word -> relocated(word.asString()))
                        .toList());
    }

    private static void assertProbesPass(Runner runner, JsonNode pod) {
        for (String kind : List.of("startup", "liveness", "readiness")) {
            String path =
                    pod.at("/spec/containers/0/" + kind + "Probe/httpGet/path").asString();
            await(kind)
                    .atMost(Duration.ofSeconds(30))
                    .untilAsserted(() -> assertThat(probe(runner, path)).isEqualTo(200));
        }
    }

    /** The header makes it count as another machine's request, as the kubelet's is. */
    private static int probe(Runner runner, String path) throws Exception {
        HttpRequest request = HttpRequest.newBuilder(URI.create(runner.address() + path))
                .header("Via", "1.1 kubelet")
                .build();
        return HttpClient.newHttpClient()
                .send(request, HttpResponse.BodyHandlers.discarding())
                .statusCode();
    }

    private static String relocated(String text) {
        return text.replace("/app/", root + "/app/");
    }

    private static Path blob(Path layout, JsonNode descriptor) {
        return layout.resolve("blobs")
                .resolve(descriptor.path("digest").asString().replace(':', '/'));
    }

    private static JsonNode json(Path file) {
        return JsonMapper.shared().readTree(file);
    }

    private static String execute(String... command) throws Exception {
        Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.waitFor()).as(output).isZero();
        return output;
    }
}
