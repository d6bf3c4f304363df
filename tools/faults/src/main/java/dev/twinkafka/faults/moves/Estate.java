package dev.twinkafka.faults.moves;

import static java.util.Objects.requireNonNull;

import dev.twinkafka.faults.lab.Brokers;
import dev.twinkafka.faults.lab.Child;
import dev.twinkafka.faults.lab.Time;
import dev.twinkafka.internal.autoconfigure.switchover.SwitchoverKeys;
import dev.twinkafka.switchover.Switchover;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.util.FileSystemUtils;

/** Two applications under steady load, a process with their routes, and an operator in this JVM. One thread drives it. */
public final class Estate implements AutoCloseable {

    static final int PARTITIONS = 4;
    static final Duration PATIENCE = Duration.ofMinutes(3);

    /** One application process. */
    record Instance(String name, String role, Child process, Journal journal) {

        boolean sendsOrders() {
            return role.equals("front") || role.equals(ShopMain.NEIGHBOUR);
        }
    }

    private final Sites sites;
    private final String shop;
    private final int rate;
    private final List<String> settings;
    private final List<Instance> all = new ArrayList<>();
    private final List<Instance> running = new ArrayList<>();
    private @Nullable ConfigurableApplicationContext operator;
    private String classPath;

    /**
     * @param rate of each of the two fronts
     * @param more settings for every process
     */
    public Estate(Sites sites, String shop, int rate, String... more) {
        this(
                sites,
                shop,
                rate,
                System.getProperty("java.class.path"),
                List.of("routes", "front", "billing", "front", "billing"),
                more);
        switchover();
        running.forEach(instance -> instance.process().awaitOutput(ShopMain.READY));
    }

    /**
     * Waits for no process, and starts no operator yet.
     *
     * @param classPath that of the processes, which may be another release's
     */
    Estate(Sites sites, String shop, int rate, String classPath, List<String> roles, String... more) {
        this.classPath = classPath;
        this.sites = sites;
        this.shop = shop;
        this.rate = rate;
        this.settings = new ArrayList<>(sites.settings());
        settings.addAll(List.of(
                "--shop=" + shop,
                "--twin-kafka.switchover.timeout=15s",
                "--kafka.health.timeout=8s",
                "--spring.main.banner-mode=off"));
        settings.addAll(List.of(more));
        Stream.of(".orders", ".invoices")
                .forEach(topic -> sites.cluster("primary").createTopic(shop + topic, PARTITIONS));
        roles.forEach(this::launch);
    }

    /** For the processes that start from now on. */
    void deploy(String release) {
        classPath = release;
    }

    Instance launch(String role, String... more) {
        String name = shop + "-" + role + all.size();
        Path file = sites.logs().resolve(name + ".journal");
        FileSystemUtils.deleteRecursively(file.toFile());
        Journal journal = new Journal(file);
        List<String> jvm = new ArrayList<>(Child.LIGHT);
        jvm.addAll(List.of("-Drole=" + role, "-Djournal=" + file));
        List<String> arguments = arguments(role, name);
        arguments.addAll(List.of(more));
        Instance instance = new Instance(
                name,
                role,
                Child.start(
                        sites.logs().resolve(name + ".log"),
                        jvm,
                        List.of("-cp", classPath, ShopMain.class.getName()),
                        arguments),
                journal);
        all.add(instance);
        running.add(instance);
        return instance;
    }

    /** Billing takes batches, so that one transaction covers many orders. */
    List<String> arguments(String role, String name) {
        List<String> arguments = new ArrayList<>(settings);
        if (role.equals("routes")) {
            Map.of("out", "primary", "back", "secondary")
                    .forEach((id, from) -> Stream.of(
                                    "from=" + from,
                                    "topic-pattern=" + shop + "\\..*",
                                    "sync-groups=" + shop + "\\..*",
                                    "schema.translate=value",
                                    "group=routes." + shop + "." + id)
                            .forEach(setting -> arguments.add("--twin-kafka.routes." + id + "." + setting)));
            return arguments;
        }
        boolean neighbour = role.equals(ShopMain.NEIGHBOUR);
        arguments.addAll(List.of(
                "--twin-kafka.switchover.name=" + shop + (neighbour ? "-" + role : ""),
                "--spring.application.name=" + role,
                "--sender=" + name,
                "--rate=" + (neighbour ? 2 * rate : rate)));
        Stream.of(
                        "producer.value-serializer=" + Framed.class.getName(),
                        "consumer.value-deserializer=" + Framed.class.getName(),
                        "consumer.auto-offset-reset=earliest",
                        "consumer.isolation-level=read_committed")
                .forEach(setting -> arguments.add("--spring.kafka." + setting));
        if (role.equals("billing")) {
            Stream.of(
                            "producer.transaction-id-prefix=" + name + "-",
                            "producer.properties.transaction.timeout.ms=8000",
                            "listener.type=batch")
                    .forEach(setting -> arguments.add("--spring.kafka." + setting));
        }
        if (settings.stream().noneMatch(setting -> setting.endsWith("group.protocol=consumer"))) {
            arguments.addAll(List.of(
                    "--spring.kafka.consumer.properties.session.timeout.ms=8000",
                    "--spring.kafka.consumer.heartbeat-interval=1s"));
        }
        return arguments;
    }

    /** Starts a writer under a name of its own, which stays on the primary and sends as many orders as both fronts. */
    public void addNeighbour() {
        launch(ShopMain.NEIGHBOUR).process().awaitOutput(ShopMain.READY);
    }

    /** The first that runs in that role. */
    Instance any(String role) {
        return running.stream()
                .filter(instance -> instance.role().equals(role))
                .findFirst()
                .orElseThrow();
    }

    void kill(Instance instance) {
        instance.process().close();
        running.remove(instance);
    }

    /** As a rolling deployment does. */
    void stop(Instance instance) {
        instance.process().stop(PATIENCE);
        running.remove(instance);
    }

    /**
     * Kills a cluster with transactions open, but with none in the middle of its commit. A broker may leave either kind
     * hanging, and an operator can only abort them.
     */
    void killCluster(String name) {
        List<Child> billing = running.stream()
                .filter(instance -> instance.role().equals("billing"))
                .map(Instance::process)
                .toList();
        billing.forEach(Child::freeze);
        Time.pause(Duration.ofSeconds(1));
        sites.cluster(name).killAll();
        billing.forEach(Child::thaw);
    }

    public Switchover switchover() {
        if (operator == null) {
            operator = new SpringApplicationBuilder(ShopMain.class, SwitchoverKeys.Observer.class)
                    .run(arguments("command", "operator").toArray(String[]::new));
        }
        return operator.getBean(Switchover.class);
    }

    public String standby() {
        return requireNonNull(switchover().status().standbyCluster());
    }

    /** Returns once every instance is idle in the same epoch, and orders are acknowledged and billed on the active cluster. */
    public void awaitFlowing() {
        long expected = running.stream()
                .filter(instance -> Set.of("front", "billing").contains(instance.role()))
                .count();
        require("the instances agree", () -> {
            Switchover.Status status = switchover().status();
            return status.phase() == Switchover.Phase.IDLE
                    && status.instances().size() == expected
                    && status.instances().stream()
                            .allMatch(instance ->
                                    instance.epoch() == status.epoch() && instance.phase() == Switchover.Phase.IDLE);
        });
        Brokers active = sites.cluster(requireNonNull(switchover().status().activeCluster()));
        Map<String, Long> before = fromJournals(journal -> journal.get(Journal.Slot.ACKNOWLEDGED));
        Map<TopicPartition, Long> ends = active.ends(Brokers.partitions(shop + ".orders", PARTITIONS));
        require(
                "orders flow",
                () -> running.stream()
                        .filter(Instance::sendsOrders)
                        .allMatch(front -> front.journal().get(Journal.Slot.ACKNOWLEDGED)
                                > before.getOrDefault(front.name(), 0L)));
        require("orders are billed", () -> {
            Map<TopicPartition, OffsetAndMetadata> billed = Time.result(
                    active.admin().listConsumerGroupOffsets(shop + ".billing").partitionsToOffsetAndMetadata());
            return ends.entrySet().stream()
                    .allMatch(end -> billed.getOrDefault(end.getKey(), new OffsetAndMetadata(0))
                                    .offset()
                            >= end.getValue());
        });
    }

    /** A planned move that must succeed once a dry run does. */
    public Switchover.Result move() {
        awaitPossible();
        Switchover.Result result = Time.result(switchover().moveTo(standby()));
        if (result.outcome() != Switchover.Outcome.MOVED) {
            throw new IllegalStateException("The move failed: " + result);
        }
        awaitFlowing();
        return result;
    }

    /**
     * Returns whether the applications have moved, once they work again.
     *
     * @param said by the command, or null if it was killed
     */
    boolean awaitOutcome(String to, Switchover.@Nullable Outcome said) {
        awaitFlowing();
        boolean moved = !standby().equals(to);
        if (said != null && said != Switchover.Outcome.INCOMPLETE && moved != (said == Switchover.Outcome.MOVED)) {
            throw new IllegalStateException("The command said " + said + ", and the status is "
                    + switchover().status());
        }
        return moved;
    }

    void awaitPossible() {
        awaitFlowing();
        AtomicReference<Switchover.Result> last = new AtomicReference<>();
        if (!Time.within(
                PATIENCE,
                () -> possible(
                        last.updateAndGet(before -> Time.result(switchover().dryRun(standby())))))) {
            throw new IllegalStateException("A dry run keeps failing: " + last);
        }
    }

    /** Acts on the one obstacle that needs a person. */
    private boolean possible(Switchover.Result dryRun) {
        if (dryRun.reasons().toString().contains("kafka-transactions.sh")) {
            Stream.concat(
                            Brokers.partitions(shop + ".invoices", PARTITIONS).stream(),
                            Stream.of(new TopicPartition("__consumer_offsets", 0)))
                    .forEach(sites.cluster(standby())::abortHangingTransactions);
        }
        return dryRun.outcome() == Switchover.Outcome.POSSIBLE;
    }

    /** By front, those that were killed included. */
    private <T> Map<String, T> fromJournals(Function<Journal, T> reading) {
        return all.stream()
                .filter(Instance::sendsOrders)
                .collect(Collectors.toMap(Instance::name, instance -> reading.apply(instance.journal())));
    }

    public long failedSends() {
        return all.stream()
                .mapToLong(instance -> instance.journal().get(Journal.Slot.FAILED))
                .sum();
    }

    /** The longest call to send since this was last asked. */
    public Duration longestSend() {
        long longest = running.stream()
                .mapToLong(instance -> instance.journal().get(Journal.Slot.LONGEST_SEND))
                .max()
                .orElse(0);
        running.forEach(instance -> instance.journal().set(Journal.Slot.LONGEST_SEND, 0));
        return Duration.ofNanos(longest);
    }

    /** Ends the load, waits until nothing more arrives, and reads both topics on both clusters. */
    public Map<String, Tally> finish() {
        List<Instance> fronts = running.stream().filter(Instance::sendsOrders).toList();
        fronts.forEach(front -> front.journal().set(Journal.Slot.STOP, 1));
        require(
                "the fronts stop",
                () -> fronts.stream().allMatch(front -> front.journal().get(Journal.Slot.STOP) == 2));
        Map<String, Tally> tallies = new TreeMap<>();
        Time.within(PATIENCE, () -> {
            Map<String, Tally> before = Map.copyOf(tallies);
            Time.pause(Duration.ofSeconds(1));
            for (String cluster : List.of("primary", "secondary")) {
                for (String topic : List.of("orders", "invoices")) {
                    tallies.put(
                            topic + " on the " + cluster,
                            Tally.of(
                                    sites.cluster(cluster),
                                    shop + "." + topic,
                                    id -> Sites.isOwnId(cluster, id),
                                    fromJournals(Journal::acknowledged)));
                }
            }
            return tallies.equals(before)
                    && tallies.values().stream().allMatch(tally -> tally.lost() == 0)
                    && tallies.values().stream().map(Tally::records).distinct().count() == 1;
        });
        return tallies;
    }

    void require(String what, BooleanSupplier condition) {
        if (!Time.within(PATIENCE, condition)) {
            throw new IllegalStateException("It never came to be that " + what + ": "
                    + switchover().status() + ". See the logs in " + sites.logs());
        }
    }

    @Override
    public void close() {
        running.forEach(instance -> instance.process().close());
        if (operator != null) {
            operator.close();
        }
    }
}
