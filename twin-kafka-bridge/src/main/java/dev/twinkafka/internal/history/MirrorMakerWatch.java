package dev.twinkafka.internal.history;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.admin.AdminCalls;
import dev.twinkafka.internal.provenance.TopicLocation;
import dev.twinkafka.internal.route.MirrorMakerStart;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.support.Printable;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.GroupAuthorizationException;
import org.jspecify.annotations.Nullable;

/** Tells whether the MirrorMaker 2 that a route takes over from is still running. Any thread may use it. */
public final class MirrorMakerWatch {

    /** One that copies stores its offsets every minute. */
    static final Duration STORES_WITHIN = Duration.ofSeconds(70);

    private static final Duration STILL_FOR = Duration.ofSeconds(5);

    private enum Workers {
        PRESENT,
        GONE,
        UNKNOWN
    }

    private final Route route;
    private final MirrorMakerStart start;
    private final Cluster source;
    private final Cluster target;
    private final String group;
    private final @Nullable ConnectWatch connect;
    private final Map<TopicPartition, Long> ends = new HashMap<>();
    private long grewAt;

    public MirrorMakerWatch(Route route, Cluster source, Cluster target) {
        this.route = route;
        this.start = requireNonNull(route.source().start().mirrorMaker());
        this.source = source;
        this.target = target;
        this.group = requireNonNullElse(start.group(), source.alias() + "-mm2");
        this.connect = start.inConnect() ? new ConnectWatch(route, source, target) : null;
        this.grewAt = System.nanoTime() - STILL_FOR.toNanos();
    }

    /**
     * Says so if its workers are in their group, or if Kafka Connect says that its connector runs.
     *
     * @throws KafkaException if the target does not answer
     */
    public Optional<String> running() {
        if (connect != null) {
            return connect.running();
        }
        return workers() != Workers.PRESENT
                ? Optional.empty()
                : Optional.of("MirrorMaker 2 is still running: its group " + Printable.quoted(group)
                        + " has members on the " + target.alias()
                        + " cluster. Stop it. After a kill, its members stay for about 10 s. If it runs only for other topics now, set "
                        + route.key("start") + " to '" + start.withGroup("") + "'");
    }

    /**
     * Where its group cannot tell, as in Kafka Connect, it has stopped once its offsets are old or its targets stand
     * still.
     *
     * @param copies the target partitions that the route has yet to write
     */
    public synchronized Optional<String> stillCopying(MirrorMakerOffsets offsets, Collection<TopicPartition> copies) {
        Optional<String> doubt = connect == null || !offsets.exists() ? Optional.empty() : connect.inDoubt();
        if (doubt.isPresent()) {
            return doubt;
        }
        if (!isRecent(offsets) || workers() == Workers.GONE) {
            return Optional.empty();
        }
        AdminCalls admin = target.readingAdmin();
        Set<TopicPartition> wanted = Set.copyOf(copies);
        List<TopicPartition> existing =
                admin
                        .describe(wanted.stream()
                                .map(TopicPartition::topic)
                                .distinct()
                                .toList())
                        .found()
                        .values()
                        .stream()
                        .flatMap(topic -> topic.partitions(List.of()).stream())
                        .filter(wanted::contains)
                        .toList();
        admin.ends(existing).found().forEach((partition, end) -> {
            if (!Long.valueOf(end.offset()).equals(ends.put(partition, end.offset()))) {
                grewAt = System.nanoTime();
            }
        });
        return System.nanoTime() - grewAt >= STILL_FOR.toNanos()
                ? Optional.empty()
                : Optional.of("MirrorMaker 2 may still be running: it has just stored offsets in " + offsets.topic()
                        + ". Stop it. The route begins once the target topics have stood still for "
                        + STILL_FOR.toSeconds() + " s, or those offsets for " + STORES_WITHIN.toSeconds() + " s");
    }

    /** Says so if it has just stored an offset beyond a line, whether or not its group can tell. */
    public Optional<String> copyingPast(HistoryLines lines, MirrorMakerOffsets offsets) {
        long cluster = TopicLocation.hash(source);
        Map<TopicPartition, Long> stored = isRecent(offsets) ? offsets.lastCopied() : Map.of();
        return lines.byTarget().values().stream()
                .flatMap(List::stream)
                .filter(line -> line.sourceCluster() == cluster
                        && route.source().topics().includes(line.sourceTopic())
                        && stored.getOrDefault(
                                        new TopicPartition(
                                                line.sourceTopic(),
                                                line.target().partition()),
                                        -1L)
                                >= line.sourceEnd())
                .findFirst()
                .map(line -> "MirrorMaker 2 has just copied to " + line.target()
                        + ", which this route has taken over, so records arrive twice. Stop it");
    }

    private static boolean isRecent(MirrorMakerOffsets offsets) {
        return offsets.lastStoredAt().orElse(0) >= System.currentTimeMillis() - STORES_WITHIN.toMillis();
    }

    private Workers workers() {
        if (group.isEmpty() || connect != null) {
            return Workers.UNKNOWN;
        }
        // An offsets topic of another name may be Kafka Connect's, whose group has another name too.
        Workers none = start.topic() == null || start.group() != null ? Workers.GONE : Workers.UNKNOWN;
        try {
            return target.readingAdmin().groups().hasWorkers(group) ? Workers.PRESENT : none;
        } catch (GroupAuthorizationException e) {
            return Workers.UNKNOWN;
        }
    }
}
