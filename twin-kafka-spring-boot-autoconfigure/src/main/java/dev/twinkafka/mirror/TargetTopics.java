package dev.twinkafka.mirror;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.twinkafka.Internal;
import dev.twinkafka.cluster.Cluster;
import dev.twinkafka.cluster.Clusters;
import dev.twinkafka.route.Destination;
import dev.twinkafka.route.Route;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;

/** The targets that one route writes. Any thread may ask for a link. */
@Internal
public final class TargetTopics {

    /** What a refresh left behind. */
    public enum Progress {
        /** A topic was created or grown. */
        CHANGED,
        /** A target is still missing. */
        INCOMPLETE,
        AT_REST
    }

    private static final long SETTINGS_INTERVAL_NANOS = TimeUnit.SECONDS.toNanos(15);

    private final Route route;

    private final Cluster source;

    private final Cluster target;

    private final Runnable askForRefresh;

    private final Map<String, Map<String, Link>> links = new ConcurrentHashMap<>();

    private final Cache<String, Place> places =
            Caffeine.newBuilder().maximumSize(10_000).build();

    private final Pairings pairings = new Pairings();

    private long settingsReadAt = System.nanoTime();

    public TargetTopics(Route route, Clusters clusters, Runnable askForRefresh) {
        this.route = route;
        this.source = clusters.get(route.from());
        this.target = clusters.get(route.to());
        this.askForRefresh = askForRefresh;
    }

    public Pairings pairings() {
        return pairings;
    }

    /** The link for a pair of topics, which is prepared in the background. The target's identity must be known. */
    public Link link(String sourceTopic, String targetTopic, Destination destination, boolean nameFromHandler) {
        Map<String, Link> ofSource = links.computeIfAbsent(sourceTopic, name -> new ConcurrentHashMap<>());
        Link link = ofSource.get(targetTopic);
        if (link == null) {
            boolean mayCreate = target.createsTopics() && destination.mayCreate(nameFromHandler);
            boolean keysKept = destination.key() == null && !destination.handlerChoosesTopic();
            Place place = placeOf(targetTopic);
            link = ofSource.computeIfAbsent(
                    targetTopic, name -> new Link(sourceTopic, name, place, mayCreate, keysKept));
            askForRefresh.run();
        }
        return link;
    }

    public Place placeOf(String targetTopic) {
        return places.get(targetTopic, name -> Place.of(target.identity().orElseThrow(), name));
    }

    /** The targets that a topic has been copied to, in this run or an earlier one, or would be. */
    Set<String> knownTargetsOf(SourceTopic topic) {
        String fixed = route.fixedTarget(topic.name(), source.alias());
        return fixed != null ? Set.of(fixed) : Set.copyOf(pairings.of(topic).keySet());
    }

    private List<Link> links() {
        return links.values().stream()
                .flatMap(ofSource -> ofSource.values().stream())
                .toList();
    }

    public List<String> differences() {
        return links().stream()
                .map(Link::difference)
                .filter(Objects::nonNull)
                .sorted()
                .toList();
    }

    /** Creates, grows and reconfigures targets to follow their sources. */
    public synchronized Progress refresh(SourceView view) {
        linkFixedTargets(view);
        boolean settingsDue = System.nanoTime() - settingsReadAt > SETTINGS_INTERVAL_NANOS;
        // A link whose source is gone matters only while records of it are left to deliver or replay.
        Map<Boolean, List<Link>> byUse = links().stream()
                .collect(Collectors.partitioningBy(
                        link -> link.awaited() || view.topics().containsKey(link.source())));
        requireNonNull(byUse.get(false)).forEach(link -> link.update(null, null, null));
        List<Link> all = requireNonNull(byUse.get(true));
        boolean changed = new TargetShaping(source, target, view, pairings).shape(all, settingsDue);
        if (settingsDue) {
            settingsReadAt = System.nanoTime();
        }
        if (changed) {
            return Progress.CHANGED;
        }
        return all.stream().anyMatch(link -> link.shape() == null) ? Progress.INCOMPLETE : Progress.AT_REST;
    }

    /**
     * Empty topics are mirrored too, except by a pattern that renames. With such routes both ways each
     * new target would match the other route and breed a longer name, so these wait for a record.
     */
    private void linkFixedTargets(SourceView view) {
        Destination destination = route.fixedDestination();
        for (String topic : view.topics().keySet()) {
            String name = links.containsKey(topic) ? null : route.fixedTarget(topic, source.alias());
            if (destination != null
                    && name != null
                    && (name.equals(topic) || !route.source().topics().isPattern())) {
                link(topic, name, destination, false);
            }
        }
    }
}
