package dev.twinkafka.internal.runtime.replay;

import static java.util.Objects.requireNonNull;

import dev.twinkafka.internal.cluster.ClusterPair;
import dev.twinkafka.internal.cluster.admin.Answers;
import dev.twinkafka.internal.cluster.admin.Rights;
import dev.twinkafka.internal.cluster.admin.TopicInfo;
import dev.twinkafka.internal.cluster.admin.TopicSettings;
import dev.twinkafka.internal.log.PartitionReader;
import dev.twinkafka.internal.path.buffer.BufferedRecord;
import dev.twinkafka.internal.path.buffer.Lane;
import dev.twinkafka.internal.path.buffer.TargetRecord;
import dev.twinkafka.internal.path.delivery.Delivery;
import dev.twinkafka.internal.path.delivery.RouteProducers;
import dev.twinkafka.internal.path.delivery.SingleProducer;
import dev.twinkafka.internal.path.intake.RecordFeed;
import dev.twinkafka.internal.path.transform.RecordTransformer;
import dev.twinkafka.internal.provenance.Provenance;
import dev.twinkafka.internal.provenance.TopicLocation;
import dev.twinkafka.internal.route.Partitioning;
import dev.twinkafka.internal.route.RecordFault;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.status.Outcome;
import dev.twinkafka.internal.support.Digest;
import dev.twinkafka.internal.support.Waits;
import dev.twinkafka.internal.sync.SourceWatch;
import dev.twinkafka.internal.topic.RestoredHeaders;
import dev.twinkafka.internal.topic.TargetLink;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.errors.UnsupportedVersionException;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a replay from undoing later records on a compacted target, where a key's last record is its value. A letter is
 * held back if its key has a later record. Live records go on meanwhile, perhaps from another instance, and one may
 * land between that check and the letter. So afterwards any record that a letter came after is written again.
 */
public final class SupersededLetters implements AutoCloseable {

    private static final Duration WRITE_TIMEOUT = Duration.ofSeconds(30);

    private static final int MAX_REPAIRS = 20;

    /** How long a later record may stay overwritten while letters keep coming. A crash in that time would leave it so. */
    private static final long REPAIR_NANOS = TimeUnit.SECONDS.toNanos(1);

    private record Batch(ComingLetters letters, Originals originals, Map<TopicPartition, Followed> scans) {}

    private record Followed(KeyScan scan, java.util.function.Consumer<ConsumerRecord<byte[], byte[]>> writeAgain) {}

    private final String routeId;
    private final ClusterPair clusters;
    private final SourceWatch routeSource;
    private final RecordTransformer transformer;

    private final RouteProducers producers;

    private final PartitionReader sourceReader;

    private final PartitionReader targetReader;

    private final SingleProducer producer;

    private final Map<TopicPartition, Batch> batches = new HashMap<>();

    private final Map<TargetLink, Boolean> compacted = new HashMap<>();

    private final Map<TopicPartition, Long> repairedAt = new HashMap<>();

    private boolean readsTarget;

    public SupersededLetters(
            Route route,
            ClusterPair clusters,
            SourceWatch routeSource,
            RecordTransformer transformer,
            String clientId) {
        this.routeId = route.id();
        this.clusters = clusters;
        this.routeSource = routeSource;
        this.transformer = transformer;

        this.producers = new RouteProducers(
                clusters.target(), clientId + "-repair", route.limits().maxRecordBytes());
        this.sourceReader = RestoredHeaders.reader(clusters.source(), clientId + "-keys", route);
        this.targetReader = RestoredHeaders.reader(clusters.target(), clientId + "-copies", route);
        this.producer = new SingleProducer(producers);
        this.readsTarget = route.writesProvenance() && clusters.target().consumerEnabled();
    }

    /**
     * See {@link RecordFeed#mayDeliver}.
     *
     * @param ends of the letters that the replay reads
     */
    synchronized boolean mayDeliver(Lane lane, BufferedRecord letter, Map<TopicPartition, Long> ends) {
        List<TargetRecord> guarded = letter.outputs().stream()
                .filter(output -> !output.sent() && output.key() != null && isCompacted(output.link))
                .toList();
        if (guarded.isEmpty()) {
            return true;
        }
        try {
            Batch batch = batchFor(lane, guarded, ends);
            return batch != null && judge(batch, letter, guarded);
        } catch (TopicAuthorizationException e) {
            if (!readsTarget
                    || guarded.stream()
                            .noneMatch(output -> e.unauthorizedTopics().contains(output.link.target()))) {
                throw e;
            }
            readsTarget = false;
            batches.clear();
            return false;
        }
    }

    /** Null while the letters that have been sent must arrive first, so that what they came after can be put right. */
    private @Nullable Batch batchFor(Lane lane, List<TargetRecord> guarded, Map<TopicPartition, Long> ends) {
        Batch batch = batches.get(lane.partition());
        boolean covers = batch != null
                && guarded.stream().map(this::keyOf).allMatch(batch.letters().keys()::contains);
        if (covers && System.nanoTime() - requireNonNull(repairedAt.get(lane.partition())) < REPAIR_NANOS) {
            return batch;
        }
        if (lane.records().oldestSent() != null) {
            return null;
        }
        if (batch != null) {
            repair(batch);
        }
        if (!covers) {
            ComingLetters letters = ComingLetters.in(lane, this::keyOf);
            // The keys that a handler makes are not known before it has run.
            if (guarded.stream().allMatch(output -> keyOf(output) == Digest.of(output.buffered.record.key()))) {
                letters.readAhead(
                        sourceReader.cursor(
                                lane.partition(), lane.records().readUpTo(), ends.getOrDefault(lane.partition(), 0L)),
                        routeId,
                        ComingLetters.MAX_KEYS / ends.size());
            }
            batch = new Batch(letters, new Originals(clusters.source(), routeSource, sourceReader), new HashMap<>());
            batches.put(lane.partition(), batch);
        }
        repairedAt.put(lane.partition(), System.nanoTime());
        return batch;
    }

    private boolean judge(Batch batch, BufferedRecord letter, List<TargetRecord> guarded) {
        Map<TargetRecord, List<KeyScan>> scans = new LinkedHashMap<>();
        for (TargetRecord output : guarded) {
            scans.put(output, scansFor(batch, output));
        }
        if (!scans.values().stream().flatMap(List::stream).allMatch(KeyScan::advance)) {
            return false;
        }
        Originals.Found original = batch.originals().lookUp(letter.record);
        boolean compactedAway = original == Originals.Found.COMPACTED_AWAY;
        KeyHistory.Version version = new KeyHistory.Version(
                original == Originals.Found.OF_ANOTHER_LOG ? -1 : letter.record.partition(),
                letter.record.offset(),
                letter.record.timestamp());
        List<TargetRecord> kept = new ArrayList<>(letter.outputs());
        scans.forEach((output, ofKey) -> {
            // A source key says nothing about a copy that has another.
            if ((compactedAway && Arrays.equals(output.key(), letter.record.key()))
                    || ofKey.stream().anyMatch(scan -> scan.history().supersedes(keyOf(output), version))) {
                kept.remove(output);
            } else {
                ofKey.forEach(scan -> scan.history().replaying(keyOf(output), version));
            }
        });
        if (kept.isEmpty()) {
            letter.leaveOut(Outcome.HELD_BACK);
        } else if (kept.size() < letter.outputs().size()) {
            letter.keepOnly(kept);
        }
        return true;
    }

    private long keyOf(TargetRecord output) {
        ConsumerRecord<byte[], byte[]> original = output.buffered.record;
        return Digest.of(readsTarget || original.key() == null ? output.key() : original.key());
    }

    private boolean isCompacted(TargetLink link) {
        return compacted.computeIfAbsent(link, key -> {
            boolean guarded = settingsOf(link).compacted();
            // Reading an empty target would show a missing right only after the letters were written.
            if (guarded
                    && readsTarget
                    && !new Rights(clusters.target().readingAdmin())
                            .lackingOnTopics(Set.of(link.target()), List.of(AclOperation.READ))
                            .isEmpty()) {
                readsTarget = false;
                batches.clear();
            }
            return guarded;
        });
    }

    /** A wrong guess would undo later records, or hold back letters that the target lacks. */
    private TopicSettings settingsOf(TargetLink link) {
        Answers<String, TopicSettings> answer = clusters.target().writingAdmin().settings(List.of(link.target()));
        if (answer.failed().get(link.target()) instanceof UnsupportedVersionException) {
            // No right would help on a service that tells no topic's settings, so there the source's stand for them.
            return clusters.source()
                    .readingAdmin()
                    .settings(List.of(link.source()))
                    .get(link.source());
        }
        return answer.unlessRefused(link.target())
                .orElseThrow(() -> new KafkaException("a replay must know whether " + link.target()
                        + " is compacted. Grant the producer's login DescribeConfigs on it"));
    }

    private List<KeyScan> scansFor(Batch batch, TargetRecord output) {
        ConsumerRecord<byte[], byte[]> original = output.buffered.record;
        if (!readsTarget) {
            TopicPartition partition = new TopicPartition(original.topic(), original.partition());
            return !routeSource.topicNames().contains(original.topic())
                    ? List.of()
                    : List.of(batch.scans()
                            .computeIfAbsent(partition, key -> onSource(batch, key, output.buffered.topic))
                            .scan());
        }
        TargetLink.Shape shape = output.link.shape();
        IntStream partitions = output.partition() == TargetRecord.ANY_PARTITION && shape != null
                ? IntStream.range(0, shape.partitions())
                : IntStream.of(output.partition());
        return partitions
                .mapToObj(number -> batch.scans()
                        .computeIfAbsent(
                                new TopicPartition(output.link.target(), number), key -> onTarget(batch, key, output))
                        .scan())
                .toList();
    }

    private Followed onTarget(Batch batch, TopicPartition partition, TargetRecord first) {
        TargetLink link = first.link;
        TopicInfo topic = first.buffered.topic;
        TopicLocation source = TopicLocation.of(clusters.source(), link.source());
        KeyScan scan = new KeyScan(
                clusters.target(), targetReader, partition, 0, batch.letters().keys(), (history, record) -> {
                    Provenance copy = Provenance.of(record);
                    boolean ours = copy != null && copy.cameFrom(source, topic) && copy.isCopyAt(link.place());
                    history.onTarget(
                            Digest.of(record.key()),
                            copy != null && ours
                                    ? new KeyHistory.Version(copy.partition(), copy.offset(), record.timestamp())
                                    : new KeyHistory.Version(-1, -1, record.timestamp()),
                            record.offset(),
                            copy != null && ours && copy.replayed());
                });
        return new Followed(
                scan,
                record -> write(new TargetRecord(
                        new BufferedRecord(record.offset(), record, topic, true, System.nanoTime()),
                        link,
                        new TargetRecord.Content(
                                record.key(),
                                record.value(),
                                List.of(record.headers().toArray()),
                                record.timestamp(),
                                record.partition()),
                        Partitioning.PRESERVE)));
    }

    private Followed onSource(Batch batch, TopicPartition partition, TopicInfo topic) {
        long from = batch.letters().firstOffsets().getOrDefault(partition, 0L);
        KeyScan scan = new KeyScan(
                clusters.source(),
                sourceReader,
                partition,
                from,
                batch.letters().keys(),
                (history, record) -> history.onSource(
                        Digest.of(record.key()),
                        new KeyHistory.Version(record.partition(), record.offset(), record.timestamp()),
                        record.offset()));
        return new Followed(scan, record -> {
            BufferedRecord again = new BufferedRecord(record.offset(), record, topic, true, System.nanoTime());
            transformer.process(again.begin());
            // One that fails here also fails on its usual way, and is dealt with there.
            await(() -> again.result() != null || again.error() != null);
            again.outputs().forEach(this::write);
        });
    }

    /** Puts right what the letters that have been written came after. */
    synchronized void repair() {
        batches.values().forEach(this::repair);
    }

    private void repair(Batch batch) {
        for (Followed followed : batch.scans().values()) {
            int repairs = 0;
            while (followed.scan().findOverwritten(followed.writeAgain())) {
                if (++repairs > MAX_REPAIRS) {
                    throw new KafkaException(
                            "a replayed key keeps changing, so it is not yet certain that its latest record is the target's last");
                }
            }
        }
    }

    private void write(TargetRecord output) {
        try {
            await(() -> producers.address(output, System.currentTimeMillis()) && producer.send(output));
        } catch (RecordFault | Delivery.TargetUnavailableException e) {
            throw new KafkaException("a later record of a replayed key could not be written again", e);
        }
    }

    private static void await(BooleanSupplier done) {
        if (!Waits.until(WRITE_TIMEOUT, Duration.ofMillis(1), done)) {
            throw new org.apache.kafka.common.errors.TimeoutException(
                    "a later record of a replayed key was not written again in time");
        }
    }

    @Override
    public synchronized void close() {
        try (sourceReader;
                targetReader) {
            producer.close();
        }
    }
}
