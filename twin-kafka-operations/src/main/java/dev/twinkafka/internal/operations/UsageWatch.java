package dev.twinkafka.internal.operations;

import static java.util.Objects.requireNonNull;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.ClusterIdentity;
import dev.twinkafka.internal.cluster.Clusters;
import dev.twinkafka.internal.cluster.admin.AdminCalls;
import dev.twinkafka.internal.cluster.admin.LogPosition;
import dev.twinkafka.internal.cluster.settings.ClusterName;
import dev.twinkafka.internal.control.ControlTopic;
import dev.twinkafka.internal.problem.Problem;
import dev.twinkafka.internal.problem.Subject;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.route.TopicNames;
import dev.twinkafka.internal.support.KafkaErrors;
import dev.twinkafka.internal.switchover.Census;
import dev.twinkafka.internal.switchover.protocol.Member;
import dev.twinkafka.internal.sync.group.DetachedMarks;
import dev.twinkafka.internal.sync.group.GroupSurvey;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;

/** Gathers the {@link Usage} of some clusters, whose writers it watches from the moment it is made. It changes nothing. */
final class UsageWatch {

    private final List<Route> routes;
    private final List<ClusterState> states;
    private final List<Cluster> clusters;
    private final Map<ClusterName, WriterWatch> writers = new HashMap<>();
    private final List<Problem> unwatched = new ArrayList<>();

    /** @param inService in the order of the configuration
     * @param watched those of them whose topics and groups matter
     */
    UsageWatch(List<Route> routes, List<Cluster> inService, Predicate<Cluster> watched) {
        this.routes = routes;
        this.states = inService.stream().map(ClusterState::of).toList();
        // After a retirement two settings may lead to the cluster that remains.
        Set<ClusterIdentity> seen = new HashSet<>();
        this.clusters = inService.stream()
                .filter(cluster ->
                        ClusterState.reachable(states, cluster.clusterName()) && seen.add(ClusterIdentity.ask(cluster)))
                .toList();
        unwatched.addAll(ClusterState.problems(states));
        clusters.stream()
                .filter(watched)
                .forEach(cluster -> attempt(
                        cluster,
                        "The topics",
                        unwatched,
                        () -> writers.put(
                                cluster.clusterName(),
                                new WriterWatch(
                                        cluster,
                                        topic -> !isOwn(cluster, topic),
                                        into(cluster).anyMatch(Route::writesRuns)))));
    }

    List<ClusterState> states() {
        return states;
    }

    /** @param window how long before the watch began a write still counts */
    Usage look(Duration window) {
        return look(window, new Census.Once());
    }

    Usage look(Duration window, Census.Once census) {
        List<Problem> gaps = new ArrayList<>(unwatched);
        List<Usage.Name> names = names(census, gaps);
        List<Usage.Site> sites = new ArrayList<>();
        clusters.stream()
                .filter(cluster -> writers.containsKey(cluster.clusterName()))
                .forEach(cluster ->
                        attempt(cluster, "The groups and topics", gaps, () -> sites.add(site(cluster, window, gaps))));

        Usage usage = new Usage(names, sites, new TreeSet<>(), gaps);
        for (Cluster cluster : clusters) {
            List<String> split =
                    into(cluster).flatMap(usage::writtenOnBoth).distinct().toList();
            attempt(
                    cluster,
                    "The topics' settings",
                    gaps,
                    () -> cluster.readingAdmin().settings(split).all().forEach((topic, settings) -> {
                        if (settings.compacted()) {
                            usage.compacted().add(topic);
                        }
                    }));
        }
        return usage;
    }

    private List<Usage.Name> names(Census.Once census, List<Problem> gaps) {
        // A name that has never moved is on the first cluster, even while that is silent.
        boolean firstAnswers = states.stream().limit(1).allMatch(ClusterState::reachable);
        try {
            return clusters.isEmpty()
                    ? List.of()
                    : census.take(clusters).names().stream()
                            .map(name -> new Usage.Name(
                                    name.name(),
                                    Optional.ofNullable(name.active())
                                            .filter(active -> firstAnswers || name.epoch() > 0)
                                            .map(Cluster::alias)
                                            .orElse(null),
                                    name.epoch(),
                                    name.moving(),
                                    name.instances().stream()
                                            .map(Member::describe)
                                            .toList(),
                                    new TreeSet<>(name.uses().groups().keySet()),
                                    name.instances().stream()
                                            .filter(Member::outdated)
                                            .map(Member::id)
                                            .toList()))
                            .toList();
        } catch (KafkaException e) {
            gaps.add(Problem.unknown(
                    Subject.REPORTER, "The switchover names are not known: " + new Clusters(clusters).describe(e)));
            return List.of();
        }
    }

    private Usage.Site site(Cluster cluster, Duration window, List<Problem> gaps) {
        AdminCalls admin = cluster.readingAdmin();
        // Kafka hides topics without a word. But of a name that nobody has, it says whether the login may describe it.
        if (!admin.describe(List.of("any-" + Uuid.randomUuid())).denied().isEmpty()) {
            gaps.add(
                    Problem.unknown(
                            Subject.of(cluster),
                            "The list of topics may be incomplete: the " + cluster.alias()
                                    + " cluster hides those that this login may not describe. Grant it Describe and Read on all topics."));
        }
        AdminCalls.Described topics = admin.describe(admin.topicNames().stream()
                .filter(topic -> !isOwn(cluster, topic))
                .toList());
        List<TopicPartition> partitions = topics.all().values().stream()
                .flatMap(topic -> topic.partitions(List.of()).stream())
                .filter(partition -> !topics.leaderless().contains(partition))
                .toList();
        Map<TopicPartition, Long> beginnings = admin.beginnings(partitions).found();
        Map<TopicPartition, LogPosition> ends = admin.ends(partitions).found();
        // One that does not tell may hold some.
        Set<TopicPartition> holding = new HashSet<>(topics.leaderless());
        partitions.stream()
                .filter(partition -> !ends.containsKey(partition)
                        || ends.get(partition).offset() > beginnings.getOrDefault(partition, 0L))
                .forEach(holding::add);
        return new Usage.Site(
                cluster.clusterName(),
                cluster.alias(),
                groups(cluster, gaps),
                topics.found().keySet(),
                holding,
                writes(cluster, window));
    }

    /** Without the routes' own, and with the mark on each position that group sync wrote. */
    List<GroupSurvey.Group> groups(Cluster cluster, List<Problem> gaps) {
        GroupSurvey survey = TargetSurvey.survey(
                cluster,
                group -> from(cluster)
                        .map(route -> route.source().group())
                        .noneMatch(own -> group.equals(own)
                                || group.equals(own + ".replay")
                                || group.startsWith(own + ".replay.")));
        survey.failures().forEach(failure -> gaps.add(Problem.unknown(Subject.of(cluster), failure)));
        List<GroupSurvey.Group> groups =
                survey.groups().stream().filter(group -> !group.isRoute()).toList();
        DetachedMarks.attach(
                groups.stream()
                        .filter(group -> !group.shares())
                        .collect(Collectors.toMap(GroupSurvey.Group::id, GroupSurvey.Group::offsets)),
                ControlTopic.of(cluster),
                List.of());
        return groups;
    }

    /** @param window zero for only what has come since the watch began */
    WriterWatch.Writes writes(Cluster cluster, Duration window) {
        WriterWatch watch = requireNonNull(writers.get(cluster.clusterName()));
        WriterWatch.Writes writes = window.isZero() ? watch.sinceBeginning() : watch.since(window);
        into(cluster)
                .filter(route -> !route.writesProvenance())
                .forEach(route -> List.copyOf(writes.written()).stream()
                        .filter(topic -> mayWrite(route, topic))
                        .forEach(topic -> {
                            writes.written().remove(topic);
                            writes.unknown()
                                    .put(
                                            topic,
                                            "Route " + route.id()
                                                    + " does not mark its copies, so while it copies they cannot be told from a client's records");
                        }));
        return writes;
    }

    private boolean mayWrite(Route route, String topic) {
        Optional<Cluster> source = new Clusters(clusters).find(route.from().label());
        return route.fixedDestination() == null
                || source.isEmpty()
                || source.get().readingAdmin().topicNames().stream()
                        .filter(route.source().topics()::includes)
                        .anyMatch(each -> topic.equals(
                                route.fixedTarget(each, source.get().alias())));
    }

    private boolean isOwn(Cluster cluster, String topic) {
        return cluster.settings().ownTopics().contains(topic)
                || topic.startsWith(TopicNames.CHECKPOINT_PREFIX)
                || from(cluster).anyMatch(route -> topic.equals(route.failures().deadLetterTopic()));
    }

    private Stream<Route> from(Cluster cluster) {
        return routes.stream().filter(route -> route.from().equals(cluster.clusterName()));
    }

    Stream<Route> into(Cluster cluster) {
        return routes.stream().filter(route -> route.to().equals(cluster.clusterName()));
    }

    private static void attempt(Cluster cluster, String what, List<Problem> gaps, Runnable question) {
        KafkaException error = KafkaErrors.of(question::run);
        if (error != null) {
            gaps.add(Problem.unknown(
                    Subject.of(cluster),
                    what + " of the " + cluster.alias() + " cluster are not known: " + cluster.describe(error)));
        }
    }
}
