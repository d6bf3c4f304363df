package dev.twinkafka.runner;

import static java.util.Objects.requireNonNull;
import static picocli.CommandLine.ScopeType.INHERIT;

import dev.twinkafka.internal.cluster.settings.Addresses;
import dev.twinkafka.internal.config.InvalidSettingException;
import dev.twinkafka.internal.environment.PropertyFile;
import dev.twinkafka.internal.environment.SettingReader;
import dev.twinkafka.internal.environment.TextFile;
import dev.twinkafka.internal.route.RegexList;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.env.Environment;
import picocli.CommandLine;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

/** The old MirrorMaker's command line, as one route, and the flag for MirrorMaker 2's file. */
final class MirrorMakerOptions {

    private static final String ROUTE = "twin-kafka.routes.mirror.";

    private static final Pattern COMMA_OR_ITS_SHELTER = Pattern.compile(",|\\\\.|\\[[^]]*]|\\{[^}]*}");

    private static final String USE_A_HANDLER =
            "Use a route's target-topic or rules, or a @BridgeListener method in an application of your own.";

    private static final String NO_LISTENER = "Remove it: a route delivers and commits before it gives up a partition.";

    /** With what to do instead. */
    private static final Map<String, String> UNSUPPORTED = Map.of(
            "--message.handler", USE_A_HANDLER,
            "--message.handler.args", USE_A_HANDLER,
            "--consumer.rebalance.listener", NO_LISTENER,
            "--rebalance.listener.args", NO_LISTENER,
            "--num.producers", "Remove it, and set --num.streams for more throughput.",
            "--queue.size", "Remove it, or set --" + ROUTE + "max-buffer-size, which counts bytes.");

    private final Set<Path> mm2Config = new LinkedHashSet<>();

    @Option(
            names = "--consumer.config",
            scope = INHERIT,
            paramLabel = "FILE",
            description = "MirrorMaker: the source's client file. Its group.id is used.")
    private @Nullable Path consumerConfig;

    @Option(
            names = "--producer.config",
            scope = INHERIT,
            paramLabel = "FILE",
            description = "MirrorMaker: the target's client file.")
    private @Nullable Path producerConfig;

    @Option(
            names = "--include",
            scope = INHERIT,
            paramLabel = "REGEX",
            description = "MirrorMaker: the topics to copy, as a regex or a comma list of them.")
    private @Nullable String include;

    @Option(
            names = "--whitelist",
            scope = INHERIT,
            paramLabel = "REGEX",
            description = "MirrorMaker: the same, unless --include is given.")
    private @Nullable String whitelist;

    @Option(
            names = "--blacklist",
            scope = INHERIT,
            paramLabel = "REGEX",
            description = "MirrorMaker: the topics to leave out.")
    private @Nullable String blacklist;

    @Option(
            names = "--num.streams",
            scope = INHERIT,
            paramLabel = "N",
            description = "MirrorMaker: the number of consumers.")
    private @Nullable Integer streams;

    @Option(
            names = "--offset.commit.interval.ms",
            scope = INHERIT,
            paramLabel = "MS",
            description = "MirrorMaker: how often delivered positions are committed.")
    private @Nullable Integer commitIntervalMs;

    @Option(
            names = "--abort.on.send.failure",
            scope = INHERIT,
            arity = "1",
            paramLabel = "true|false",
            description =
                    "MirrorMaker: whether a record that the target refuses holds up its partition, or is skipped.")
    private @Nullable Boolean abortOnSendFailure;

    @Option(names = "--new.consumer", scope = INHERIT, description = "MirrorMaker: accepted, and changes nothing.")
    private @Nullable Boolean newConsumer;

    /** What to say of a flag of MirrorMaker's that has no counterpart. */
    static Optional<String> unsupported(String flag) {
        return Optional.ofNullable(UNSUPPORTED.get(flag))
                .map(fix -> "MirrorMaker's " + flag + " is not supported. " + fix);
    }

    void check(CommandLine line) {
        boolean anyGiven = Stream.of(
                        consumerConfig,
                        producerConfig,
                        topics(),
                        streams,
                        commitIntervalMs,
                        abortOnSendFailure,
                        newConsumer)
                .anyMatch(Objects::nonNull);
        if (anyGiven && !mm2Config.isEmpty()) {
            throw new ParameterException(
                    line, "--mm2.config does not go with the old MirrorMaker's flags. Keep one of the two.");
        }
        if (anyGiven && (consumerConfig == null || producerConfig == null || topics() == null)) {
            throw new ParameterException(
                    line,
                    "MirrorMaker's command line needs all of --consumer.config, --producer.config and --whitelist (or --include).");
        }
        if (streams != null && streams < 1) {
            throw new ParameterException(line, "--num.streams is " + streams + ". Set it to 1 or more.");
        }
        if (commitIntervalMs != null && commitIntervalMs < 0) {
            throw new ParameterException(
                    line, "--offset.commit.interval.ms is " + commitIntervalMs + ". Set it to 0 or more.");
        }
    }

    /** A field would forget those that stand before the command. */
    @Option(
            names = "--mm2.config",
            scope = INHERIT,
            paramLabel = "FILE",
            description =
                    "Take clusters and routes from an mm2.properties, a connector's JSON or a Strimzi resource, and begin where MirrorMaker 2 stopped. Repeat it for more connectors.")
    void addMm2Config(@Nullable List<Path> paths) {
        if (paths != null) {
            mm2Config.addAll(paths);
        }
    }

    Optional<MirrorMakerFile> file(Environment environment) {
        return Optional.of(List.copyOf(mm2Config))
                .filter(paths -> !paths.isEmpty())
                .map(paths -> {
                    MirrorMakerFile file = MirrorMakerFile.read(paths, environment);
                    file.addresses()
                            .forEach((prefix, address) -> Stream.of("consumer", "producer")
                                    .filter(client -> file.variables().isSet(address))
                                    .forEach(client -> requireNoOtherAddress(
                                            "--mm2.config",
                                            paths.get(0),
                                            file.variables().expand(prefix, address),
                                            environment,
                                            prefix,
                                            client)));
                    return file;
                });
    }

    private @Nullable String topics() {
        return include != null ? include : whitelist != null ? whitelist : blacklist != null ? ".*" : null;
    }

    Map<String, Object> settings(Environment environment) {
        String topics = topics();
        if (consumerConfig == null || producerConfig == null || topics == null) {
            return Map.of();
        }
        Map<String, String> consumer =
                read("--consumer.config", consumerConfig, environment, "spring.kafka", "consumer");
        read("--producer.config", producerConfig, environment, "secondary.kafka", "producer");
        Map<String, Object> settings = new HashMap<>();
        settings.put("kafka.consumer.properties", "file:" + consumerConfig.toAbsolutePath());
        settings.put("secondary.kafka.producer.properties", "file:" + producerConfig.toAbsolutePath());
        settings.put(ROUTE + "topic-pattern", regexList(topics));
        if (blacklist != null) {
            settings.put(ROUTE + "exclude-pattern", regexList(blacklist));
        }
        String reset = consumer.getOrDefault("auto.offset.reset", "").toLowerCase(Locale.ROOT);
        Map<String, String> unlessSet = new HashMap<>();
        if (consumer.containsKey("group.id")) {
            settings.put(ROUTE + "group", requireNonNull(consumer.get("group.id")));
            unlessSet.put("start", "old-mirror-maker" + (reset.matches("earliest|latest") ? ":" + reset : ""));
            // It left the partition to its producer, and a key's records must go on where they were.
            unlessSet.put("partitioning", "key");
        } else if (reset.equals("latest")) {
            unlessSet.put("start", reset);
        }
        unlessSet.keySet().removeIf(key -> environment.containsProperty(ROUTE + key));
        unlessSet.forEach((key, value) -> settings.put(ROUTE + key, value));
        if (streams != null) {
            settings.put(ROUTE + "concurrency", streams);
        }
        if (commitIntervalMs != null) {
            settings.put(ROUTE + "commit-interval", Math.max(1, commitIntervalMs) + "ms");
        }
        if (abortOnSendFailure != null) {
            settings.put(ROUTE + "on-failure", abortOnSendFailure ? "block" : "skip");
        }
        return settings;
    }

    /** As MirrorMaker read it: without spaces, and with a comma in a group as a bar, since no topic has a comma. */
    private static String regexList(String given) {
        return RegexList.split(unquoted(given).replace(" ", "")).stream()
                .map(regex -> COMMA_OR_ITS_SHELTER
                        .matcher(regex)
                        .replaceAll(found -> found.group().equals(",") ? "|" : "$0"))
                .collect(Collectors.joining(","));
    }

    private static String unquoted(String text) {
        return text.strip().replaceAll("^[\"']+|[\"']+$", "");
    }

    private static Set<String> addresses(Object value) {
        return Set.copyOf(Addresses.in(Map.of(Addresses.KEY, value)));
    }

    /** Without an address of its own, a file would send the mirror to this machine's default. */
    private static Map<String, String> read(
            String flag, Path file, Environment environment, String prefix, String client) {
        Map<String, String> values =
                PropertyFile.parse(TextFile.read(flag, file), environment).values();
        if (values.getOrDefault("bootstrap.servers", "").isBlank()) {
            throw InvalidSettingException.of(
                    flag, file, "the file has no bootstrap.servers", "Add that cluster's address to it.");
        }
        requireNoOtherAddress(flag, file, values.getOrDefault(Addresses.KEY, ""), environment, prefix, client);
        return values;
    }

    private static void requireNoOtherAddress(
            String flag, Path file, String address, Environment environment, String prefix, String client) {
        Set<String> own = addresses(unquoted(address));
        for (String scope : List.of("", ".properties", "." + client, "." + client + ".properties")) {
            String key = prefix + scope + ".bootstrap-servers";
            List<String> other = new SettingReader(environment).list(key);
            if (!other.isEmpty() && !own.equals(addresses(other))) {
                throw InvalidSettingException.of(
                        key,
                        String.join(",", other),
                        "it outranks the address in " + file + ", and would be sent that file's login",
                        "Unset it, or leave out " + flag + ".");
            }
        }
    }
}
