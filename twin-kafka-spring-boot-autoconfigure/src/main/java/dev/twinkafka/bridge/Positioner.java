package dev.twinkafka.bridge;

import static java.util.Objects.requireNonNull;

import dev.twinkafka.cluster.Cluster;
import dev.twinkafka.mirror.AdminCalls;
import dev.twinkafka.mirror.OffsetNote;
import dev.twinkafka.mirror.Problem;
import dev.twinkafka.mirror.SourceTopic;
import dev.twinkafka.mirror.SourceView;
import dev.twinkafka.route.Start;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.CommitFailedException;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.RebalanceInProgressException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.jspecify.annotations.Nullable;

/** Finds where newly assigned lanes begin: the delivery's checkpoint, else the group's offset, else the route's start. */
final class Positioner {

    /** What a lane had done beyond its last commit when it was lost. */
    record Leftover(Uuid topicId, long committed, long settled) {}

    private final RouteContext context;

    private final Feed feed;

    private final Consumer<byte[], byte[]> consumer;

    private final Committer committer;

    private final Delivery delivery;

    private final Map<TopicPartition, Leftover> leftovers;

    private final Backoff backoff = new Backoff();

    private volatile @Nullable Problem problem;

    Positioner(
            RouteContext context,
            Feed feed,
            Consumer<byte[], byte[]> consumer,
            Committer committer,
            Delivery delivery,
            Map<TopicPartition, Leftover> leftovers) {
        this.context = context;
        this.feed = feed;
        this.consumer = consumer;
        this.committer = committer;
        this.delivery = delivery;
        this.leftovers = leftovers;
    }

    /** Positions the lanes that need it, or arranges to try again. It may block for some seconds. */
    void position(Collection<Lane> all, long now) {
        List<Lane> lanes = new ArrayList<>();
        for (Lane lane : all) {
            if (!lane.positioned()) {
                lanes.add(lane);
            }
        }
        if (lanes.isEmpty()) {
            problem = null;
            return;
        }
        if (backoff.waiting(now)) {
            return;
        }
        Cluster asked = context.source();
        try {
            List<Lane> standing = standAtGroupOffsets(lanes);
            asked = context.target();
            Map<TopicPartition, Long> offsets = standing.isEmpty() ? Map.of() : delivery.takeOver(standing);
            for (Lane lane : standing) {
                Long offset = offsets.get(lane.partition);
                if (offset != null) {
                    lane.openAt(offset);
                    consumer.seek(lane.partition, offset);
                }
            }
            problem = null;
            backoff.reset();
            if (offsets.size() < lanes.size()) {
                backoff.waitFor(Duration.ofMillis(250));
            }
        } catch (RebalanceInProgressException | CommitFailedException e) {
            backoff.waitFor(Backoff.FIRST);
        } catch (InterruptException e) {
            throw e;
        } catch (KafkaException e) {
            problem = context.outage(asked, e);
            backoff.waitLonger();
        }
    }

    @Nullable
    Problem problem() {
        return problem;
    }

    /** Leaves out lanes whose topic is gone. The commit also proves that this member still owns the rest. */
    private List<Lane> standAtGroupOffsets(List<Lane> lanes) {
        Admin admin = context.source().readingAdmin();
        Map<String, SourceTopic> topics = AdminCalls.describe(
                        admin,
                        lanes.stream()
                                .map(lane -> lane.partition.topic())
                                .distinct()
                                .toList())
                .found();
        List<Lane> present = lanes.stream()
                .filter(lane -> {
                    SourceTopic topic = topics.get(lane.partition.topic());
                    return topic != null && lane.partition.partition() < topic.partitionCount();
                })
                .toList();
        // Before the offsets are read: another thread may commit the starts in between.
        boolean groupHasRun = context.watch().groupHasRun();
        Map<TopicPartition, OffsetAndMetadata> stored = groupOffsets(present);
        Map<TopicPartition, OffsetAndMetadata> starts =
                stored.isEmpty() && !groupHasRun ? startOffsets(admin) : Map.of();
        stored.putAll(starts);
        dropRecreated(stored, topics);
        Map<TopicPartition, Long> beginnings = AdminCalls.beginnings(
                admin,
                present.stream()
                        .map(lane -> lane.partition)
                        .filter(partition -> !stored.containsKey(partition))
                        .toList());
        for (Lane lane : present) {
            SourceTopic topic = requireNonNull(topics.get(lane.partition.topic()));
            OffsetAndMetadata offset = stored.get(lane.partition);
            lane.era = delivery.eraAfter(offset == null ? null : OffsetNote.parse(offset.metadata()));
            lane.standAt(
                    topic,
                    offset == null
                            ? requireNonNull(beginnings.get(lane.partition))
                            : pastLeftover(lane.partition, topic, offset));
        }
        List<Lane> committed = commitReadable(present, starts);
        if (!committed.isEmpty()) {
            context.watch().noteGroupHasRun();
        }
        return committed;
    }

    /** Where {@code start} matters, other members' partitions are asked for too: any offset shows that the group is not new. */
    private Map<TopicPartition, OffsetAndMetadata> groupOffsets(List<Lane> lanes) {
        Set<TopicPartition> asked =
                lanes.stream().map(lane -> lane.partition).collect(Collectors.toCollection(HashSet::new));
        if (!feed.startOfNewGroup().equals(Start.EARLIEST)) {
            asked.addAll(feed.firstPartitions());
        }
        Map<TopicPartition, OffsetAndMetadata> stored = new HashMap<>(consumer.committed(asked, Committer.TIMEOUT));
        stored.values().removeIf(Objects::isNull);
        return stored;
    }

    /** An offset in an earlier topic of the same name says nothing about this one. */
    private void dropRecreated(Map<TopicPartition, OffsetAndMetadata> offsets, Map<String, SourceTopic> topics) {
        offsets.entrySet().removeIf(entry -> {
            SourceTopic topic = topics.get(entry.getKey().topic());
            if (topic == null
                    || !topic.replaces(
                            OffsetNote.parse(entry.getValue().metadata()).topicId())) {
                return false;
            }
            context.reportRecreated(topic);
            return true;
        });
    }

    /** A topic that may not be read holds up only its own lanes. */
    private List<Lane> commitReadable(List<Lane> lanes, Map<TopicPartition, OffsetAndMetadata> starts) {
        try {
            committer.commitNow(lanes, starts);
            return lanes;
        } catch (TopicAuthorizationException e) {
            List<Lane> readable = lanes.stream()
                    .filter(lane -> !e.unauthorizedTopics().contains(lane.partition.topic()))
                    .toList();
            Map<TopicPartition, OffsetAndMetadata> readableStarts = new HashMap<>(starts);
            readableStarts.keySet().removeIf(partition -> e.unauthorizedTopics().contains(partition.topic()));
            if (readable.isEmpty() || (readable.size() == lanes.size() && readableStarts.size() == starts.size())) {
                throw e;
            }
            Problem denied = context.outage(context.source(), e);
            lanes.stream()
                    .filter(lane -> e.unauthorizedTopics().contains(lane.partition.topic()))
                    .forEach(lane -> lane.heldAtSource(denied));
            return commitReadable(readable, readableStarts);
        }
    }

    /** Spares the target what this worker delivered while the source would not take its commits. */
    private long pastLeftover(TopicPartition partition, SourceTopic topic, OffsetAndMetadata stored) {
        Leftover leftover = leftovers.remove(partition);
        boolean untouchedSince = leftover != null
                && leftover.topicId().equals(OffsetNote.parse(stored.metadata()).topicId())
                && leftover.topicId().equals(topic.id())
                && stored.offset() >= leftover.committed();
        return leftover != null && untouchedSince ? Math.max(stored.offset(), leftover.settled()) : stored.offset();
    }

    /** For every partition at once, so that whoever finds one without an offset knows that it came later. */
    private Map<TopicPartition, OffsetAndMetadata> startOffsets(Admin admin) {
        Start start = feed.startOfNewGroup();
        SourceView view = feed.view();
        if (start.equals(Start.EARLIEST) || view == null) {
            return Map.of();
        }
        List<TopicPartition> partitions = feed.firstPartitions().stream()
                .filter(partition -> view.topics().containsKey(partition.topic()))
                .toList();
        Map<TopicPartition, Long> offsets = AdminCalls.starts(admin, partitions, start);
        Map<TopicPartition, OffsetAndMetadata> starts = new HashMap<>();
        offsets.forEach((partition, offset) -> starts.put(
                partition,
                new OffsetAndMetadata(
                        offset,
                        committer.note(
                                requireNonNull(view.topics().get(partition.topic())), delivery.eraAfter(null)))));
        return starts;
    }
}
