package dev.twinkafka.internal.operations.move;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.Clusters;
import dev.twinkafka.internal.operations.WrongRequestException;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.support.Lazy;
import dev.twinkafka.internal.support.Printable;
import dev.twinkafka.internal.support.Threads;
import dev.twinkafka.internal.switchover.Census;
import dev.twinkafka.internal.switchover.Coordinator;
import dev.twinkafka.internal.switchover.SwitchoverSettings;
import dev.twinkafka.internal.switchover.protocol.CoordinatorProtocol;
import dev.twinkafka.switchover.Switchover;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Takes a request to move some names, finds the two clusters that it is about, and carries it out.
 *
 * @param settings with an empty name where none is configured
 * @param by who asks, for the list of moves
 */
public record MoveRequests(SwitchoverSettings settings, Clusters clusters, Supplier<List<Route>> routes, String by) {

    public MoveRequests givenBy(String who) {
        return new MoveRequests(settings, clusters, routes, who);
    }

    /**
     * @param names empty for the configured one
     * @throws IllegalArgumentException if the cluster is not known. For an unknown name the result fails with a {@link WrongRequestException}
     */
    public CompletableFuture<Switchover.Result> submit(List<String> names, String to, boolean dryRun, boolean force) {
        Cluster target = clusters.find(to)
                .or(() -> clusters.all().stream()
                        .filter(cluster -> cluster.alias().equals(to))
                        .findFirst())
                .orElseThrow(() -> unknown(to));
        SwitchoverSettings pair = pairWith(target);
        boolean toStandby = pair.standby().equals(target);
        return CompletableFuture.supplyAsync(
                () -> {
                    if (pair.isGone(toStandby)) {
                        return new Switchover.Result(
                                Switchover.Outcome.REFUSED,
                                pair.label(toStandby),
                                0,
                                List.of(),
                                target.whyGone().stream().toList(),
                                List.of(),
                                null);
                    }
                    Supplier<Census> census =
                            new Lazy<>(() -> Census.take((force ? Stream.of(toStandby) : Stream.of(false, true))
                                    .filter(side -> !pair.isGone(side))
                                    .map(pair::cluster)
                                    .toList()));
                    try (Coordinator coordinator = new Coordinator(
                            pair,
                            known(names, census),
                            new CoordinatorProtocol.Request(toStandby, dryRun, force),
                            by,
                            context -> new MoveWork(
                                    context, new MoveWork.Surroundings(routes.get(), census, RouteGroups::find)))) {
                        return coordinator.run();
                    }
                },
                task -> Threads.daemons("twin-kafka-coordinator-")
                        .newThread(task)
                        .start());
    }

    /**
     * Waits for the outcome.
     *
     * @throws WrongRequestException for an unknown name or cluster
     * @throws org.apache.kafka.common.KafkaException if it cannot be told which names there are
     */
    public Switchover.Result run(List<String> names, String to, boolean dryRun, boolean force) {
        try {
            return submit(names, to, dryRun, force).join();
        } catch (IllegalArgumentException e) {
            throw new WrongRequestException(String.valueOf(e.getMessage()));
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }

    /** The configured two, unless the move is to a further cluster or one of them is retired. A route then shows the other. */
    private SwitchoverSettings pairWith(Cluster target) {
        boolean configured = target.equals(settings.primary()) || target.equals(settings.standby());
        List<Cluster> sources = routes.get().stream()
                .filter(route -> route.to().equals(target.clusterName()))
                .map(route -> clusters.get(route.from()))
                .distinct()
                .toList();
        if (configured && ((!settings.isGone(false) && !settings.isGone(true)) || sources.size() != 1)) {
            return settings;
        }
        if (sources.size() != 1) {
            throw unknown(target.clusterName().label());
        }
        Cluster source = sources.get(0);
        boolean sourceFirst = clusters.all().indexOf(source) < clusters.all().indexOf(target);
        return new SwitchoverSettings(
                settings.name(), sourceFirst ? source : target, sourceFirst ? target : source, settings.timeout());
    }

    private IllegalArgumentException unknown(String cluster) {
        return new IllegalArgumentException("There is no cluster " + Printable.quoted(cluster)
                + " to move to. Name primary or " + settings.standby().clusterName()
                + (clusters.all().size() > 2
                        ? ", or set twin-kafka.switchover.standby to one of "
                                + clusters.all().stream()
                                        .skip(1)
                                        .map(Cluster::clusterName)
                                        .toList()
                        : "")
                + ".");
    }

    /** The configured name needs no record, since a force may be what gives it its first. */
    private List<String> known(List<String> names, Supplier<Census> census) {
        List<String> wanted = names.isEmpty() && !settings.name().isEmpty()
                ? List.of(settings.name())
                : names.stream().distinct().sorted().toList();
        if (!settings.name().isEmpty() && wanted.equals(List.of(settings.name()))) {
            return wanted;
        }
        List<String> all = census.get().names().stream().map(Census.Name::name).toList();
        List<String> unknown = wanted.stream()
                .filter(name -> !all.contains(name) && (name.isEmpty() || !name.equals(settings.name())))
                .map(Printable::quoted)
                .toList();
        if (wanted.isEmpty() || !unknown.isEmpty()) {
            throw new WrongRequestException((wanted.isEmpty()
                            ? "Say what to move with --name, or set twin-kafka.switchover.name. "
                            : "No application has the switchover name " + String.join(" or ", unknown) + ". ")
                    + (all.isEmpty()
                            ? "None has run with a name yet."
                            : "The names are " + Printable.list(all, ", ", 200) + "."));
        }
        return wanted;
    }
}
