package dev.twinkafka.internal.sync;

import dev.twinkafka.internal.checkpoint.LastCopy;
import dev.twinkafka.internal.cluster.ClusterPair;
import dev.twinkafka.internal.cluster.admin.AdminCalls;
import dev.twinkafka.internal.cluster.admin.Answers;
import dev.twinkafka.internal.cluster.admin.LogPosition;
import dev.twinkafka.internal.path.buffer.Lane;
import dev.twinkafka.internal.path.buffer.TargetLoss;
import dev.twinkafka.internal.problem.Problem;
import dev.twinkafka.internal.status.Lag;
import dev.twinkafka.internal.status.Notices;
import dev.twinkafka.internal.topic.TargetCheck;
import dev.twinkafka.internal.topic.TargetTopics;
import dev.twinkafka.internal.worker.Worker;
import io.micrometer.core.instrument.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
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
public final class LagWatch implements Job {

    private static final Duration WHILE_BEHIND = Duration.ofSeconds(2);

    /** How late the next look may be. After a longer stall, as of a frozen process, the last one says nothing. */
    private static final Duration LEEWAY = Duration.ofMillis(2L * AdminCalls.READ_TIMEOUT_MS);

    /** @param positions where the route stood at the time */
    private record Look(long at, Answers<TopicPartition, LogPosition> ends, Map<TopicPartition, Long> positions) {}

    private final ClusterPair clusters;
    private final SourceWatch source;
    private final List<Worker> workers;
    private final TargetTopics targets;
    private final Notices notices;
    private final Duration interval;
    private final Clock clock;
    private volatile @Nullable Look latest;

    public LagWatch(
            ClusterPair clusters,
            SourceWatch source,
            List<Worker> workers,
            TargetTopics targets,
            Notices notices,
            Duration interval,
            Clock clock) {
        this.clusters = clusters;
        this.source = source;
        this.workers = workers;
        this.targets = targets;
        this.notices = notices;
        this.interval = interval;
        this.clock = clock;
    }

    /** The route's. Unknown unless every worker knows its partitions, and every partition its lag. */
    public long lag() {
        boolean known =
                source.offsetsAwaitingTarget() != null || workers.stream().allMatch(Worker::joined);
        return known ? totalOf(positions()) : Lag.UNKNOWN;
    }

    private long totalOf(Map<TopicPartition, Long> positions) {
        return fresh() == null
                ? Lag.UNKNOWN
                : Lag.total(positions.entrySet().stream()
                        .map(position -> lagOf(position.getKey(), position.getValue()))
                        .toList());
    }

    public long lagOf(Lane lane) {
        return lagOf(lane.partition(), positionOf(lane)).offsets();
    }

    private Lag lagOf(TopicPartition partition, long position) {
        Look look = fresh();
        LogPosition end = look == null ? null : look.ends().found().get(partition);
        return new Lag(position, end == null ? Lag.UNKNOWN : end.offset());
    }

    private static long positionOf(Lane lane) {
        return lane.validated() ? lane.settled() : Lag.UNKNOWN;
    }

    private Map<TopicPartition, Long> positions() {
        Map<TopicPartition, Long> positions = new HashMap<>();
        Map<TopicPartition, OffsetAndMetadata> stored = source.offsetsAwaitingTarget();
        if (stored != null) {
            stored.forEach((partition, offset) -> positions.put(partition, offset.offset()));
        }
        lanes().forEach(lane -> positions.put(lane.partition(), positionOf(lane)));
        Set<String> topics = source.topicNames();
        positions.keySet().removeIf(partition -> !topics.contains(partition.topic()));
        return positions;
    }

    /** Whether the target has been seen to hold each lane's last copy. */
    public boolean targetsIntact() {
        return lanes().allMatch(lane -> lane.targetLoss().intact());
    }

    private Stream<Lane> lanes() {
        return workers.stream().flatMap(Worker::lanes);
    }

    public @Nullable Duration age() {
        Look look = fresh();
        return look == null ? null : Duration.ofNanos(clock.monotonicTime() - look.at());
    }

    private @Nullable Look fresh() {
        Look look = latest;
        long longest = interval.plus(LEEWAY).toNanos();
        return look != null && clock.monotonicTime() - look.at() < longest ? look : null;
    }

    /** Where the whole cluster is silent, the look at its topics says so. */
    @Override
    public Stream<Problem> problems() {
        Set<String> topics = source.topicNames();
        return Stream.ofNullable(latest)
                .flatMap(look -> look.ends().failed().entrySet().stream())
                .filter(failure -> topics.contains(failure.getKey().topic())
                        && !(failure.getValue() instanceof UnknownTopicOrPartitionException))
                .limit(3)
                .map(failure -> Problem.outage(
                        clusters.source(),
                        failure.getKey() + " does not tell its end offset, as when it has no leader: "
                                + clusters.source().describe(failure.getValue())));
    }

    @Override
    public Duration run() {
        Map<TopicPartition, Long> positions = positions();
        Look before = latest;
        try {
            long askedAt = clock.monotonicTime();
            Look look = new Look(
                    askedAt,
                    positions.isEmpty()
                            ? new Answers<>(Map.of(), Map.of())
                            : clusters.source().readingAdmin().ends(positions.keySet()),
                    positions);
            latest = look;
            notices.show("open transactions", before == null ? List.of() : openTransactions(before, look));
        } catch (KafkaException e) {
            latest = before == latest ? null : latest;
            return WHILE_BEHIND;
        }
        checkTargets();
        boolean caughtUp = totalOf(positions) == 0;
        return positions.isEmpty() ? SOON : caughtUp && targetsIntact() ? interval : WHILE_BEHIND;
    }

    /** Those that explain why partitions which are behind have not moved between two looks. */
    private List<String> openTransactions(Look before, Look look) {
        Map<TopicPartition, Long> waiting = new HashMap<>();
        look.positions().forEach((partition, position) -> {
            LogPosition earlierEnd = before.ends().found().get(partition);
            if (earlierEnd != null
                    && position >= 0
                    && position < earlierEnd.offset()
                    && position.equals(before.positions().get(partition))
                    && look.at() - before.at() >= WHILE_BEHIND.toNanos()
                    && look.ends().found().containsKey(partition)) {
                waiting.put(partition, position + 1);
            }
        });
        return waiting.isEmpty()
                ? List.of()
                : clusters.source().readingAdmin().producers().openTransactions(waiting).values().stream()
                        .sorted()
                        .toList();
    }

    /** A target that does not answer shows elsewhere, and is asked again next time. */
    private void checkTargets() {
        record Written(TargetLoss.Question question, LastCopy copy, long position) {}
        List<Written> written = new ArrayList<>();
        lanes().forEach(lane -> {
            TargetLoss.Question question = lane.targetLoss().question();
            if (question != null) {
                written.add(new Written(question, question.copy(), lane.settled()));
            }
        });
        if (written.isEmpty() || targets.outage() != null) {
            return;
        }
        try {
            List<LastCopy> copies = written.stream().map(Written::copy).toList();
            Answers<TopicPartition, LogPosition> ends = TargetCheck.ask(
                            clusters.target().writingAdmin(),
                            copies.stream()
                                    .map(copy -> copy.partition().topic())
                                    .collect(Collectors.toSet()),
                            copies)
                    .ends();
            for (Written each : written) {
                LogPosition end = ends.found().get(each.copy().partition());
                KafkaException failure = ends.failed().get(each.copy().partition());
                // Of a topic that is gone, or that will not tell, there is nothing more to learn here.
                if (failure == null || AdminCalls.isRefusal(failure)) {
                    each.question().targetEndsAt(end == null ? Long.MAX_VALUE : end.offset(), each.position());
                }
            }
        } catch (KafkaException e) {
            targets.lookAgain();
        }
    }
}
