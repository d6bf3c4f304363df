package dev.twinkafka.internal.path.forward;

import static java.util.Objects.requireNonNull;

import dev.twinkafka.internal.batches.Batch;
import dev.twinkafka.internal.batches.BatchReader;
import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.status.Outcome;
import dev.twinkafka.internal.status.RouteMetrics;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.Node;
import org.jspecify.annotations.Nullable;

/** Fetches batches from the source, and puts those that may be forwarded or rewritten into their lanes. */
final class BatchIntake implements AutoCloseable {
    private static final int MAX_FETCH_BYTES = 8 << 20;
    private static final int PARTITION_BYTES = 1 << 20;

    /** A fetch that went out without a busy lane must not idle at the broker for long. */
    private static final int BUSY_WAIT_MS = 20;

    private static final int IDLE_WAIT_MS = 500;
    private static final long LEADERLESS_NANOS = TimeUnit.SECONDS.toNanos(5);

    /** A broker looks into the log of every partition that is asked for, even once its answer is full. */
    private static final int LANES_WHEN_BEHIND = 32;

    private static final long ASK_ALL_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    private record Fetch(
            Node leader,
            int maxBytes,
            Map<BatchReader.Position, BatchLane> lanes,
            CompletableFuture<Map<BatchReader.Position, BatchReader.Fetched>> answer) {}

    private final Cluster source;
    private final String clientId;
    private final long maxBytes;
    private final BatchRules rules;
    private final Leaders leaders;
    private final RouteMetrics metrics;
    private final Runnable wake;
    private final Map<Node, Fetch> fetches = new HashMap<>();
    /** The brokers whose last answer was about full. */
    private final Set<Node> behind = new HashSet<>();

    private final Map<Node, Long> askedAllAt = new HashMap<>();
    private final Map<BatchLane, Long> leaderlessSince = new WeakHashMap<>();

    /** The answers that lanes have batches of. One batch keeps its whole answer in memory. */
    private final Set<byte[]> held = Collections.newSetFromMap(new IdentityHashMap<>());

    private @Nullable BatchReader reader;

    BatchIntake(
            Cluster source,
            String clientId,
            long maxBytes,
            BatchRules rules,
            Leaders leaders,
            RouteMetrics metrics,
            Runnable wake) {
        this.source = source;
        this.clientId = clientId;
        this.maxBytes = maxBytes;
        this.rules = rules;
        this.leaders = leaders;
        this.metrics = metrics;
        this.wake = wake;
    }

    /**
     * Returns whether any batch came.
     *
     * @param toRecords told of a lane whose next few records are for the record path
     */
    boolean collect(long now, java.util.function.Consumer<BatchLane> toRecords) {
        boolean came = false;
        for (Iterator<Fetch> each = fetches.values().iterator(); each.hasNext(); ) {
            Fetch fetch = each.next();
            if (fetch.answer().isDone()) {
                each.remove();
                long fetchedAt = System.nanoTime();
                noteWhetherFull(fetch);
                for (Map.Entry<BatchReader.Position, BatchReader.Fetched> answer :
                        fetch.answer().join().entrySet()) {
                    BatchLane lane = requireNonNull(fetch.lanes().get(answer.getKey()));
                    List<Batch> batches = answer.getValue().batches();
                    lane.sourceEnd = answer.getValue().end();
                    batches.stream().findFirst().ifPresent(batch -> held.add(batch.memory()));
                    if (lane.mode() == BatchLane.Mode.BATCHES && lane.position().equals(answer.getKey())) {
                        take(lane, answer.getValue(), now, fetchedAt, toRecords);
                        came |= !batches.isEmpty();
                    }
                }
            }
        }
        return came;
    }

    private void noteWhetherFull(Fetch fetch) {
        long bytes = fetch.answer().join().values().stream()
                .flatMap(fetched -> fetched.batches().stream())
                .mapToLong(Batch::size)
                .sum();
        if (bytes > fetch.maxBytes() / 2) {
            behind.add(fetch.leader());
        } else {
            behind.remove(fetch.leader());
        }
    }

    /** Whatever is out of the ordinary goes to the record path, whose consumer knows gaps, truncations and refusals. */
    private void take(
            BatchLane lane,
            BatchReader.Fetched fetched,
            long now,
            long fetchedAt,
            java.util.function.Consumer<BatchLane> toRecords) {
        if (fetched.error() != null) {
            leaders.forget(lane.source);
        }
        if (fetched.error() != null || !lane.choice.worthForwarding(fetched.batches())) {
            lane.finish();
            return;
        }
        long position = lane.position().offset();
        for (Batch batch : fetched.batches()) {
            boolean begun = batch.baseOffset() >= 0 && batch.baseOffset() < position && batch.nextOffset() > position;
            BatchRules.Verdict verdict = batch.baseOffset() == position || begun
                    ? rules.judge(lane.source, batch, fetchedAt)
                    : BatchRules.Verdict.DECODE;
            if (verdict == BatchRules.Verdict.REWRITE) {
                lane.window().addOriginal(batch, now);
            } else if (verdict == BatchRules.Verdict.FORWARD && !begun && !lane.mustAnnounce) {
                lane.window().add(batch, now);
            } else if (begun ? !lane.inRun() && batch.intact() : verdict == BatchRules.Verdict.FORWARD) {
                // The rest of a batch that is begun goes as records, and so does the one that announces the runs.
                lane.mustAnnounce &= begun;
                lane.leaveRecordsAt(batch.nextOffset());
                toRecords.accept(lane);
                return;
            } else if (verdict == BatchRules.Verdict.LOOPED && !begun && !lane.inRun()) {
                metrics.settled(Outcome.LOOPED, batch.count());
                lane.lane.settleBatches(batch.nextOffset(), batch.leaderEpoch());
            } else {
                lane.finish();
                return;
            }
            position = batch.nextOffset();
        }
    }

    /** Asks each broker that has no fetch under way for more, if there is room. */
    void fetch(List<BatchLane> lanes, long now) {
        leaders.update(now);
        Map<Node, List<BatchLane>> byLeader = new HashMap<>();
        for (BatchLane lane : lanes) {
            Node leader = lane.mode() == BatchLane.Mode.BATCHES ? leaderOf(lane, now) : null;
            if (leader != null && !fetches.containsKey(leader)) {
                byLeader.computeIfAbsent(leader, key -> new ArrayList<>()).add(lane);
            }
        }
        leaders.update(now);
        long laneBytes = maxBytes / 2 / Math.max(1, lanes.size());
        int bytes = (int) Math.min(MAX_FETCH_BYTES, maxBytes / 4 / Math.max(1, byLeader.size() + fetches.size()));
        if ((byLeader.isEmpty() && !lanes.isEmpty()) || isFull(lanes)) {
            return;
        }
        byLeader.forEach((leader, ofLeader) -> {
            Map<BatchReader.Position, BatchLane> wanting = new LinkedHashMap<>();
            toAskFor(
                            leader,
                            ofLeader.stream()
                                    .filter(lane -> lane.window().bytes() <= laneBytes)
                                    .toList(),
                            now)
                    .forEach(lane -> wanting.put(lane.position(), lane));
            if (!wanting.isEmpty()) {
                Fetch fetch = new Fetch(
                        leader,
                        bytes,
                        wanting,
                        reader().fetch(
                                        leader,
                                        List.copyOf(wanting.keySet()),
                                        new BatchReader.Limits(
                                                bytes,
                                                Math.max(PARTITION_BYTES, bytes / ofLeader.size()),
                                                wanting.size() < lanes.size() && wanting.size() < ofLeader.size()
                                                        ? BUSY_WAIT_MS
                                                        : IDLE_WAIT_MS)));
                fetches.put(leader, fetch);
                fetch.answer().thenRun(wake);
            }
        });
    }

    /** In random order, since a broker with no room for a session fills its answer in that of the request. */
    private List<BatchLane> toAskFor(Node leader, List<BatchLane> withRoom, long now) {
        List<BatchLane> lanes = new ArrayList<>(withRoom);
        Collections.shuffle(lanes);
        if (behind.contains(leader) && now - askedAllAt.getOrDefault(leader, now) < ASK_ALL_NANOS) {
            List<BatchLane> some = lanes.stream()
                    .filter(lane -> lane.sourceEnd > lane.position().offset())
                    .limit(LANES_WHEN_BEHIND)
                    .toList();
            if (some.size() == LANES_WHEN_BEHIND) {
                return some;
            }
        }
        askedAllAt.put(leader, now);
        return lanes;
    }

    private @Nullable Node leaderOf(BatchLane lane, long now) {
        Node leader = leaders.of(lane.source);
        if (leader == null && now - leaderlessSince.computeIfAbsent(lane, key -> now) > LEADERLESS_NANOS) {
            lane.finish();
        }
        if (!leaderlessSince.isEmpty() && (leader != null || lane.mode() != BatchLane.Mode.BATCHES)) {
            leaderlessSince.remove(lane);
        }
        return leader;
    }

    /** Recycles the answers that no lane has a batch of, and returns whether the rest leave no room for more. */
    boolean isFull(List<BatchLane> lanes) {
        Set<byte[]> unused = Collections.newSetFromMap(new IdentityHashMap<>());
        unused.addAll(held);
        lanes.forEach(lane -> lane.window().forEachBatch(batch -> unused.remove(batch.memory())));
        for (byte[] memory : unused) {
            held.remove(memory);
            Optional.ofNullable(reader).ifPresent(open -> open.recycle(memory));
        }
        return held.stream().mapToLong(memory -> memory.length).sum() > maxBytes * 3 / 4;
    }

    private BatchReader reader() {
        if (reader == null || reader.closed()) {
            reader = new BatchReader(source.consumerSettings(), clientId, IsolationLevel.READ_COMMITTED);
        }
        return reader;
    }

    @Override
    public void close() {
        Optional.ofNullable(reader).ifPresent(BatchReader::close);
    }
}
