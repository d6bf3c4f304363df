package dev.twinkafka.internal.runtime.replay;

import static java.util.Objects.requireNonNull;

import dev.twinkafka.internal.cluster.admin.AdminCalls;
import dev.twinkafka.internal.cluster.admin.TopicInfo;
import dev.twinkafka.internal.control.ControlTopic;
import dev.twinkafka.internal.order.RouteOrders;
import dev.twinkafka.internal.path.failure.DeadLetterTopic;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.status.Notices;
import dev.twinkafka.internal.sync.Job;
import dev.twinkafka.internal.sync.SourceWatch;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.GroupAuthorizationException;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.RetriableException;
import org.jspecify.annotations.Nullable;

/** Keeps a route's dead letters, and the position of their replay, from expiring. */
public final class LetterKeeper implements Job {

    private static final Duration INTERVAL = Duration.ofHours(1);

    private static final Duration AFTER_FAILURE = Duration.ofSeconds(10);

    /** Kafka's default for offsets.retention.minutes. */
    private static final Duration OFFSETS_KEPT = Duration.ofDays(7);

    private final Route route;

    private final ControlTopic control;

    private final DeadLetterTopic letters;

    private final SourceWatch source;

    private final Notices notices;

    public LetterKeeper(Route route, ControlTopic control, SourceWatch source, Notices notices) {
        this.route = route;
        this.control = control;
        this.letters = new DeadLetterTopic(
                route, control.cluster(), requireNonNull(route.failures().deadLetterTopic()));
        this.source = source;
        this.notices = notices;
    }

    @Override
    public Duration run() {
        if (!source.mayRead()) {
            return SOON;
        }
        try {
            TopicInfo topic =
                    control.cluster().writingAdmin().describe(letters.name()).orElse(null);
            if (topic != null) {
                notices.show(
                        "dead letters",
                        letters.keepLetters(topic, false).stream().toList());
                keepPosition(topic);
            }
            return INTERVAL;
        } catch (GroupAuthorizationException mayNotReplay) {
            return INTERVAL;
        } catch (KafkaException outage) {
            // The route reports its source's outage itself.
            return AFTER_FAILURE;
        }
    }

    /**
     * Whether a replay has passed any letter.
     *
     * @throws KafkaException if the cluster does not answer
     */
    public boolean hasReplayed() {
        TopicInfo topic =
                control.cluster().writingAdmin().describe(letters.name()).orElse(null);
        try {
            return topic != null
                    && (!RouteOrders.read(control, route).replayedAlone().isEmpty()
                            || ReplayGroup.positions(control, route, topic).values().stream()
                                    .anyMatch(position -> position > 0));
        } catch (GroupAuthorizationException mayNotReplay) {
            return false;
        }
    }

    /** @throws KafkaException if the cluster does not answer */
    void keepPosition(TopicInfo topic) {
        Map<TopicPartition, Long> positions = ReplayGroup.positions(control, route, topic);
        String failure = positions.isEmpty() ? null : store(topic, positions);
        notices.show(
                "replay position",
                failure == null
                        ? List.of()
                        : List.of("the replay's position lasts only as long as its group's offsets, since " + failure));
    }

    /** @throws AuthorizationException if letters may have been replayed so long ago that nothing tells any more */
    void requireKnownPosition(TopicInfo topic, Map<TopicPartition, Long> ends) {
        AdminCalls admin = control.cluster().readingAdmin();
        Map<TopicPartition, Long> old =
                new HashMap<>(admin.beginnings(ends.keySet()).all());
        old.keySet().removeAll(ReplayGroup.positions(control, route, topic).keySet());
        long since = System.currentTimeMillis() - OFFSETS_KEPT.toMillis();
        old.entrySet()
                .removeIf(start -> admin.offsetAt(start.getKey(), since, requireNonNull(ends.get(start.getKey())))
                        <= start.getValue());
        String failure = old.isEmpty() ? null : store(topic, old);
        if (failure != null) {
            throw new AuthorizationException(
                    "Some letters are over a week old, and may have been replayed before. Set the offsets of the group "
                            + route.source().group()
                            + ".replay to where the replay is to begin. No position was kept, since " + failure);
        }
    }

    /** Returns why that cannot be done. */
    private @Nullable String store(TopicInfo topic, Map<TopicPartition, Long> positions) {
        try {
            new KeptPositions(control, route, topic).write(positions);
            return null;
        } catch (RetriableException | InterruptException e) {
            throw e;
        } catch (KafkaException e) {
            return "it cannot be stored in " + control.name() + ": "
                    + control.cluster().describe(e);
        }
    }
}
