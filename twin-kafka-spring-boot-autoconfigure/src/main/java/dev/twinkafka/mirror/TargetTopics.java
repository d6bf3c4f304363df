package dev.twinkafka.mirror;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.twinkafka.Internal;
import dev.twinkafka.cluster.PinnedCluster;
import dev.twinkafka.route.Destination;
import dev.twinkafka.route.Route;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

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

    private final PinnedCluster source;

    private final PinnedCluster target;

    private final TargetEvents events;

    private final AtomicInteger withdrawals = new AtomicInteger();

    private final Map<String, Map<String, Link>> links = new ConcurrentHashMap<>();

    private final Cache<String, Place> places =
            Caffeine.newBuilder().maximumSize(10_000).build();

    private final Pairings pairings = new Pairings();

    private volatile boolean checked;

    private long settingsReadAt = System.nanoTime();

    public TargetTopics(Route route, PinnedCluster source, PinnedCluster target, TargetEvents events) {
        this.route = route;
        this.source = source;
        this.target = target;
        this.events = events;
    }

    /**
     * Changes whenever a target that was in use is gone or was made again. A producer that knew it must then be closed:
     * what it has proved of the order no longer holds, and it would have the broker create the topic.
     */
    public int withdrawals() {
        return withdrawals.get();
    }

    /** Whether the targets have been looked at, so that one which was deleted has been noticed. */
    public boolean checked() {
        return checked;
    }

    /** The short id of a topic's target; 0 while it is not known to exist. */
    public long idOf(String sourceTopic, String targetTopic) {
        Link link = links.getOrDefault(sourceTopic, Map.of()).get(targetTopic);
        Link.Shape shape = link == null ? null : link.shape();
        return shape == null ? 0 : shape.topicId();
    }

    /** The deleted targets that hold the route, whether or not a record waits for them. */
    public Stream<Problem> losses() {
        return links().stream().filter(Link::lost).map(Link::problem).filter(Objects::nonNull);
    }

    /** Why each target that is wanted is missing or too narrow. */
    public List<Problem> problems() {
        return links().stream().map(Link::problem).filter(Objects::nonNull).toList();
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
                    targetTopic,
                    name -> new Link(sourceTopic, name, place, mayCreate, keysKept, withdrawals::incrementAndGet));
            events.refreshWanted();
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

    /** A warning for each topic whose stored position was made for other targets than the one that it has now. */
    public List<String> renamedTargets(SourceView view) {
        List<String> warnings = new ArrayList<>();
        for (SourceTopic topic : view.topics().values()) {
            String fixed = route.fixedTarget(topic.name(), source.alias());
            Set<String> earlier = new TreeSet<>(pairings.of(topic).keySet());
            if (fixed != null && !earlier.isEmpty() && !earlier.contains(fixed)) {
                warnings.add(topic.name() + " was copied to " + String.join(", ", earlier) + " so far, and " + fixed
                        + " gets only what follows. To copy all of it, give the route a new group");
            }
        }
        return warnings;
    }

    private List<Link> links() {
        return links.values().stream()
                .flatMap(ofSource -> ofSource.values().stream())
                .toList();
    }

    public List<String> differences() {
        return links().stream()
                .map(link -> link.shape() == null && !link.lost() && !link.awaited() && link.problem() != null
                        ? messageOf(link.problem())
                        : link.difference())
                .filter(Objects::nonNull)
                .sorted()
                .toList();
    }

    private static @Nullable String messageOf(@Nullable Problem problem) {
        return problem == null ? null : problem.message();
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
        boolean changed = new TargetShaping(
                        source, target, view, pairings, route.source().onGap(), events)
                .shape(all, settingsDue);
        checked |= !changed;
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
