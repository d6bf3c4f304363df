package dev.twinkafka.internal.path.forward;

import static java.util.Objects.requireNonNull;

import dev.twinkafka.internal.batches.Batch;
import dev.twinkafka.internal.batches.BatchWriter;
import dev.twinkafka.internal.cluster.ClusterPair;
import dev.twinkafka.internal.cluster.admin.AdminCalls;
import dev.twinkafka.internal.cluster.admin.LogPosition;
import dev.twinkafka.internal.cluster.admin.TopicInfo;
import dev.twinkafka.internal.provenance.ForwardedRun;
import dev.twinkafka.internal.provenance.Provenance;
import dev.twinkafka.internal.provenance.TopicLocation;
import dev.twinkafka.internal.route.CopyMode;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.status.Notices;
import dev.twinkafka.internal.topic.RunIndex;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicIdPartition;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.RetriableException;

/** Begins runs, in the background: it gets their producer id, and stores them on the target before any batch goes. */
final class RunStarter {

    private static final Duration KEPT = Duration.ofDays(7);
    private static final int SPARE_RUNS = 3;

    /** What the poll thread knew of a lane when it asked. */
    record Request(
            TopicInfo topic,
            int partition,
            long firstOffset,
            String target,
            long targetId,
            CompletableFuture<BatchLane.Run> run) {}

    private final Route route;
    private final ClusterPair clusters;

    private final Notices notices;
    private final RunIndex stored;

    /** When every reader knows that a partition has runs. One may have found just before the first that it has none. */
    private final Map<TopicIdPartition, Long> knownAt = new HashMap<>();

    RunStarter(Route route, ClusterPair clusters, Notices notices, String clientId) {
        this.route = route;
        this.clusters = clusters;

        this.notices = notices;
        this.stored = new RunIndex(clusters.target(), clientId);
    }

    /** Completes each request. They share one producer id, so no two may have the same target partition. */
    synchronized void start(List<Request> requests, BatchWriter writer) {
        Set<Request> refused = new HashSet<>(requests);
        try {
            AdminCalls admin = clusters.target().writingAdmin();
            List<String> names =
                    requests.stream().map(Request::target).distinct().toList();
            Map<String, TopicInfo> topics = admin.describe(names).found();
            Map<TopicIdPartition, Node> leaders = admin.leaders(names);
            Map<TopicIdPartition, Request> ready = new HashMap<>();
            for (Request request : requests) {
                TopicInfo topic = topics.get(request.target());
                if (topic != null && topic.shortId() == request.targetId()) {
                    ready.put(new TopicIdPartition(topic.id(), request.partition(), topic.name()), request);
                }
            }
            ready.keySet().retainAll(leaders.keySet());
            if (!ready.isEmpty()) {
                Batch.Writer id = newWriter(
                        writer,
                        requireNonNull(leaders.get(ready.keySet().iterator().next())));
                if (route.writesRuns()) {
                    store(admin, ready, id);
                }
                ready.forEach((partition, request) -> {
                    long now = System.nanoTime();
                    long wait = route.writesRuns()
                            ? knownAt.computeIfAbsent(partition, key -> now + 2 * RunIndex.LEASE.toNanos()) - now
                            : 0;
                    request.run()
                            .completeOnTimeout(
                                    new BatchLane.Run(partition, id, request.firstOffset()),
                                    wait,
                                    TimeUnit.NANOSECONDS);
                    refused.remove(request);
                });
                notices.show("runs", List.of());
            }
        } catch (KafkaException e) {
            if (route.copy() == CopyMode.BATCHES
                    && !(e instanceof RetriableException || e instanceof InterruptException)) {
                notices.warn(
                        "runs",
                        "Batches cannot be forwarded for now, so records are copied one by one: "
                                + clusters.target().describe(e));
            }
        } finally {
            refused.forEach(request -> request.run().cancel(false));
        }
    }

    /** A broker that has just started has no ids to give for a moment. */
    private Batch.Writer newWriter(BatchWriter writer, Node broker) {
        Batch.Writer given = AdminCalls.retrying(
                RetriableException.class, Duration.ofSeconds(2), () -> AdminCalls.get(writer.newWriter(broker)));
        return route.writesRuns() ? new Batch.Writer(given.id(), ForwardedRun.EPOCH) : given;
    }

    private void store(AdminCalls admin, Map<TopicIdPartition, Request> ready, Batch.Writer id) {
        stored.log().require("copy: batches", false);
        // A run that this login cannot read back would be of no use to its groups.
        stored.refreshSince(System.nanoTime());
        Map<TopicPartition, LogPosition> ends = admin.ends(ready.keySet().stream()
                        .map(TopicIdPartition::topicPartition)
                        .toList())
                .found();
        ready.keySet().removeIf(partition -> !ends.containsKey(partition.topicPartition()));
        List<ProducerRecord<byte[], byte[]>> entries = new ArrayList<>(expired(admin, ready.keySet()));
        if (stored.size() + ready.size() - entries.size() > RunIndex.MAX_RUNS) {
            throw new KafkaException("the topic " + stored.log().name() + " holds " + RunIndex.MAX_RUNS
                    + " runs, which is the limit. Delete the entries of topics that are gone");
        }
        ready.forEach((partition, request) -> {
            ForwardedRun run = new ForwardedRun(
                    new ForwardedRun.Key(partition.topicId(), partition.partition(), id.id(), id.epoch()),
                    new Provenance.Log(
                            TopicLocation.of(clusters.source(), request.topic().name()),
                            request.topic().shortId(),
                            request.partition()),
                    request.firstOffset(),
                    requireNonNull(ends.get(partition.topicPartition())).offset());
            entries.add(stored.log().entry(run.key().format(), run.formatValue()));
        });
        stored.log().append(entries);
    }

    /** Deletions for the runs whose copies are all gone: a later run began below the log's start, and long ago. */
    private List<ProducerRecord<byte[], byte[]>> expired(AdminCalls admin, Set<TopicIdPartition> partitions) {
        long before = System.currentTimeMillis() - KEPT.toMillis();
        List<TopicIdPartition> aged = partitions.stream()
                .filter(partition -> stored.in(partition).stream()
                                .filter(entry -> entry.storedAt() < before)
                                .count()
                        > SPARE_RUNS)
                .toList();
        Map<TopicPartition, Long> starts = admin.beginnings(
                        aged.stream().map(TopicIdPartition::topicPartition).toList())
                .found();
        return aged.stream()
                .flatMap(partition ->
                        expired(stored.in(partition), starts.getOrDefault(partition.topicPartition(), 0L), before))
                .map(run -> stored.log().entry(run.key().format(), null))
                .toList();
    }

    /**
     * Only runs of the same source follow each other. The last few stay, since an owner that woke from a freeze may have
     * stored one while an earlier one went on.
     */
    static Stream<ForwardedRun> expired(Collection<RunIndex.Entry> entries, long logStart, long before) {
        return entries.stream()
                .filter(entry -> entry.storedAt() < before && entry.run().targetEnd() < logStart)
                .sorted(Comparator.comparingLong(RunIndex.Entry::storedAt).reversed())
                .map(RunIndex.Entry::run)
                .collect(Collectors.groupingBy(ForwardedRun::source))
                .values()
                .stream()
                .flatMap(latestFirst -> latestFirst.stream().skip(SPARE_RUNS));
    }
}
