package dev.twinkafka.internal.path.intake;

import dev.twinkafka.internal.cluster.PinnedCluster;
import dev.twinkafka.internal.cluster.admin.LogPosition;
import dev.twinkafka.internal.cluster.admin.TopicInfo;
import dev.twinkafka.internal.path.buffer.Lane;
import dev.twinkafka.internal.path.buffer.TargetLoss;
import dev.twinkafka.internal.route.OnGap;
import dev.twinkafka.internal.status.RouteErrors;
import dev.twinkafka.internal.support.Backoff;
import dev.twinkafka.internal.topic.Losses;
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
import org.apache.kafka.clients.consumer.LogTruncationException;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.jspecify.annotations.Nullable;

/** Watches for what makes a lane's offset mean something else: a gap, a truncation or a recreated topic. */
public final class PositionGuard {

    private static final Duration VALIDATION_WAIT = Duration.ofMillis(50);

    private final SourceConsumer consumer;
    private final PinnedCluster source;
    private final OnGap onGap;
    private final Losses losses;
    private final TargetTopics targets;
    private final RouteErrors errors;
    private final Backoff targetCheck;
    private final Backoff validation;
    /** The consumer's count of metadata updates when each lane's topic id was last confirmed. */
    private final Map<Lane, Long> confirmedAt = new WeakHashMap<>();

    public PositionGuard(
            SourceConsumer consumer,
            PinnedCluster source,
            OnGap onGap,
            Losses losses,
            TargetTopics targets,
            RouteErrors errors,
            Clock clock) {
        this.consumer = consumer;
        this.source = source;
        this.onGap = onGap;
        this.losses = losses;
        this.errors = errors;
        this.targets = targets;
        this.validation = new Backoff(clock);
        this.targetCheck = new Backoff(clock);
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

    /** Asks for topic ids only after the consumer's metadata has changed, so seldom. */
    void confirmTopics(List<Lane> lanes) {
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
            for (Lane lane : unsure) {
                confirmedAt.remove(lane);
                waitForSource(lane, e);
            }
        }
    }

    public void checkTopicId(Lane lane, @Nullable TopicInfo current) {
        if (current != null
                && lane.positioned()
                && lane.state() != Lane.State.RECREATED
                && current.replaces(lane.topic().id())) {
            source.confirm(source.readingAdmin());
            lane.topicRecreated();
            losses.sourceRecreated(current);
        }
    }

    void outOfRange(OffsetOutOfRangeException error, Stream<Lane> open) {
        List<Lane> affected = open.filter(lane -> error.partitions().contains(lane.partition()))
                .toList();
        affected.forEach(confirmedAt::remove);
        confirmTopics(affected);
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
        long beginning =
                source.readingAdmin().beginnings(List.of(lane.partition())).get(lane.partition());
        if (wanted >= beginning) {
            // What the log holds beyond that point may be new, so it is read and not skipped.
            LogPosition to = divergence != null ? LogPosition.of(divergence) : new LogPosition(beginning, null);
            losses.sourceTruncated(lane.partition(), wanted, to.offset(), divergence != null);
            lane.truncatedTo(to);
            return;
        }
        String message = losses.sourceGap(lane.partition(), wanted, beginning);
        if (onGap == OnGap.BLOCK) {
            lane.hold(message + ". To go on without them, set on-gap: continue, or move the group's offset.");
        } else {
            lane.records().readUpTo(beginning);
            lane.records().epochBefore(beginning, Optional.empty());
        }
    }

    /** Acts on a truncation of the source once the lane is drained, and on one of the target once it is found. */
    public void review(Lane lane) {
        if (lane.rewindIfDrained()) {
            seek(lane);
        }
        TargetLoss.Found loss = lane.targetLoss().found();
        if (loss == null || !lane.positioned() || lane.held() || targetCheck.waiting()) {
            return;
        }
        try {
            if (losses.wasDeleted(loss.copy())) {
                lane.targetLoss().accept();
                lane.committed(-1);
                targets.lookAgain();
                return;
            }
        } catch (KafkaException e) {
            targetCheck.waitFor(Duration.ofSeconds(5));
            return;
        }
        String message = losses.targetTruncated(lane.partition(), loss.copy(), loss.sourceOffset());
        if (onGap == OnGap.BLOCK) {
            lane.hold(
                    message
                            + ". To go on without them, set on-gap: continue. To copy them again, stop the route and move its group's offset back.");
        } else {
            lane.targetLoss().accept();
        }
        // So that the note is stored.
        lane.committed(-1);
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
}
