package dev.twinkafka.internal.autoconfigure.switchover.streams;

import dev.twinkafka.internal.autoconfigure.cluster.SpringInternals;
import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.ClusterIdentity;
import dev.twinkafka.internal.cluster.admin.AdminCalls;
import dev.twinkafka.internal.cluster.admin.Answers;
import dev.twinkafka.internal.cluster.admin.TopicInfo;
import dev.twinkafka.internal.cluster.admin.TopicSettings;
import dev.twinkafka.internal.switchover.clients.TiedClients;
import dev.twinkafka.internal.switchover.protocol.Uses;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.ThreadMetadata;
import org.springframework.kafka.config.StreamsBuilderFactoryBean;

/** One {@code KafkaStreams} on one cluster, from when it is built until it has closed. */
record StreamsRun(KafkaStreams streams, TiedClients tied, Cluster cluster, StateFolder folder, Uses declared) {

    /** A close that gave up would leave threads at work on the state. The move has its own timeout. */
    private static final Duration UNTIL_CLOSED = Duration.ofDays(1);

    boolean isRunning() {
        return streams.state().isRunningOrRebalancing();
    }

    /** A classic member cannot commit while its group rebalances, so what it had processed would be processed again. */
    boolean couldCommit() {
        return streams.state() == KafkaStreams.State.RUNNING || tied.memberIds().isEmpty();
    }

    /** With the topics that its patterns have matched. */
    Uses uses() {
        Set<ThreadMetadata> threads = isRunning() ? streams.metadataForLocalThreads() : Set.of();
        Uses.Group running = new Uses.Group(
                threads.stream()
                        .flatMap(thread -> thread.activeTasks().stream())
                        .flatMap(task -> task.topicPartitions().stream())
                        .map(TopicPartition::topic)
                        .collect(Collectors.toSet()),
                tied.memberIds().isEmpty()
                        ? threads.stream().map(ThreadMetadata::threadName).collect(Collectors.toSet())
                        : tied.memberIds(),
                isRunning(),
                false);
        return declared.and(Uses.of(
                Set.of(),
                declared.groups().keySet().stream().collect(Collectors.toMap(Function.identity(), group -> running)),
                Map.of()));
    }

    /** Flushes and commits, and returns what went wrong. */
    Optional<String> rest(StreamsBuilderFactoryBean bean) {
        tied.rest();
        stop(bean);
        if (streams.state() != KafkaStreams.State.NOT_RUNNING
                || tied.commitFailure().isPresent()) {
            return Optional.of(
                    "did not close cleanly: " + tied.commitFailure().orElse("its state is " + streams.state()));
        }
        AdminCalls admin = cluster.readingAdmin();
        // A transaction's commit returns before its offsets show.
        while (declared.groups().keySet().stream().anyMatch(admin.groups()::hasUnstableOffsets)
                && !tied.areLeftBehind()) {
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(20));
        }
        Set<String> restored = declared.state().keySet().stream()
                .filter(topic -> declared.state().get(topic) != Uses.State.REPARTITION)
                .collect(Collectors.toSet());
        Answers<String, TopicSettings> settings = admin.settings(restored);
        // Without the right to ask, the way back restores all.
        long keptFor = !settings.failed().isEmpty()
                ? 0
                : settings.found().values().stream()
                        .mapToLong(each ->
                                Long.parseLong(each.values().getOrDefault(TopicConfig.DELETE_RETENTION_MS_CONFIG, "0")))
                        .min()
                        .orElse(0);
        try {
            folder.closedOn(
                    ClusterIdentity.ask(cluster),
                    idsOf(cluster, restored),
                    Instant.now()
                            .plusMillis(Math.min(keptFor, Duration.ofDays(365).toMillis())));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return Optional.empty();
    }

    /** Closes it without waiting for its cluster, which may be dead. */
    void abandon(StreamsBuilderFactoryBean bean) {
        streams.close(Duration.ZERO);
        tied.abandon();
        stop(bean);
    }

    private static void stop(StreamsBuilderFactoryBean bean) {
        Object timeout = SpringInternals.field(bean, "closeTimeout");
        boolean leaves = (Boolean) SpringInternals.field(bean, "leaveGroupOnClose");
        bean.setCloseTimeout((int) UNTIL_CLOSED.toSeconds());
        bean.setLeaveGroupOnClose(true);
        try {
            bean.stop();
        } finally {
            SpringInternals.replace(bean, "closeTimeout", ours -> timeout);
            bean.setLeaveGroupOnClose(leaves);
        }
    }

    static Map<String, String> idsOf(Cluster cluster, Set<String> topics) {
        return cluster.readingAdmin().describe(topics).found().values().stream()
                .collect(Collectors.toMap(TopicInfo::name, topic -> topic.id().toString()));
    }
}
