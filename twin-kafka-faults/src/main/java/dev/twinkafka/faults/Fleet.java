package dev.twinkafka.faults;

import dev.twinkafka.faults.lab.Child;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.util.StringUtils;

/** The bridge processes of a trial. One thread at a time drives it. */
final class Fleet implements AutoCloseable {

    /** The route that reads the forwarded copies, and must bring none of them back. */
    static final String BACK = "back";

    private static final Logger LOG = LoggerFactory.getLogger(Fleet.class);

    private final Path logs;

    private final String trial;

    private final List<String> jvmOptions = new ArrayList<>(Child.LIGHT);

    private final List<String> settings = new ArrayList<>();

    private final List<Instance> instances = new CopyOnWriteArrayList<>();

    private int starts;

    private int hungStops;

    Fleet(Lab lab, String trial, Workload workload) {
        this.logs = lab.directory();
        this.trial = trial;
        jvmOptions.addAll(List.of(
                "-D" + BridgeMain.SABOTAGE + "=" + StringUtils.collectionToCommaDelimitedString(workload.sabotage()),
                "-DLOG_LEVEL=WARN",
                "-D" + Fates.HEALED + "=" + healed()));
        healed().toFile().delete();
        settings.addAll(lab.registries().settings());
        settings.addAll(settings(
                trial,
                workload,
                lab.source().brokers().proxied(),
                lab.target().brokers().proxied()));
    }

    static List<String> settings(String trial, Workload workload, String source, String target) {
        List<String> settings = new ArrayList<>();
        Map.of("spring", source, "secondary", target)
                .forEach((prefix, servers) -> settings.addAll(List.of(
                        "--" + prefix + ".kafka.bootstrap-servers=" + servers,
                        "--" + prefix + ".kafka.consumer.properties.group.protocol=" + workload.groupProtocol())));
        for (Kind kind : Kind.values()) {
            Stream.of(
                            "topics=" + trial,
                            "target-topic=" + kind.nameIn(trial),
                            "group=" + kind.nameIn(trial),
                            kind.setting,
                            "ignore-groups=" + trial + "[.].*")
                    .forEach(setting -> settings.add("--twin-kafka.routes." + kind + "." + setting));
        }
        Kind.MIRRORS.forEach(
                kind -> settings.add("--twin-kafka.routes." + kind + ".sync-groups=" + Trial.readersOf(trial)));
        Stream.of(
                        "rules[0]=input.header." + Fates.HEADER + "(DROP) -> drop",
                        "rules[1]=default -> topic://" + Kind.TRANSFORMED.nameIn(trial),
                        "schema.translate=value",
                        "max-retries=0",
                        "dlq-topic=" + trial + "-dlq")
                .forEach(setting -> settings.add("--twin-kafka.routes." + Kind.TRANSFORMED + "." + setting));
        settings.remove("--twin-kafka.routes." + Kind.TRANSFORMED + ".target-topic=" + Kind.TRANSFORMED.nameIn(trial));
        Stream.of(
                        "from=secondary",
                        "topics=" + Kind.BATCHES.nameIn(trial),
                        "target-topic=" + trial,
                        "group=" + trial + "." + BACK,
                        "copy=" + workload.copyBack())
                .forEach(setting -> settings.add("--twin-kafka.routes." + BACK + "." + setting));
        return settings;
    }

    private Path healed() {
        return logs.resolve(trial + ".healed").toAbsolutePath();
    }

    /** From now on the handler fails no record. */
    void heal() {
        try {
            Files.createFile(healed());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Of every instance that has been started. */
    List<Path> logs() {
        return IntStream.rangeClosed(1, starts)
                .mapToObj(start -> logs.resolve(trial + "-bridge-" + start + ".log"))
                .toList();
    }

    boolean allGreen() {
        return instances.stream().allMatch(instance -> Lights.areGreen(logs.resolve(instance.name() + ".log")));
    }

    /** Starts an instance, and does not wait for it. */
    Instance launch(@Nullable String instanceId) {
        List<String> arguments = new ArrayList<>(settings);
        if (instanceId != null) {
            arguments.add("--twin-kafka.instance-id=" + instanceId);
        }
        String name = trial + "-bridge-" + ++starts;
        LOG.info("{} starts{}", name, instanceId == null ? "" : " as " + instanceId);
        Instance instance = new Instance(
                name, instanceId, Child.start(logs.resolve(name + ".log"), jvmOptions, BridgeMain.class, arguments));
        instances.add(instance);
        return instance;
    }

    void awaitReady() {
        instances.forEach(instance -> instance.process().awaitOutput(BridgeMain.READY));
    }

    int size() {
        return instances.size();
    }

    Instance any(Random random) {
        Instance instance = instances.get(random.nextInt(instances.size()));
        LOG.info("{} is chosen", instance.name());
        return instance;
    }

    void kill(Instance instance) {
        instance.process().requireAlive();
        instance.process().close();
        instances.remove(instance);
    }

    void stop(Instance instance) {
        instance.process().requireAlive();
        if (!instance.process().stop(Duration.ofSeconds(90))) {
            LOG.warn("{} did not end on SIGTERM", instance.name());
            hungStops++;
        }
        instances.remove(instance);
    }

    void stopAll() {
        instances.forEach(this::stop);
    }

    int hungStops() {
        return hungStops;
    }

    @Override
    public void close() {
        instances.forEach(instance -> instance.process().close());
    }

    record Instance(String name, @Nullable String id, Child process) {}
}
