package dev.twinkafka.migrations;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.twinkafka.faults.lab.Child;
import dev.twinkafka.faults.lab.Time;
import dev.twinkafka.migrations.witness.Topics;
import dev.twinkafka.test.LocalCluster;
import java.io.IOException;
import java.io.UncheckedIOException;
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
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.util.Assert;

/** The runner as an operator has it: the jar's commands, and the endpoints of those that run the routes. */
final class Runners {

    static final String READY = "Started TwinKafkaRunner";

    /** The outcome of a request that was not answered. */
    static final String NO_ANSWER = "NO_ANSWER";

    private static final Duration LONGEST_ANSWER = Duration.ofMinutes(2);

    /** @param exitCode -1 if it was killed, or asked over HTTP */
    record Answer(int exitCode, String text) {

        String outcome() {
            return find("\"outcome\"\\s*:\\s*\"(\\w+)\"").orElse(NO_ANSWER);
        }

        Optional<String> find(String regex) {
            return Pattern.compile(regex)
                    .matcher(text)
                    .results()
                    .map(match -> match.group(1))
                    .findFirst();
        }

        @Override
        public String toString() {
            return exitCode + " " + text.replaceAll("\\s+", " ");
        }
    }

    private final Path folder;
    private final Path jar;
    private final List<String> settings;

    private final List<Integer> ports = new CopyOnWriteArrayList<>();
    private final AtomicInteger commands = new AtomicInteger();
    private final AtomicInteger requests = new AtomicInteger();
    private final HttpClient http = HttpClient.newHttpClient();

    /** @param shared the settings that every process has */
    Runners(Path folder, Path repository, List<String> shared, boolean exact) {
        this.folder = folder;

        this.jar = folder.resolve("runner/twin-kafka-runner.jar");
        this.settings = new ArrayList<>(shared);
        for (String from : Topics.CLUSTERS) {
            Stream.of(
                            "from=" + from,
                            "topic-pattern=shop\\..*",
                            "sync-groups=shop\\..*",
                            "delivery=" + (exact ? "exactly-once" : "at-least-once"))
                    .forEach(setting -> settings.add("--twin-kafka.routes." + routeFrom(from) + "." + setting));
        }
        try (Child unpacking = Child.start(
                folder.resolve("unpack.log"),
                Child.LIGHT,
                List.of(
                        "-Djarmode=tools",
                        "-jar",
                        repository
                                .resolve("twin-kafka-runner/target/twin-kafka-runner.jar")
                                .toString()),
                List.of(
                        "extract",
                        "--force",
                        "--destination",
                        folder.resolve("runner").toString()))) {
            Assert.state(
                    unpacking.awaitExit(LONGEST_ANSWER).orElse(-1) == 0,
                    "The runner is not built. Run the suite from the repository's root.");
        }
    }

    static String routeFrom(String cluster) {
        return cluster.equals("primary") ? "out" : "back";
    }

    /** For one more host. */
    Host.Program program() {
        int port = LocalCluster.freePort();
        ports.add(port);
        return (life, jvmOptions) -> start(
                life,
                jvmOptions,
                List.of(
                        "--server.address=127.0.0.1",
                        "--server.port=" + port,
                        "--management.endpoints.web.exposure.include=health,switchover,twinkafka",
                        "--management.endpoint.switchover.access=unrestricted",
                        "--management.endpoint.twinkafka.access=unrestricted"));
    }

    private Child start(String life, List<String> jvmOptions, List<String> arguments) {
        return Child.start(
                folder.resolve(life + ".log"),
                jvmOptions,
                List.of("-jar", jar.toString()),
                Stream.concat(arguments.stream(), settings.stream()).toList());
    }

    Answer command(String... words) {
        return killedAfter(LONGEST_ANSWER, words);
    }

    Answer killedAfter(Duration limit, String... words) {
        String life = "command-" + commands.incrementAndGet() + "-" + words[0];
        try (Child command = start(
                life,
                Child.LIGHT,
                Stream.concat(Stream.of(words), Stream.of("--json")).toList())) {
            int exitCode = command.awaitExit(limit).orElse(-1);
            return new Answer(exitCode, Files.readString(folder.resolve(life + ".log"), ISO_8859_1));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Asks the runners in turn. No value may need an escape in JSON. */
    Answer post(String endpoint, Map<String, Object> values) {
        String body = values.entrySet().stream()
                .map(each -> "\"" + each.getKey() + "\":\"" + each.getValue() + "\"")
                .collect(Collectors.joining(",", "{", "}"));
        HttpRequest request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:"
                        + ports.get(requests.getAndIncrement() % ports.size()) + "/actuator/" + endpoint))
                .timeout(LONGEST_ANSWER)
                .header("Content-Type", "application/json")
                .POST(HttpRequest.BodyPublishers.ofString(body))
                .build();
        return Time.result(http.sendAsync(request, HttpResponse.BodyHandlers.ofString())
                .thenApply(HttpResponse::body)
                .exceptionally(Throwable::toString)
                .thenApply(text -> new Answer(-1, text)));
    }
}
