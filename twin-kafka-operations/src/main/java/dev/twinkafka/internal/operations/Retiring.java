package dev.twinkafka.internal.operations;

import static java.util.Objects.requireNonNull;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.ClusterIdentity;
import dev.twinkafka.internal.cluster.Clusters;
import dev.twinkafka.internal.cluster.Retirement;
import dev.twinkafka.internal.cluster.client.Reachability;
import dev.twinkafka.internal.control.ControlTopic;
import dev.twinkafka.internal.control.Retirements;
import dev.twinkafka.internal.problem.Problem;
import dev.twinkafka.internal.problem.Subject;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.schema.Schemas;
import dev.twinkafka.internal.support.Printable;
import dev.twinkafka.internal.support.Waits;
import dev.twinkafka.internal.sync.group.GroupSurvey;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** The {@code retire} command: it sees that nothing uses a cluster any more, and then tells the others that it is retired. */
public final class Retiring {

    private static final Duration BETWEEN_LOOKS = Duration.ofSeconds(2);

    /** For a route that runs, which is always a moment behind on the copies that a route back brings. */
    private static final Duration CATCHING_UP = Duration.ofSeconds(15);

    public enum Outcome {
        RETIRED,
        ALREADY_RETIRED,
        UNDONE,
        NOT_RETIRED,
        /** What a dry run finds if nothing is in the way. */
        POSSIBLE,
        REFUSED,
        INCOMPLETE
    }

    /**
     * @param cluster its alias
     * @param inUseBy what still uses it
     * @param reasons what else forbids it
     * @param errors why the answer is not complete
     */
    public record Result(
            String cluster,
            Outcome outcome,
            List<Remnant> inUseBy,
            List<String> reasons,
            List<String> warnings,
            List<String> errors) {}

    private final List<Route> routes;
    private final Clusters clusters;
    private final Cluster cluster;
    private final List<Cluster> others;
    private final String by;
    private final boolean dryRun;
    private final List<Problem> gaps = new ArrayList<>();
    private final List<String> warnings = new ArrayList<>();

    /**
     * @param name the cluster's name or alias
     * @throws WrongRequestException if there is no such cluster
     */
    public Retiring(List<Route> routes, Clusters clusters, String name, String by, boolean dryRun) {
        List<Cluster> inService = ClusterState.inService(routes, clusters);
        List<? extends Cluster> known = clusters.all().stream()
                .filter(each -> inService.contains(each) || each.retirement().isPresent())
                .toList();
        this.cluster = Stream.concat(
                        known.stream().filter(each -> each.clusterName().label().equalsIgnoreCase(name)),
                        known.stream().filter(each -> each.alias().equalsIgnoreCase(name)))
                .findFirst()
                .orElseThrow(() -> new WrongRequestException("There is no cluster " + Printable.quoted(name) + ". "
                        + (known.isEmpty()
                                ? "No setting names one."
                                : "The clusters are "
                                        + known.stream()
                                                .map(each -> each.clusterName()
                                                        + (each.settings().hasOwnAlias()
                                                                ? " (" + each.alias() + ")"
                                                                : ""))
                                                .collect(Collectors.joining(", "))
                                        + ".")));
        this.routes = routes;
        this.clusters = clusters;
        this.others = inService.stream()
                .filter(each -> !each.clusterName().equals(cluster.clusterName()))
                .toList();
        this.by = by;
        this.dryRun = dryRun;
    }

    /** A line for each retired cluster that these know of, as their control topics were last read. It asks nothing. */
    public static List<String> standing(Clusters clusters) {
        Map<String, String> lines = new TreeMap<>();
        clusters.all()
                .forEach(each ->
                        each.retirement().ifPresent(found -> lines.put(found.key(), found.reason(each.clusterName()))));
        clusters.all().stream()
                .filter(each -> !each.isGone())
                .flatMap(each -> Retirements.in(ControlTopic.of(each)).stream())
                .collect(Collectors.toMap(Retirement::key, found -> found, Retirement::merge))
                .values()
                .stream()
                .filter(found -> !found.undone())
                .forEach(found -> lines.putIfAbsent(
                        found.key(),
                        "The cluster at " + Printable.of(String.join(",", found.addresses()), 200)
                                + " is retired, and no setting names it any more."));
        return List.copyOf(lines.values());
    }

    /**
     * @param quiet for how long no client may have written or committed, which it spends watching
     * @param left topics that are given up
     * @param progress is told now and then how much of that time is left
     */
    public Result retire(Schemas schemas, Duration quiet, Set<String> left, Consumer<Duration> progress) {
        return unlessSettled(() -> {
            UsageWatch watch = new UsageWatch(routes, ClusterState.inService(routes, clusters), cluster::equals);
            if (!ClusterState.reachable(watch.states(), cluster.clusterName())) {
                gaps.addAll(ClusterState.problems(watch.states()));
                warnings.add("If the " + cluster.alias() + " cluster is dead for good, retire it with --force.");
                return result(Outcome.INCOMPLETE, List.of());
            }
            if (others.stream().anyMatch(other -> ClusterIdentity.ask(other).matches(ClusterIdentity.ask(cluster)))) {
                return refused(
                        "Two of the configured clusters are this same one, so it would be retired under both names. Check their addresses.");
            }

            Snapshot first = survey(watch, schemas, quiet);
            first.usage()
                    .site(cluster.clusterName())
                    .filter(site -> first.usage().gaps().isEmpty())
                    .ifPresent(site -> requireTopics(left, site));
            Remnants remnants = judge(first, left);
            first.routes().forEach(facts -> remnants.route(facts.route(), stillBehind(facts.fleet())));
            if (!remnants.all().isEmpty() || !gaps.isEmpty()) {
                return conclude(remnants, List::of);
            }

            CommitWatch commits = new CommitWatch(
                    first.usage().site(cluster.clusterName()).orElseThrow().groups());
            Remnants signs = remnants();
            long until = System.nanoTime() + quiet.toNanos();
            BooleanSupplier showsSigns = () -> {
                List<GroupSurvey.Group> groups = watch.groups(cluster, new ArrayList<>());
                return !signs.members(groups, List.of())
                        .writes(watch.writes(cluster, Duration.ZERO))
                        .commits(commits.committed(groups, this::isSyncedHere))
                        .all()
                        .isEmpty();
            };
            Waits.until(quiet, BETWEEN_LOOKS, () -> {
                progress.accept(Duration.ofNanos(Math.max(0, until - System.nanoTime())));
                return showsSigns.getAsBoolean();
            });
            if (!signs.all().isEmpty()) {
                return conclude(signs, List::of);
            }

            Snapshot last = survey(watch, schemas, Duration.ZERO);
            Remnants atLast = judge(last, left);
            last.routes().forEach(facts -> atLast.route(facts.route(), stillBehind(facts.fleet())));
            last.usage().site(cluster.clusterName()).ifPresent(site -> {
                atLast.commits(commits.committed(site.groups(), this::isSyncedHere));
                site.writes()
                        .unknown()
                        .forEach((topic, why) -> gaps.add(Problem.unknown(
                                new Subject.OfTopic(topic),
                                "It is not known whether clients write " + topic + ": " + why + ".")));
            });
            // The survey may have taken a while.
            return conclude(
                    atLast.all().isEmpty() && showsSigns.getAsBoolean() ? signs : atLast,
                    () -> cluster.readingAdmin().leaders(cluster.readingAdmin().topicNames()).values().stream()
                            .map(node -> node.host() + ":" + node.port())
                            .toList());
        });
    }

    /** For a cluster that does not answer, of which only the names can be checked. */
    public Result force() {
        return unlessSettled(() -> {
            Reachability answer = cluster.probe();
            if (answer.answered() || answer.refused()) {
                return refused("The " + cluster.alias() + " cluster "
                        + (answer.answered() ? "answers" : "is alive and refuses this login")
                        + ", and --force is only for one that is dead. Retire it without --force.");
            }
            UsageWatch watch = new UsageWatch(routes, ClusterState.inService(routes, clusters), each -> false);
            Usage usage = watch.look(Duration.ZERO);
            usage.gaps().stream()
                    .filter(gap -> !cluster.clusterName().equals(gap.outage()))
                    .forEach(gaps::add);
            warnings.add("It cannot be known whether the " + cluster.alias()
                    + " cluster holds records, positions or dead letters that were never copied, or whether"
                    + " clients without the starter still have its address. Keep its disks, if you can.");
            return conclude(
                    remnants()
                            .names(
                                    usage.names(),
                                    name -> name.activeCluster() == null
                                            || cluster.alias().equals(name.activeCluster()),
                                    true),
                    List::of);
        });
    }

    public Result undo() {
        if (!othersAnswer()) {
            return result(Outcome.INCOMPLETE, List.of());
        }
        Optional<Retirement> latest = latest();
        if (latest.filter(found -> !found.undone()).isEmpty()) {
            latest.ifPresent(this::spread);
            return result(Outcome.NOT_RETIRED, List.of());
        }
        if (!dryRun) {
            Retirements.undo(latest.orElseThrow(), by, others);
        }
        return result(dryRun ? Outcome.POSSIBLE : Outcome.UNDONE, List.of());
    }

    private Result unlessSettled(Supplier<Result> attempt) {
        if (others.isEmpty()) {
            return refused("The " + cluster.alias()
                    + " cluster is the only one left, and a retirement is recorded on those that remain.");
        }
        if (!othersAnswer()) {
            return result(Outcome.INCOMPLETE, List.of());
        }
        Optional<Retirement> standing = latest().filter(found -> !found.undone());
        standing.ifPresent(this::spread);
        return standing.isPresent() ? result(Outcome.ALREADY_RETIRED, List.of()) : attempt.get();
    }

    private boolean othersAnswer() {
        gaps.addAll(ClusterState.problems(others.stream().map(ClusterState::of).toList()));
        return gaps.isEmpty();
    }

    /** What the other clusters hold about this one. */
    private Optional<Retirement> latest() {
        others.forEach(other -> ControlTopic.of(other).refreshOrFail());
        return cluster.retirement()
                .or(() -> others.stream()
                        .flatMap(other -> Retirements.in(ControlTopic.of(other)).stream())
                        .filter(each -> each.isAbout(
                                ClusterIdentity.of(cluster).orElse(null),
                                List.of(cluster.bootstrapServers().split(","))))
                        .max(Comparator.comparing(Retirement::time)));
    }

    /** Completes a run that was killed between two clusters. */
    private void spread(Retirement retirement) {
        others.stream()
                .map(ControlTopic::of)
                .filter(topic -> !dryRun
                        && Retirements.in(topic).stream()
                                .noneMatch(held -> held.key().equals(retirement.key())
                                        && !held.time().isBefore(retirement.time())))
                .forEach(topic -> topic.write(List.of(Retirements.toRecord(retirement))));
    }

    /** The routes come last, so that what they have to copy includes all that was written before the watch began. */
    private Snapshot survey(UsageWatch watch, Schemas schemas, Duration window) {
        Usage usage = watch.look(window);
        List<Route> outgoing = routes.stream()
                .filter(route -> route.from().equals(cluster.clusterName()))
                .toList();
        return new Estate(outgoing, clusters).survey(schemas, Optional::empty).with(usage);
    }

    private void requireTopics(Set<String> left, Usage.Site site) {
        left.stream()
                .filter(topic -> !site.topics().contains(topic))
                .findFirst()
                .ifPresent(topic -> {
                    throw new WrongRequestException(
                            "--leave: the " + cluster.alias() + " cluster has no topic " + Printable.quoted(topic)
                                    + ". Its topics are " + Printable.list(site.topics(), ", ", 20) + ".");
                });
    }

    /** All but the routes' lags. A topic that a route names and that does not exist holds nothing. */
    private Remnants judge(Snapshot snapshot, Set<String> left) {
        gaps.addAll(snapshot.usage().gaps());
        snapshot.problems().stream()
                .filter(problem -> Readiness.isGap(problem) && problem.kind() != Problem.Kind.ABSENT)
                .forEach(gaps::add);
        Remnants remnants = remnants();
        snapshot.usage().site(cluster.clusterName()).ifPresent(site -> remnants.in(snapshot, site, left));
        snapshot.routes()
                .forEach(facts -> remnants.route(facts.route(), facts.problems().filter(Problem::needsPerson)));
        remnants.notFromTheBeginning(snapshot.routes().stream()
                .flatMap(facts -> Stream.ofNullable(facts.fleet()))
                .flatMap(fleet -> begunLate(fleet.backlog()))
                .filter(topic -> !left.contains(topic)));
        routes.stream()
                .filter(this::feedsAnother)
                .forEach(
                        route -> remnants.route(
                                route,
                                Stream.of(
                                        Problem.blocked(
                                                "It brings the " + route.from()
                                                        + " cluster's records here, and they would no longer be passed on. Give it a target that remains."))));
        return remnants;
    }

    /** A takeover begins where MirrorMaker's copies end. */
    private Stream<String> begunLate(Backlog backlog) {
        Map<TopicPartition, Long> beginnings =
                cluster.readingAdmin().beginnings(backlog.partitions().keySet()).all();
        return backlog.route().source().start().afterMirrorMaker()
                ? Stream.empty()
                : beginnings.keySet().stream()
                        .filter(partition -> backlog.begunAt(partition) > requireNonNull(beginnings.get(partition)))
                        .map(TopicPartition::topic);
    }

    /** Whether it is the first link of a chain through the cluster, and no route back. */
    private boolean feedsAnother(Route route) {
        return route.to().equals(cluster.clusterName())
                && routes.stream()
                        .noneMatch(
                                out -> out.from().equals(route.to()) && out.to().equals(route.from()))
                && routes.stream().anyMatch(out -> out.from().equals(route.to()));
    }

    private Stream<Problem> stillBehind(@Nullable FleetRoute fleet) {
        if (fleet == null || fleet.backlog().total() == 0) {
            return Stream.empty();
        }
        boolean runs = !fleet.members().all().isEmpty()
                && !fleet.paused()
                && fleet.backlog().blocking().isEmpty();
        Supplier<Optional<Problem>> behind =
                () -> fleet.backlog().again(cluster.readingAdmin()).behind();
        Waits.until(
                runs ? CATCHING_UP : Duration.ZERO,
                Duration.ofMillis(200),
                () -> behind.get().isEmpty());
        return behind.get().stream();
    }

    private boolean isSyncedHere(String group) {
        return routes.stream()
                .filter(route -> route.to().equals(cluster.clusterName()) && route.syncs(group))
                .anyMatch(route -> !clusters.get(route.from())
                        .readingAdmin()
                        .groups()
                        .members(List.of(group))
                        .get(group)
                        .isEmpty());
    }

    private Remnants remnants() {
        return new Remnants(
                cluster.alias(),
                routes.stream()
                        .filter(route -> route.from().equals(cluster.clusterName()))
                        .map(route -> clusters.get(route.to()))
                        .findFirst()
                        .orElse(others.get(0))
                        .alias());
    }

    /** @param brokers its brokers' own addresses, by which other settings may know it */
    private Result conclude(Remnants remnants, Supplier<List<String>> brokers) {
        if (!gaps.isEmpty() || !remnants.all().isEmpty()) {
            return result(gaps.isEmpty() ? Outcome.REFUSED : Outcome.INCOMPLETE, remnants.all());
        }
        if (!dryRun) {
            Retirements.retire(cluster, brokers.get(), by, others);
        }
        return result(dryRun ? Outcome.POSSIBLE : Outcome.RETIRED, List.of());
    }

    private Result refused(String reason) {
        return new Result(cluster.alias(), Outcome.REFUSED, List.of(), List.of(reason), List.of(), List.of());
    }

    private Result result(Outcome outcome, List<Remnant> remnants) {
        return new Result(cluster.alias(), outcome, remnants, List.of(), warnings, Problem.messages(gaps));
    }
}
