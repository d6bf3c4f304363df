package dev.twinkafka.faults;

import dev.twinkafka.faults.lab.Child;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The bridge processes of a trial. One thread at a time drives it. */
final class Fleet implements AutoCloseable {

    private static final Logger LOG = LoggerFactory.getLogger(Fleet.class);

    private final Path logs;

    private final String trial;

    private final List<String> jvmOptions = new ArrayList<>(Child.LIGHT);

    private final List<String> settings = new ArrayList<>();

    private final List<Instance> instances = new CopyOnWriteArrayList<>();

    private int starts;

    private int hungStops;

    Fleet(Lab lab, String trial, Sabotage sabotage) {
        this.logs = lab.directory();
        this.trial = trial;
        jvmOptions.addAll(List.of("-D" + BridgeMain.SABOTAGE + "=" + sabotage, "-DLOG_LEVEL=WARN"));
        settings.add(
                "--spring.kafka.bootstrap-servers=" + lab.source().brokers().proxied());
        settings.add(
                "--secondary.kafka.bootstrap-servers=" + lab.target().brokers().proxied());
        for (Kind kind : Kind.values()) {
            Map.of("topics", trial, "target-topic", kind.nameIn(trial), "group", kind.nameIn(trial), "delivery", kind)
                    .forEach((key, value) -> settings.add("--twin-kafka.routes." + kind + "." + key + "=" + value));
        }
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
