package dev.twinkafka.internal.topic;

import static java.util.Objects.requireNonNull;

import dev.twinkafka.internal.cluster.ClusterPair;
import dev.twinkafka.internal.cluster.PinnedCluster;
import dev.twinkafka.internal.cluster.admin.TopicInfo;
import dev.twinkafka.internal.problem.Problem;
import dev.twinkafka.internal.provenance.TopicLocation;
import dev.twinkafka.internal.route.Destination;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.support.BoundedCache;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The targets that one route writes. Any thread may ask for a link. */
public final class TargetTopics {

    private final Route route;

    private final PinnedCluster source;

    private final PinnedCluster target;

    private final Runnable refresh;

    private final AtomicInteger deletions = new AtomicInteger();

    private final Map<String, Map<String, TargetLink>> links = new ConcurrentHashMap<>();

    private final BoundedCache<String, TopicLocation> places = new BoundedCache<>(10_000);

    private final Pairings pairings = new Pairings();

    private volatile @Nullable Problem outage;

    public TargetTopics(Route route, ClusterPair clusters, Runnable refresh) {
        this.route = route;
        this.source = clusters.source();
        this.target = clusters.target();
        this.refresh = refresh;
    }

    /**
     * Changes whenever a target that was in use is gone or was made again. A producer that knew it must then be closed:
     * what it has proved of the order no longer holds, and it would have the broker create the topic.
     */
    public int deletions() {
        return deletions.get();
    }

    /** Why the target cluster as a whole cannot be used; null while it answers. */
    public @Nullable Problem outage() {
        return outage;
    }

    public void outage(@Nullable Problem problem) {
        outage = problem;
    }

    /** Why each target that is wanted is missing, too narrow or without the settings that the user asked for. */
    public List<Problem> problems() {
        return links().stream()
                .flatMap(link -> Stream.of(link.problem(), link.settingsProblem()))
                .filter(Objects::nonNull)
                .toList();
    }

    /** Asks for the targets to be looked at soon. */
    public void lookAgain() {
        refresh.run();
    }

    /** The largest batch that every known target takes. */
    public int smallestLimit() {
        return links().stream()
                .map(TargetLink::shape)
                .filter(Objects::nonNull)
                .mapToInt(shape -> shape.limits().maxBytes())
                .min()
                .orElse(0);
    }

    public Pairings pairings() {
        return pairings;
    }

    /** The link for a pair of topics, which is prepared in the background. The target's identity must be known. */
    public TargetLink link(String sourceTopic, String targetTopic, Destination destination, boolean nameFromHandler) {
        Map<String, TargetLink> ofSource = links.computeIfAbsent(sourceTopic, name -> new ConcurrentHashMap<>());
        TargetLink link = ofSource.get(targetTopic);
        if (link == null) {
            boolean mayCreate = target.createsTopics() && destination.mayCreate(nameFromHandler);
            boolean keysKept = destination.key() == null && !destination.handlerChoosesTopic();
            TopicLocation place = locationOf(targetTopic);
            link = ofSource.computeIfAbsent(
                    targetTopic,
                    name -> new TargetLink(sourceTopic, name, place, mayCreate, keysKept, deletions::incrementAndGet));
            lookAgain();
        }
        return link;
    }

    public TopicLocation locationOf(String targetTopic) {
        return places.get(targetTopic, () -> TopicLocation.of(target, targetTopic));
    }

    /** The targets that a topic has been copied to, in this run or an earlier one, or would be. */
    public Set<String> knownTargetsOf(TopicInfo topic) {
        String fixed = route.fixedTarget(topic.name(), source.alias());
        return fixed != null ? Set.of(fixed) : Set.copyOf(pairings.of(topic).keySet());
    }

    /** The links that a source topic has so far, by their targets' names. */
    public Map<String, TargetLink> linksOf(String sourceTopic) {
        return links.getOrDefault(sourceTopic, Map.of());
    }

    private List<TargetLink> links() {
        return links.values().stream()
                .flatMap(ofSource -> ofSource.values().stream())
                .toList();
    }

    public List<String> differences() {
        return links().stream()
                .map(link -> link.shape() == null && !link.awaited() && link.problem() != null
                        ? messageOf(link.problem())
                        : link.difference())
                .filter(Objects::nonNull)
                .sorted()
                .toList();
    }

    private static @Nullable String messageOf(@Nullable Problem problem) {
        return problem == null ? null : problem.message();
    }

    /** The links to look after. One whose source is gone matters only while records of it are left to deliver or replay. */
    public List<TargetLink> linksInUse(SourceView view) {
        // With renaming patterns both ways, each new target would match the other route and breed a longer name. So
        // those wait for a record or a synced group, and all other topics are mirrored even while they are empty.
        view.topics().keySet().stream()
                .filter(topic -> !links.containsKey(topic)
                        && (!route.source().topics().isPattern()
                                || topic.equals(route.fixedTarget(topic, source.alias()))))
                .forEach(this::linkFixedTarget);
        Map<Boolean, List<TargetLink>> byUse = links().stream()
                .collect(Collectors.partitioningBy(
                        link -> link.awaited() || view.topics().containsKey(link.source())));
        requireNonNull(byUse.get(false)).forEach(link -> link.update(null, null, null));
        return requireNonNull(byUse.get(true));
    }

    /** Asks for a topic's target, on a route where that follows from the topic alone. */
    public void linkFixedTarget(String topic) {
        Destination destination = route.fixedDestination();
        String name = route.fixedTarget(topic, source.alias());
        if (destination != null && name != null) {
            link(topic, name, destination, false);
        }
    }
}
