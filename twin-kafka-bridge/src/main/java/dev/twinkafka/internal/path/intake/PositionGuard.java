package dev.twinkafka.internal.path.intake;

import dev.twinkafka.internal.checkpoint.CopyState;
import dev.twinkafka.internal.cluster.PinnedCluster;
import dev.twinkafka.internal.cluster.admin.LogPosition;
import dev.twinkafka.internal.cluster.admin.TopicInfo;
import dev.twinkafka.internal.path.buffer.Lane;
import dev.twinkafka.internal.path.buffer.LaneNote;
import dev.twinkafka.internal.problem.Problem;
import dev.twinkafka.internal.route.OnGap;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.status.Backoff;
import dev.twinkafka.internal.status.RouteErrors;
import dev.twinkafka.internal.topic.Losses;
import dev.twinkafka.internal.topic.Repartitions;
import dev.twinkafka.internal.topic.TargetLink;
import dev.twinkafka.internal.topic.TargetTopics;
import io.micrometer.core.instrument.Clock;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.WeakHashMap;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.LogTruncationException;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.jspecify.annotations.Nullable;

/** Watches for what makes a lane's offset mean something else: a gap, a truncation or a recreated topic. */
public final class PositionGuard implements AutoCloseable {

    private static final Duration VALIDATION_WAIT = Duration.ofMillis(50);

    private final SourceConsumer consumer;
    private final PinnedCluster source;
    private final Route route;
    private final OnGap onGap;
    private final Losses losses;
    private final TargetTopics targets;
    private final RouteErrors errors;
    private final RecreationCheck recreation;
    private final Backoff validation;
    /** The consumer's count of metadata updates when each lane's topic id was last confirmed. */
    private final Map<Lane, Long> confirmedAt = new WeakHashMap<>();

    public PositionGuard(
            SourceConsumer consumer,
            PinnedCluster source,
            Route route,
            Route.Source reading,
            Losses losses,
            TargetTopics targets,
            RouteErrors errors,
            Clock clock) {
        this.consumer = consumer;
        this.source = source;
        this.route = route;
        this.onGap = reading.onGap();
        this.losses = losses;
        this.errors = errors;
        this.targets = targets;
        this.validation = new Backoff(clock);
        this.recreation = new RecreationCheck(route, reading.group(), source, clock);
    }

    public void seek(Lane lane) {
        seek(consumer.client(), lane);
    }

    /** For a lane that is read by other means. With no leader epoch, the consumer checks nothing at its stale position. */
    public void standBy(Lane lane) {
        consumer.client().seek(lane.partition(), lane.records().readUpTo());
    }

    /** Has the consumer read on from where the lane has read to. With the leader epoch, it checks that the log still leads there. */
    public static void seek(Consumer<byte[], byte[]> client, Lane lane) {
        long offset = lane.records().readUpTo();
        if (lane.state() == Lane.State.TRUNCATED || lane.state() == Lane.State.RECREATED) {
            client.seek(lane.partition(), offset);
        } else {
            client.seek(lane.partition(), lane.records().positionAt(offset).withNote(""));
        }
    }

    /** Learns which positions the source has confirmed. A partition with no new records would not show it otherwise. */
    void validate(Map<TopicPartition, Lane> lanes) {
        for (Lane lane : lanes.values()) {
            if (lane.validated() || lane.state() != Lane.State.READING || validation.waiting()) {
                continue;
            }
            try {
                consumer.client().position(lane.partition(), VALIDATION_WAIT);
                lane.validated(true);
            } catch (org.apache.kafka.common.errors.TimeoutException notYet) {
                validation.waitFor(VALIDATION_WAIT.multipliedBy(4));
            } catch (OffsetOutOfRangeException e) {
                outOfRange(e, lanes.values().stream().filter(Lane::positioned));
            } catch (TopicAuthorizationException e) {
                denied(e, lanes.values());
                validation.waitFor(VALIDATION_WAIT.multipliedBy(4));
            }
        }
    }

    /** Whether what was just fetched for a lane follows on from what it has. */
    boolean accepts(Lane lane) {
        return lane.state() == Lane.State.READING && confirmedAt.containsKey(lane);
    }

    void confirmTopics(List<Lane> lanes) {
        confirmIds(lanes);
        confirmMarks(recreation.due(lanes, true));
    }

    /** For lanes to which no records have just come. */
    public void confirmQuietTopics(Collection<Lane> lanes) {
        confirmMarks(recreation.due(lanes, false));
    }

    private void confirmMarks(List<Lane> lanes) {
        try {
            for (Lane lane : lanes.isEmpty() ? lanes : recreation.recreated(lanes)) {
                recreated(lane, lane.topic());
            }
        } catch (KafkaException e) {
            unconfirmed(lanes, e);
        }
    }

    /** Notes the last of the records that a lane has taken. */
    void read(Lane lane, ConsumerRecord<byte[], byte[]> record) {
        recreation.read(lane, record);
    }

    /** Asks for topic ids only after the consumer's metadata has changed, so seldom. */
    private void confirmIds(List<Lane> lanes) {
        long updates = consumer.metadataUpdates().get();
        List<Lane> unsure = lanes.stream()
                .filter(lane -> confirmedAt.getOrDefault(lane, -1L) != updates)
                .toList();
        if (unsure.isEmpty()) {
            return;
        }
        try {
            Map<String, TopicInfo> topics = source.readingAdmin()
                    .describe(unsure.stream()
                            .map(lane -> lane.partition().topic())
                            .distinct()
                            .toList())
                    .found();
            for (Lane lane : unsure) {
                confirmedAt.put(lane, updates);
                checkTopicId(lane, topics.get(lane.partition().topic()));
            }
        } catch (KafkaException e) {
            unconfirmed(unsure, e);
        }
    }

    private void unconfirmed(List<Lane> lanes, KafkaException error) {
        for (Lane lane : lanes) {
            confirmedAt.remove(lane);
            waitForSource(lane, error);
        }
    }

    public void checkTopicId(Lane lane, @Nullable TopicInfo current) {
        if (current != null
                && lane.positioned()
                && lane.state() != Lane.State.RECREATED
                && current.replaces(lane.topic().id())) {
            recreated(lane, current);
        }
    }

    private void recreated(Lane lane, TopicInfo current) {
        source.confirm(source.readingAdmin());
        lane.topicRecreated();
        losses.sourceRecreated(current);
    }

    void outOfRange(OffsetOutOfRangeException error, Stream<Lane> open) {
        List<Lane> affected = open.filter(lane -> error.partitions().contains(lane.partition()))
                .toList();
        affected.forEach(confirmedAt::remove);
        confirmIds(affected);
        confirmMarks(affected.stream()
                .filter(lane -> accepts(lane) && !lane.topic().hasId())
                .toList());
        for (Lane lane : affected) {
            try {
                if (accepts(lane)) {
                    explain(
                            lane,
                            error instanceof LogTruncationException truncation
                                    ? truncation.divergentOffsets().get(lane.partition())
                                    : null);
                }
            } catch (KafkaException e) {
                waitForSource(lane, e);
            }
            seek(lane);
        }
    }

    /** @param divergence where the source says that its log parted from what was read */
    private void explain(Lane lane, @Nullable OffsetAndMetadata divergence) {
        long wanted = lane.records().readUpTo();
        long beginning = source.readingAdmin().beginning(lane.partition());
        if (wanted >= beginning) {
            // What the log holds beyond that point may be new, so it is read and not skipped.
            LogPosition to = divergence != null ? LogPosition.of(divergence) : new LogPosition(beginning, null);
            losses.sourceTruncated(lane.partition(), wanted, to.offset(), divergence != null);
            lane.truncatedTo(to);
            recreation.forget(lane);
            return;
        }
        if (Repartitions.isPurged(source.readingAdmin(), lane.partition(), beginning)) {
            losses.purged(beginning - wanted);
            skipTo(lane, beginning);
            return;
        }
        String message = losses.sourceGap(lane.partition(), wanted, beginning);
        if (onGap == OnGap.BLOCK) {
            lane.hold(message + ". To go on without them, set on-gap: continue, or move the group's offset.");
            return;
        }
        if (onGap == OnGap.RECOVER) {
            lane.note().state(lane.note().state().withGap(wanted, beginning));
        }
        // Otherwise the lane comes here again once its group has the gap.
        if (onGap == OnGap.CONTINUE || lane.note().isCommitted()) {
            skipTo(lane, beginning);
        }
    }

    private static void skipTo(Lane lane, long beginning) {
        lane.records().readUpTo(beginning);
        lane.records().epochBefore(beginning, Optional.empty());
    }

    /** Acts on a truncation of the source once the lane is drained, and holds the lane against its targets as they are now. */
    public void review(Lane lane) {
        if (lane.rewindIfDrained()) {
            seek(lane);
        }
        if (!lane.positioned() || lane.held()) {
            return;
        }
        LaneNote note = lane.note();
        CopyState.Refill refill = note.state().refill();
        if (refill != null && lane.settled() >= refill.upTo()) {
            note.state(note.state().withRefill(null));
        }
        // Even a quiet lane must know its one target. Other targets it knows by writing to them.
        boolean fixed = route.fixedDestination() != null;
        Map<String, TargetLink> links = targets.linksOf(lane.partition().topic());
        for (String name : List.copyOf(fixed ? links.keySet() : note.targetIds().keySet())) {
            TargetLink link = links.get(name);
            TargetLink.Shape shape = link == null ? null : link.shape();
            Problem problem = link == null ? null : link.problem();
            if (shape != null) {
                note.writesTo(name, shape.topicId());
            } else if (fixed && problem != null && note.targetIds().containsKey(name)) {

                lane.waitForSource(problem);
            }
        }
    }

    void denied(TopicAuthorizationException error, Collection<Lane> lanes) {
        lanes.stream()
                .filter(lane ->
                        error.unauthorizedTopics().contains(lane.partition().topic()))
                .forEach(lane -> waitForSource(lane, error));
    }

    void waitForSource(Lane lane, KafkaException error) {
        if (!lane.held()) {
            lane.waitForSource(errors.outage(source, error));
        }
    }

    @Override
    public void close() {
        recreation.close();
    }
}
