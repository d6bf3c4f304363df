package dev.twinkafka.bridge;

import dev.twinkafka.mirror.AdminCalls;
import dev.twinkafka.mirror.Digest;
import dev.twinkafka.mirror.Link;
import dev.twinkafka.mirror.PartitionReader;
import dev.twinkafka.mirror.Place;
import dev.twinkafka.mirror.Provenance;
import dev.twinkafka.mirror.SourceTopic;
import dev.twinkafka.mirror.SourceView;
import dev.twinkafka.mirror.TopicSettings;
import dev.twinkafka.route.Partitioning;
import dev.twinkafka.route.RecordFault;
import dev.twinkafka.route.Route;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TopicAuthorizationException;

/**
 * Keeps a replay from undoing later records on a compacted target, where a key's last record is its value. A letter is
 * held back if its key has a later record. Live records go on meanwhile, perhaps from another instance, and one may
 * land between that check and the letter. So afterwards any record that a letter came after is written again.
 */
final class SupersededLetters implements AutoCloseable {

    private static final Duration WRITE_TIMEOUT = Duration.ofSeconds(30);

    private static final int MAX_REPAIRS = 20;

    /** The keys of the letters that one lane had in memory, which share a reading of each partition. */
    private record Batch(Set<Long> keys, Map<TopicPartition, Followed> scans) {}

    private record Followed(KeyScan scan, java.util.function.Consumer<ConsumerRecord<byte[], byte[]>> writeAgain) {}

    private final RouteContext context;

    private final PartitionReader sourceReader;

    private final PartitionReader targetReader;

    private final SingleProducer producer;

    private final Map<TopicPartition, Batch> batches = new HashMap<>();

    private final Map<Link, Boolean> compacted = new HashMap<>();

    private final Map<TopicPartition, Long> sourceEnds = new HashMap<>();

    private boolean readsTarget;

    SupersededLetters(RouteContext context, String clientId) {
        Route route = context.route();
        this.context = context;
        this.sourceReader =
                new PartitionReader(context.source(), clientId + "-keys", IsolationLevel.READ_COMMITTED, route.pace());
        this.targetReader = new PartitionReader(
                context.target(), clientId + "-copies", IsolationLevel.READ_COMMITTED, route.pace());
        this.producer = new SingleProducer(context.target(), context.tuning(), clientId + "-repair");
        this.readsTarget = route.writesProvenance() && context.target().consumerEnabled();
    }

    /** See {@link Feed#clears}. */
    synchronized boolean clears(Lane lane, Transfer letter) {
        List<Outgoing> guarded = letter.outputs().stream()
                .filter(outgoing -> !outgoing.sent() && outgoing.key() != null && isCompacted(outgoing.link))
                .toList();
        if (guarded.isEmpty()) {
            return true;
        }
        try {
            return judge(lane, letter, guarded);
        } catch (TopicAuthorizationException e) {
            if (!readsTarget
                    || guarded.stream()
                            .noneMatch(outgoing -> e.unauthorizedTopics().contains(outgoing.link.target()))) {
                throw e;
            }
            readsTarget = false;
            batches.clear();
            return false;
        }
    }

    private boolean judge(Lane lane, Transfer letter, List<Outgoing> guarded) {
        Batch batch = batches.get(lane.partition);
        if (batch == null || !guarded.stream().map(this::keyOf).allMatch(batch.keys()::contains)) {
            if (lane.oldestSent() != null) {
                return false;
            }
            if (batch != null) {
                repair(batch);
            }
            batch = new Batch(keysIn(lane), new HashMap<>());
            batches.put(lane.partition, batch);
        }
        Map<Outgoing, List<KeyScan>> scans = new LinkedHashMap<>();
        for (Outgoing outgoing : guarded) {
            scans.put(outgoing, scansFor(batch, lane, outgoing));
        }
        if (!scans.values().stream().flatMap(List::stream).allMatch(KeyScan::advance)) {
            return false;
        }
        KeyHistory.Version version =
                new KeyHistory.Version(letter.record.partition(), letter.record.offset(), letter.record.timestamp());
        boolean compactedAway = isCompactedAway(letter.record);
        List<Outgoing> kept = new ArrayList<>(letter.outputs());
        scans.forEach((outgoing, ofKey) -> {
            // A source key says nothing about a copy that has another.
            if ((compactedAway && Arrays.equals(outgoing.key(), letter.record.key()))
                    || ofKey.stream().anyMatch(scan -> scan.history().supersedes(keyOf(outgoing), version))) {
                kept.remove(outgoing);
            } else {
                ofKey.forEach(scan -> scan.history().replaying(keyOf(outgoing), version));
            }
        });
        if (kept.isEmpty()) {
            letter.leaveOut(Outcome.HELD_BACK);
        } else if (kept.size() < letter.outputs().size()) {
            letter.keepOnly(kept);
        }
        return true;
    }

    /** A handler has not yet seen every letter, and most often leaves the key as it is. */
    private Set<Long> keysIn(Lane lane) {
        return lane.unsent()
                .flatMap(letter -> Stream.concat(
                        Stream.of(Digest.of(letter.record.key())),
                        letter.outputs().stream().map(this::keyOf)))
                .collect(Collectors.toSet());
    }

    private long keyOf(Outgoing outgoing) {
        ConsumerRecord<byte[], byte[]> original = outgoing.transfer.record;
        return Digest.of(readsTarget || original.key() == null ? outgoing.key() : original.key());
    }

    /** Where its settings may not be read, the target is taken to be what the route would have made. */
    private boolean isCompacted(Link link) {
        return compacted.computeIfAbsent(
                link,
                key -> AdminCalls.settings(context.target().writingAdmin(), List.of(link.target()))
                        .unlessRefused(link.target())
                        .or(() -> context.watch().topicNames().contains(link.source())
                                ? AdminCalls.settings(context.source().readingAdmin(), List.of(link.source()))
                                        .unlessRefused(link.source())
                                : Optional.empty())
                        .map(TopicSettings::compacted)
                        .orElseGet(() -> {
                            context.notices()
                                    .warn(
                                            "replay " + link.target(),
                                            "the settings of " + link.target()
                                                    + " may not be read, so a replay takes it not to be compacted and holds no dead letter back");
                            return false;
                        }));
    }

    /** Compaction removes a record only for a later one of its key, which may be a tombstone that has itself expired. */
    private boolean isCompactedAway(ConsumerRecord<byte[], byte[]> original) {
        TopicPartition partition = new TopicPartition(original.topic(), original.partition());
        SourceView view = context.watch().view();
        SourceTopic topic = view == null ? null : view.topics().get(original.topic());
        if (topic == null || original.partition() >= topic.partitionCount()) {
            return false;
        }
        Admin admin = context.source().readingAdmin();
        if (original.offset()
                >= sourceEnds.computeIfAbsent(
                        partition,
                        key -> AdminCalls.stableEnds(admin, List.of(key)).get(key))) {
            return false;
        }
        return sourceReader
                                .cursor(partition, original.offset(), original.offset() + 1)
                                .next()
                        == null
                && original.offset()
                        >= AdminCalls.beginnings(admin, List.of(partition)).get(partition);
    }

    private List<KeyScan> scansFor(Batch batch, Lane lane, Outgoing outgoing) {
        ConsumerRecord<byte[], byte[]> original = outgoing.transfer.record;
        if (!readsTarget) {
            TopicPartition partition = new TopicPartition(original.topic(), original.partition());
            return !context.watch().topicNames().contains(original.topic())
                    ? List.of()
                    : List.of(batch.scans()
                            .computeIfAbsent(partition, key -> onSource(batch, lane, key, outgoing.transfer.topic))
                            .scan());
        }
        Link.Shape shape = outgoing.link.shape();
        IntStream partitions = outgoing.partition() == Outgoing.ANY_PARTITION && shape != null
                ? IntStream.range(0, shape.partitions())
                : IntStream.of(outgoing.partition());
        return partitions
                .mapToObj(number -> batch.scans()
                        .computeIfAbsent(
                                new TopicPartition(outgoing.link.target(), number),
                                key -> onTarget(batch, key, outgoing))
                        .scan())
                .toList();
    }

    private Followed onTarget(Batch batch, TopicPartition partition, Outgoing first) {
        Link link = first.link;
        SourceTopic topic = first.transfer.topic;
        Place source = Place.of(context.source().identity().orElseThrow(), link.source());
        KeyScan scan = new KeyScan(context.target(), targetReader, partition, 0, batch.keys(), (history, record) -> {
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
                record -> write(new Outgoing(
                        new Transfer(record.offset(), record, topic, true, System.nanoTime()),
                        link,
                        new Outgoing.Content(
                                record.key(),
                                record.value(),
                                List.of(record.headers().toArray()),
                                record.timestamp(),
                                record.partition()),
                        Partitioning.PRESERVE)));
    }

    private Followed onSource(Batch batch, Lane lane, TopicPartition partition, SourceTopic topic) {
        long from = lane.unsent()
                .map(letter -> letter.record)
                .filter(record -> record.partition() == partition.partition()
                        && record.topic().equals(partition.topic()))
                .mapToLong(ConsumerRecord::offset)
                .min()
                .orElse(0);
        KeyScan scan = new KeyScan(
                context.source(),
                sourceReader,
                partition,
                from,
                batch.keys(),
                (history, record) -> history.onSource(
                        Digest.of(record.key()),
                        new KeyHistory.Version(record.partition(), record.offset(), record.timestamp()),
                        record.offset()));
        return new Followed(scan, record -> {
            Transfer again = new Transfer(record.offset(), record, topic, true, System.nanoTime());
            context.path().process(again.begin());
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

    private void write(Outgoing outgoing) {
        try {
            await(() -> outgoing.address(context.tuning(), System.currentTimeMillis()) && producer.send(outgoing));
        } catch (RecordFault | Delivery.Refusal e) {
            throw new KafkaException("a later record of a replayed key could not be written again", e);
        }
    }

    private static void await(BooleanSupplier done) {
        long deadline = System.nanoTime() + WRITE_TIMEOUT.toNanos();
        while (!done.getAsBoolean()) {
            if (System.nanoTime() - deadline > 0 || Thread.currentThread().isInterrupted()) {
                throw new org.apache.kafka.common.errors.TimeoutException(
                        "a later record of a replayed key was not written again in time");
            }
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(1));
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
