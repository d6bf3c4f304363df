package dev.twinkafka.faults;

import dev.twinkafka.faults.lab.Child;
import dev.twinkafka.faults.lab.Time;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.util.StringUtils;

/** The bridge processes of a trial. One thread at a time drives it. */
final class Fleet implements AutoCloseable {

    private static final Logger LOG = LoggerFactory.getLogger(Fleet.class);

    private final Path logs;

    private final String trial;

    private final List<String> jvmOptions = new ArrayList<>(Child.LIGHT);

    private final List<String> settings;
    private final List<Instance> instances = new CopyOnWriteArrayList<>();

    private int starts;

    private int hungStops;

    Fleet(Path logs, String trial, Workload workload, List<String> settings) {
        this.logs = logs;
        this.settings = settings;
        this.trial = trial;
        jvmOptions.addAll(List.of(
                "-D" + BridgeMain.SABOTAGE + "=" + StringUtils.collectionToCommaDelimitedString(workload.sabotage()),
                "-DLOG_LEVEL=WARN",
                "-D" + Fates.HEALED + "=" + healed()));
        healed().toFile().delete();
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

    long timesLogged(Pattern text) {
        return logs().stream()
                .mapToLong(log -> text.matcher(Lights.read(log)).results().count())
                .sum();
    }

    /** Whether any instance last said that the route is in that state. */
    boolean shows(Kind route, String state) {
        return lights().anyMatch(states -> state.equals(states.get(route.toString())));
    }

    private Stream<Map<String, String>> lights() {
        return instances.stream().map(instance -> Lights.latest(logs.resolve(instance.name() + ".log")));
    }

    List<Instance> instances() {
        return List.copyOf(instances);
    }

    /** Starts an instance, and does not wait for it. */
    Instance launch(@Nullable String instanceId) {
        List<String> arguments = new ArrayList<>(settings);
        if (instanceId != null) {
            arguments.add("--twin-kafka.instance-id=" + instanceId);
        }
        String name = trial + "-bridge-" + ++starts;
        LOG.info("{} starts{}", name, instanceId == null ? "" : " as " + instanceId);
        List<String> options = new ArrayList<>(jvmOptions);
        options.add("-D" + BridgeMain.ALWAYS_REWRITES + "=" + (starts % 2 == 1));
        Instance instance = new Instance(
                name, instanceId, Child.start(logs.resolve(name + ".log"), options, BridgeMain.class, arguments));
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

    /** Stops every instance once all its lights are green. Returns what went wrong. */
    List<String> finish() {
        List<String> problems = new ArrayList<>();
        if (!Time.within(
                Trial.PATIENCE,
                () -> lights().allMatch(states -> Set.copyOf(states.values()).equals(Set.of("RUNNING"))))) {
            problems.add("A light stays red although the faults are over.");
        }
        stopAll();
        if (hungStops > 0) {
            problems.add(hungStops + " instances did not end on SIGTERM.");
        }
        return problems;
    }

    void stopAll() {
        instances.forEach(this::stop);
    }

    @Override
    public void close() {
        instances.forEach(instance -> instance.process().close());
    }

    record Instance(String name, @Nullable String id, Child process) {}
}
