package dev.twinkafka.bridge;

import dev.twinkafka.mirror.AdminCalls;
import dev.twinkafka.mirror.Answers;
import dev.twinkafka.mirror.LastCopy;
import dev.twinkafka.mirror.LogPosition;
import dev.twinkafka.mirror.OpenTransactions;
import dev.twinkafka.mirror.Problem;
import dev.twinkafka.mirror.SourceTopic;
import dev.twinkafka.route.Route;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jspecify.annotations.Nullable;

/**
 * Asks both clusters where a route's partitions end. The source's ends give the lag, and come from the brokers since a
 * paused consumer no longer hears of them. The target's show whether it still has what it acknowledged.
 */
final class LagWatch {

    /** The lag of a partition for which there is no fresh answer. */
    static final long UNKNOWN = -1;

    private static final Duration WHILE_BEHIND = Duration.ofSeconds(2);

    private static final String OPEN_TRANSACTIONS = "open transactions";

    /** @param positions where the route stood at the time */
    private record Look(long at, Answers<TopicPartition, LogPosition> ends, Map<TopicPartition, Long> positions) {}

    private final RouteContext context;

    private final Repeater looks;

    private volatile Supplier<Stream<Lane>> lanes = Stream::empty;

    private volatile @Nullable Look latest;

    LagWatch(RouteContext context, Route route) {
        this.context = context;
        this.looks = new Repeater("twin-kafka-" + route.id() + "-lag", this::look);
    }

    void start(Supplier<Stream<Lane>> routesLanes) {
        lanes = routesLanes;
        looks.start();
    }

    void stop() {
        looks.stop();
    }

    void refresh() {
        looks.nudge();
    }

    /** Every record below each offset is delivered; -1 where that is not known. */
    Map<TopicPartition, Long> positions() {
        Map<TopicPartition, Long> positions = new HashMap<>();
        Map<TopicPartition, OffsetAndMetadata> stored = context.watch().offsetsAwaitingTarget();
        if (stored != null) {
            stored.forEach((partition, offset) -> positions.put(partition, offset.offset()));
        }
        lanes.get().forEach(lane -> positions.put(lane.partition, lane.validated ? lane.settled() : UNKNOWN));
        Set<String> topics = context.watch().topicNames();
        positions.keySet().removeIf(partition -> !topics.contains(partition.topic()));
        return positions;
    }

    /** Counts up to the high watermark, so also what an open transaction holds back. */
    long lagOf(TopicPartition partition, long position) {
        Look look = fresh();
        LogPosition end = look == null ? null : look.ends().found().get(partition);
        return end == null || position < 0 ? UNKNOWN : Math.max(0, end.offset() - position);
    }

    @Nullable
    Duration age() {
        Look look = fresh();
        return look == null ? null : Duration.ofNanos(System.nanoTime() - look.at());
    }

    private @Nullable Look fresh() {
        Look look = latest;
        long longest = context.idlePace()
                .look()
                .plusMillis(4L * AdminCalls.READ_TIMEOUT_MS)
                .toNanos();
        return look != null && System.nanoTime() - look.at() < longest ? look : null;
    }

    Stream<Problem> problems() {
        Look look = latest;
        Set<String> topics = context.watch().topicNames();
        // Where the whole cluster is silent, the look at its topics says so.
        Stream<Problem> silent = look == null
                ? Stream.empty()
                : look.ends().failed().entrySet().stream()
                        .filter(failure -> topics.contains(failure.getKey().topic())
                                && !(failure.getValue() instanceof UnknownTopicOrPartitionException))
                        .limit(3)
                        .map(failure -> Problem.outage(
                                context.source(),
                                failure.getKey() + " does not tell its end offset, as when it has no leader: "
                                        + context.source().describe(failure.getValue())));
        return Stream.concat(silent, looks.failure());
    }

    private Duration look() {
        Map<TopicPartition, Long> positions = positions();
        Look before = latest;
        try {
            long askedAt = System.nanoTime();
            Look look = new Look(
                    askedAt,
                    positions.isEmpty()
                            ? new Answers<>(Map.of(), Map.of())
                            : AdminCalls.ends(context.source().readingAdmin(), positions.keySet()),
                    positions);
            latest = look;
            explainStandstill(before, look);
        } catch (KafkaException e) {
            latest = before == latest ? null : latest;
            return WHILE_BEHIND;
        }
        checkTargets();
        boolean caughtUp =
                positions.entrySet().stream().allMatch(position -> lagOf(position.getKey(), position.getValue()) == 0);
        return positions.isEmpty()
                ? Duration.ofSeconds(1)
                : caughtUp ? context.idlePace().look() : WHILE_BEHIND;
    }

    private void explainStandstill(@Nullable Look before, Look look) {
        Map<TopicPartition, Long> waiting = new HashMap<>();
        look.positions().forEach((partition, position) -> {
            LogPosition earlierEnd =
                    before == null ? null : before.ends().found().get(partition);
            if (before != null
                    && earlierEnd != null
                    && position >= 0
                    && position < earlierEnd.offset()
                    && position.equals(before.positions().get(partition))
                    && look.at() - before.at() >= WHILE_BEHIND.toNanos()
                    && look.ends().found().containsKey(partition)) {
                waiting.put(partition, position + 1);
            }
        });
        Map<TopicPartition, String> open = waiting.isEmpty()
                ? Map.of()
                : OpenTransactions.before(context.source().readingAdmin(), waiting);
        if (open.isEmpty()) {
            context.notices().clear(OPEN_TRANSACTIONS);
        } else {
            context.notices()
                    .warn(
                            OPEN_TRANSACTIONS,
                            open.values().stream().sorted().limit(3).collect(Collectors.joining("; ")));
        }
    }

    /** A target that does not answer shows elsewhere, and is asked again next time. */
    private void checkTargets() {
        record Written(Lane lane, LastCopy copy, long position) {}
        List<Written> written = new ArrayList<>();
        lanes.get().forEach(lane -> {
            LastCopy copy = lane.targetLoss.lastCopy();
            if (copy != null
                    && copy.topicId()
                            == context.targets()
                                    .idOf(
                                            lane.partition.topic(),
                                            copy.partition().topic())) {
                written.add(new Written(lane, copy, lane.settled()));
            }
        });
        if (written.isEmpty() || context.watch().targetProblem() != null) {
            return;
        }
        try {
            Map<TopicPartition, LogPosition> ends = AdminCalls.ends(
                            context.target().writingAdmin(),
                            written.stream()
                                    .map(each -> each.copy().partition())
                                    .toList())
                    .found();
            for (Written each : written) {
                LogPosition end = ends.get(each.copy().partition());
                if (end != null && end.offset() < each.copy().end() && isStillTheTopicOf(each.copy())) {
                    each.lane().targetLoss.targetEndsAt(each.copy(), end.offset(), each.position());
                }
            }
        } catch (KafkaException e) {
            context.watch().refreshTargets();
        }
    }

    /** A topic that was deleted and made again also ends early, and is reported as deleted. */
    private boolean isStillTheTopicOf(LastCopy copy) {
        String name = copy.partition().topic();
        SourceTopic topic = AdminCalls.describe(context.target().writingAdmin(), List.of(name))
                .found()
                .get(name);
        return topic != null && topic.shortId() == copy.topicId();
    }
}
