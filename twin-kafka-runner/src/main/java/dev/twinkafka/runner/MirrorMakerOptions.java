package dev.twinkafka.runner;

import static java.util.Objects.requireNonNull;

import dev.twinkafka.cluster.InvalidSettingException;
import dev.twinkafka.cluster.PropertyFile;
import dev.twinkafka.cluster.SettingReader;
import dev.twinkafka.cluster.TextFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.env.Environment;
import picocli.CommandLine;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

/** The old MirrorMaker's command line, as one route. */
final class MirrorMakerOptions {

    private static final String ROUTE = "twin-kafka.routes.mirror.";

    @Option(
            names = "--consumer.config",
            paramLabel = "FILE",
            description = "MirrorMaker: the source's client file. Its group.id is used.")
    private @Nullable Path consumerConfig;

    @Option(names = "--producer.config", paramLabel = "FILE", description = "MirrorMaker: the target's client file.")
    private @Nullable Path producerConfig;

    @Option(
            names = {"--whitelist", "--include"},
            paramLabel = "REGEX",
            description = "MirrorMaker: the topics to copy. A comma means |.")
    private @Nullable String include;

    @Option(names = "--num.streams", paramLabel = "N", description = "MirrorMaker: the number of consumers.")
    private @Nullable Integer streams;

    void check(CommandLine line) {
        long given = Stream.of(consumerConfig, producerConfig, include)
                .filter(Objects::nonNull)
                .count();
        if (given != 3 && (given > 0 || streams != null)) {
            throw new ParameterException(
                    line,
                    "MirrorMaker's command line needs all of --consumer.config, --producer.config and --whitelist (or --include).");
        }
    }

    Map<String, Object> settings(Environment environment) {
        if (consumerConfig == null || producerConfig == null || include == null) {
            return Map.of();
        }
        Map<String, String> consumer =
                read("--consumer.config", consumerConfig, environment, "spring.kafka", "consumer");
        read("--producer.config", producerConfig, environment, "secondary.kafka", "producer");
        Map<String, Object> settings = new HashMap<>();
        settings.put("kafka.consumer.properties", "file:" + consumerConfig.toAbsolutePath());
        settings.put("secondary.kafka.producer.properties", "file:" + producerConfig.toAbsolutePath());
        // As MirrorMaker read it: without quotes around it, spaces, or a bar at either end.
        settings.put(
                ROUTE + "topic-pattern",
                include.strip()
                        .replaceAll("^[\"']+|[\"']+$", "")
                        .replace(" ", "")
                        .replace(',', '|')
                        .replaceAll("^\\|+|\\|+$", ""));
        if (consumer.containsKey("group.id")) {
            settings.put(ROUTE + "group", requireNonNull(consumer.get("group.id")));
        }
        if ("latest".equalsIgnoreCase(consumer.get("auto.offset.reset"))
                && !environment.containsProperty(ROUTE + "start")) {
            settings.put(ROUTE + "start", "latest");
        }
        if (streams != null) {
            settings.put(ROUTE + "concurrency", streams);
        }
        return settings;
    }

    /** Without an address of its own, a file would send the mirror to this machine's default. */
    private static Map<String, String> read(
            String flag, Path file, Environment environment, String prefix, String client) {
        Map<String, String> values;
        try {
            values = PropertyFile.parse(TextFile.of(file.toString(), Files.readAllBytes(file)), environment)
                    .values();
        } catch (IOException e) {
            throw InvalidSettingException.of(
                    flag,
                    file,
                    "the file cannot be read (" + e.getClass().getSimpleName() + ")",
                    "Give the path of a Kafka client file.");
        }
        if (values.getOrDefault("bootstrap.servers", "").isBlank()) {
            throw InvalidSettingException.of(
                    flag, file, "the file has no bootstrap.servers", "Add that cluster's address to it.");
        }
        Set<String> own = Arrays.stream(
                        values.getOrDefault("bootstrap.servers", "").split(","))
                .map(String::strip)
                .collect(Collectors.toSet());
        for (String scope : List.of("", ".properties", "." + client, "." + client + ".properties")) {
            String key = prefix + scope + ".bootstrap-servers";
            List<String> other = new SettingReader(environment).list(key);
            if (!other.isEmpty() && !own.equals(Set.copyOf(other))) {
                throw InvalidSettingException.of(
                        key,
                        String.join(",", other),
                        "it outranks the address in " + file + ", and would be sent that file's login",
                        "Unset it, or leave out " + flag + ".");
            }
        }
        return values;
    }
}
