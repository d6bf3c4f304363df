package dev.twinkafka.benchmark;

import dev.twinkafka.faults.lab.Child;
import dev.twinkafka.faults.lab.Time;
import dev.twinkafka.internal.autoconfigure.cluster.ClusterWiring;
import dev.twinkafka.internal.autoconfigure.switchover.SwitchoverKeys;
import dev.twinkafka.internal.cluster.Clusters;
import dev.twinkafka.internal.operations.GroupReadiness;
import dev.twinkafka.internal.operations.MoveStatus;
import dev.twinkafka.internal.operations.move.MoveRequests;
import dev.twinkafka.internal.operations.move.Rehearsal;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.runtime.BridgeEngine;
import dev.twinkafka.internal.schema.Schemas;
import dev.twinkafka.switchover.Switchover;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.DoubleSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.util.Assert;

/** A dry run and {@code status} in a large estate, against a small one. The commands run in a JVM with a small heap. */
final class StatusGrowth {

    private static final String HEAP = "-Xmx256m";
    private static final int SENDS_PER_SECOND = 2;

    private StatusGrowth() {}

    /** One estate at a time, on clusters of its own: {@code status} looks at all topics, and an idle estate takes CPU. */
    static String run(Path logs, int rounds, double scale) throws IOException {
        int groups = Math.max(1, (int) (10 * scale));
        List<String> small = measure(logs, groups, rounds);
        List<String> large = measure(logs, 10 * groups, rounds);
        String sizes = String.format(
                Locale.ROOT,
                " at %,d partitions, to %,d",
                sizeOf(10 * groups).allPartitions(),
                sizeOf(groups).allPartitions());
        String target = "At most 10, within `" + HEAP + "`";
        return turns(small, large, 0, rounds).row(1, "A dry run" + sizes, target)
                + turns(small, large, rounds, rounds).row(1, "`status`" + sizes, target);
    }

    private static Turns turns(List<String> small, List<String> large, int first, int rounds) {
        return new Turns(IntStream.range(first, first + rounds)
                .mapToObj(
                        line -> new double[] {Double.parseDouble(small.get(line)), Double.parseDouble(large.get(line))})
                .toArray(double[][]::new));
    }

    /** The seconds of each dry run, and then those of each {@code status}. */
    private static List<String> measure(Path logs, int groups, int rounds) throws IOException {
        Path seconds = logs.resolve("status-" + groups + ".txt");
        Path log = logs.resolve("status-" + groups + ".log");
        Files.deleteIfExists(seconds);
        try (TwoClusters clusters = new TwoClusters("status-" + groups, logs);
                Shop shop = new Shop(clusters, sizeOf(groups))) {
            shop.awaitMovable();
            List<String> arguments = new ArrayList<>(List.of(seconds.toString(), "" + rounds, "" + groups));
            arguments.addAll(clusters.addresses());
            try (Child commands =
                    Child.start(log, List.of(HEAP, "-XX:+ExitOnOutOfMemoryError"), StatusGrowth.class, arguments)) {
                shop.sendUntil(commands.handle().onExit(), SENDS_PER_SECOND);
            }
            shop.awaitReceived();
        }
        Assert.state(Files.exists(seconds), () -> "The commands failed. See " + log);
        return Files.readAllLines(seconds);
    }

    private static Shop.Size sizeOf(int groups) {
        return new Shop.Size("estate", groups, 1, 100);
    }

    public static void main(String[] arguments) throws IOException {
        int rounds = Integer.parseInt(arguments[1]);
        try (Commands commands = new Commands(
                sizeOf(Integer.parseInt(arguments[2])), List.of(arguments).subList(3, 5))) {
            List<String> seconds = new ArrayList<>();
            for (DoubleSupplier command : List.<DoubleSupplier>of(commands::dryRun, commands::status)) {
                Stream.of(Turns.take(1, rounds, List.of(command)).seconds())
                        .forEach(round -> seconds.add("" + round[0]));
            }
            Files.write(Path.of(arguments[0]), seconds);
        }
    }

    /** Does what the runner does once it has started. */
    private static final class Commands implements AutoCloseable {

        private final Shop.Size size;
        private final ConfigurableApplicationContext context;
        private final Clusters clusters;
        private final List<Route> routes;

        Commands(Shop.Size size, List<String> addresses) {
            this.size = size;
            this.context = TwoClusters.application(
                    Stream.of(addresses, Shop.routesOf(size.name()), List.of("--twin-kafka.auto-startup=false"))
                            .flatMap(List::stream)
                            .toList());
            this.clusters = context.getBean(Clusters.class);
            this.routes = context.getBean(BridgeEngine.class).routes();
        }

        double dryRun() {
            long began = System.nanoTime();
            Switchover.Result result = new MoveRequests(
                            SwitchoverKeys.read(context.getEnvironment(), context.getBean(ClusterWiring.class)),
                            clusters,
                            () -> routes,
                            "benchmark")
                    .run(List.of(size.name()), "secondary", true, false);
            Assert.state(result.outcome() == Switchover.Outcome.POSSIBLE, result::toString);
            return Time.secondsSince(began);
        }

        double status() {
            long began = System.nanoTime();
            MoveStatus status = MoveStatus.withWhereabouts(
                    routes,
                    clusters,
                    context.getBean(Schemas.class),
                    census -> Rehearsal.of(clusters, routes, false, census));
            double seconds = Time.secondsSince(began);
            Assert.state(
                    status.errors().isEmpty()
                            && status.problems().isEmpty()
                            && status.whereabouts().unknown().isEmpty()
                            && status.whereabouts().topics().stream()
                                            .filter(topic -> topic.unknownOn().isEmpty())
                                            .count()
                                    == (long) size.groups() * size.topics()
                            && status.groups().stream()
                                            .filter(group -> group.state() == GroupReadiness.State.READY)
                                            .count()
                                    == size.groups(),
                    status::toString);
            return seconds;
        }

        @Override
        public void close() {
            context.close();
        }
    }
}
