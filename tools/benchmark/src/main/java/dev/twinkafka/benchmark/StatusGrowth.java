package dev.twinkafka.benchmark;

import static dev.twinkafka.benchmark.GrowthBenchmark.require;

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
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.springframework.context.ConfigurableApplicationContext;

/** A dry run and {@code status} in a large estate, against a small one. The commands run in a JVM with a small heap. */
final class StatusGrowth {

    private static final String HEAP = "-Xmx256m";
    private static final int SENDS_PER_SECOND = 2;

    private StatusGrowth() {}

    /** The large estate has clusters of its own, since {@code status} looks at all topics and groups. */
    static String run(TwoClusters ofSmall, Path logs, int rounds, double scale) throws IOException {
        int groups = Math.max(1, (int) (10 * scale));
        Path rows = logs.resolve("status-rows.md");
        Files.deleteIfExists(rows);
        try (TwoClusters ofLarge = new TwoClusters("large", logs);
                Shop small = new Shop(ofSmall, sizeOf(groups));
                Shop large = new Shop(ofLarge, sizeOf(10 * groups))) {
            List.of(small, large).forEach(Shop::awaitMovable);
            List<String> arguments = Stream.of(
                            List.of(rows.toString(), "" + rounds, "" + groups),
                            ofSmall.addresses(),
                            ofLarge.addresses())
                    .flatMap(List::stream)
                    .toList();
            Path log = logs.resolve("status.log");
            try (Child commands =
                    Child.start(log, List.of(HEAP, "-XX:+ExitOnOutOfMemoryError"), StatusGrowth.class, arguments)) {
                CompletableFuture<?> end = commands.handle().onExit();
                Stream.of(small, large)
                        .map(shop -> Time.background("sender", () -> shop.sendUntil(end, SENDS_PER_SECOND)))
                        .toList()
                        .forEach(Time::result);
            }
            List.of(small, large).forEach(Shop::awaitReceived);
            require(Files.exists(rows), () -> "The commands failed. See " + log);
            return Files.readString(rows);
        }
    }

    private static Shop.Size sizeOf(int groups) {
        return new Shop.Size("estate", groups, 1, 100);
    }

    public static void main(String[] arguments) throws IOException {
        int rounds = Integer.parseInt(arguments[1]);
        int groups = Integer.parseInt(arguments[2]);
        try (Commands small = new Commands(sizeOf(groups), List.of(arguments).subList(3, 5));
                Commands large =
                        new Commands(sizeOf(10 * groups), List.of(arguments).subList(5, 7))) {
            String sizes = String.format(
                    Locale.ROOT, " at %,d partitions, to %,d", large.size.allPartitions(), small.size.allPartitions());
            String target = "At most 10, within `" + HEAP + "`";
            Files.writeString(
                    Path.of(arguments[0]),
                    Turns.take(1, rounds, List.of(small::dryRun, large::dryRun)).row(1, "A dry run" + sizes, target)
                            + Turns.take(0, rounds, List.of(small::status, large::status))
                                    .row(1, "`status`" + sizes, target));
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
            require(result.outcome() == Switchover.Outcome.POSSIBLE, result::toString);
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
            require(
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
