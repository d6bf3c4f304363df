package dev.twinkafka.internal.path;

import dev.twinkafka.internal.checkpoint.LastCopy;
import dev.twinkafka.internal.cluster.ClusterPair;
import dev.twinkafka.internal.cluster.admin.AdminCalls;
import dev.twinkafka.internal.cluster.admin.Answers;
import dev.twinkafka.internal.cluster.admin.LogPosition;
import dev.twinkafka.internal.log.PartitionReader;
import dev.twinkafka.internal.path.buffer.FoundCopies;
import dev.twinkafka.internal.path.buffer.Lane;
import dev.twinkafka.internal.path.buffer.TargetRecord;
import dev.twinkafka.internal.path.buffer.UnsettledCopies;
import dev.twinkafka.internal.provenance.Provenance;
import dev.twinkafka.internal.provenance.TopicLocation;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.status.Notices;
import dev.twinkafka.internal.support.KafkaErrors;
import dev.twinkafka.internal.support.Threads;
import dev.twinkafka.internal.topic.RestoredHeaders;
import dev.twinkafka.internal.topic.TargetLink;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.RetriableException;
import org.jspecify.annotations.Nullable;

/**
 * Reads the end of a target partition for the copies that a lane has not settled. One thread of its own serves a
 * worker's lanes in turn, and ends when none asks.
 */
public final class TailSearch implements UnsettledCopies.Search, AutoCloseable {

    /** A longer tail is first cut down by time. */
    private static final long SHORT_TAIL = 5_000;

    /** The search ends after this many of other writers' records in a row. */
    private static final long MAX_OTHERS = 250_000;

    /** @param from where the lane's last settled copy ends */
    private record Question(
            Provenance.Log source,
            long firstOffset,
            long timestamp,
            TopicPartition target,
            TopicLocation place,
            long from,
            CompletableFuture<FoundCopies> answer) {}

    private final Route route;
    private final ClusterPair clusters;
    private final Notices notices;
    private final String name;
    private final BlockingQueue<Question> questions = new LinkedBlockingQueue<>();
    private final ExecutorService thread;

    /** The answers that lanes may still hold. */
    private final Set<FoundCopies> given = Collections.newSetFromMap(new WeakHashMap<>());

    public TailSearch(Route route, ClusterPair clusters, Notices notices, String name) {
        this.route = route;
        this.clusters = clusters;
        this.notices = notices;
        this.name = name + "-tail";
        this.thread = new ThreadPoolExecutor(
                0, 1, 5, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), Threads.daemons(this.name + "-"));
    }

    @Override
    public CompletableFuture<FoundCopies> from(Lane lane, TargetRecord first) {
        TargetLink.Shape shape = first.link.shape();
        if (shape == null || !route.keepsRecordsInPlace(shape.samePartitions())) {
            return CompletableFuture.completedFuture(new FoundCopies());
        }
        LastCopy last = lane.targetLoss().toStore();
        Question question = new Question(
                new Provenance.Log(
                        TopicLocation.of(clusters.source(), lane.topic().name()),
                        lane.topic().shortId(),
                        lane.partition().partition()),
                first.buffered.offset,
                first.buffered.record.timestamp(),
                first.destination(),
                first.link.place(),
                last != null && last.partition().equals(first.destination()) && last.topicId() == shape.topicId()
                        ? last.end()
                        : 0,
                new CompletableFuture<>());
        questions.add(question);
        thread.execute(this::answerAll);
        return question.answer();
    }

    private void answerAll() {
        List<Question> asked = new ArrayList<>();
        questions.drainTo(asked);
        if (asked.isEmpty()) {
            return;
        }
        try (PartitionReader committed = RestoredHeaders.reader(clusters.target(), name, route);
                PartitionReader all = committed
                        .withAborted()
                        .restoring(new RestoredHeaders(clusters.target(), name + "-open", route.writesRuns()))) {
            AdminCalls admin = clusters.target().writingAdmin();
            List<TopicPartition> partitions =
                    asked.stream().map(Question::target).distinct().toList();
            Answers<TopicPartition, LogPosition> ends = admin.ends(partitions);
            Answers<TopicPartition, Long> stableEnds =
                    admin.stableEnds(ends.found().keySet());
            for (Question question : asked) {
                FoundCopies found = new FoundCopies();
                KafkaException failure = question.answer().isDone()
                        ? null
                        : KafkaErrors.of(() -> {
                            long end = ends.get(question.target()).offset();
                            long stable = Math.min(end, stableEnds.get(question.target()));
                            long from = end - question.from() <= SHORT_TAIL
                                    ? question.from()
                                    : Math.max(
                                            question.from(),
                                            admin.offsetAt(question.target(), question.timestamp(), end));
                            // Copies are in no transaction, so those behind another writer's open one are there for
                            // good.
                            read(
                                    question,
                                    found,
                                    List.of(
                                            committed.cursor(question.target(), from, stable),
                                            all.cursor(question.target(), Math.max(from, stable), end)));
                        });
                if (failure instanceof RetriableException) {
                    question.answer().completeExceptionally(failure);
                } else {
                    Optional.ofNullable(failure)
                            .ifPresent(error -> warn(question, clusters.target().describe(error)));
                    if (question.answer().complete(found)) {
                        given.add(found);
                    }
                }
            }
        } catch (InterruptException e) {
            asked.forEach(question -> question.answer().completeExceptionally(e));
        } catch (RuntimeException | Error e) {
            asked.stream().filter(question -> !question.answer().isDone()).forEach(question -> {
                warn(question, clusters.target().describe(e));
                question.answer().complete(new FoundCopies());
            });
        }
    }

    private void read(Question question, FoundCopies found, List<PartitionReader.Cursor> cursors) {
        long room = route.limits().maxBufferBytes()
                - given.stream().mapToLong(FoundCopies::bytes).sum();
        long others = 0;
        for (PartitionReader.Cursor cursor : cursors) {
            for (ConsumerRecord<byte[], byte[]> record = next(question, cursor);
                    record != null;
                    record = next(question, cursor)) {
                Provenance origin = Provenance.ofCopyAt(question.place(), record);
                if (origin != null
                        && origin.log().equals(question.source())
                        && origin.offset() >= question.firstOffset()) {
                    found.add(origin, record);
                    others = 0;
                } else if (++others > MAX_OTHERS) {
                    warn(question, "others have written more than " + MAX_OTHERS + " records in a row there");
                    return;
                }
                if (found.bytes() > room) {
                    warn(question, "there are more than fit in " + route.key("max-buffer-size"));
                    return;
                }
            }
        }
    }

    /** Only an outage holds the lane up. A target that answers and cannot be read may still be written. */
    private @Nullable ConsumerRecord<byte[], byte[]> next(Question question, PartitionReader.Cursor cursor) {
        try {
            return question.answer().isDone() ? null : cursor.next();
        } catch (RetriableException e) {
            clusters.target().writingAdmin().end(question.target());
            throw new KafkaException(e);
        }
    }

    private void warn(Question question, String why) {
        notices.warn(
                "repeats",
                "Some records may be copied twice, since the end of "
                        + question.target().topic() + " on the "
                        + clusters.target().alias()
                        + " cluster could not be searched for copies that were not committed: " + why);
    }

    @Override
    public void close() {
        questions.forEach(question -> question.answer().cancel(false));
        thread.shutdownNow();
    }
}
