package dev.twinkafka.internal.switchover.protocol;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.twinkafka.internal.cluster.ClusterIdentity;
import dev.twinkafka.internal.control.ControlRecord;
import dev.twinkafka.internal.place.TopicPlaces;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What one cluster's control topic says of one switchover name. Any thread may use it. Times are monotonic nanoseconds. */
public final class MoveLog {

    /** How often a member reports. */
    public static final Duration BEAT = Duration.ofSeconds(2);

    /** A member that has been silent this long counts as gone. */
    public static final Duration LEASE = Duration.ofSeconds(8);

    static final Duration LONG_AGO = LEASE.multipliedBy(10);

    private record Heard(Member member, long at) {}

    private final String name;
    private final Map<String, Heard> members = new TreeMap<>();
    private final Map<String, Uses> uses = new HashMap<>();
    private final Map<String, Move> moves = new LinkedHashMap<>();
    private final Set<List<String>> moveKeys = new LinkedHashSet<>();
    /** The offset of each move's first record, by which a topic that is read again is told from a new one. */
    private final Map<String, Long> beginnings = new HashMap<>();

    /** The moves whose records were deleted. One of those may have been an outcome, so a later one need not be the first. */
    private final Set<String> orphans = new HashSet<>();

    private @Nullable Long firstHeardAt;
    private @Nullable Activation highest;
    private @Nullable Activation highestWritten;

    private final Placements placements = new Placements();

    private long highestReported;

    private volatile boolean catchingUp;

    private volatile boolean established;
    private volatile boolean gone;
    private volatile @Nullable ClusterIdentity identity;

    public MoveLog(String name) {
        this.name = name;
    }

    public String name() {
        return name;
    }

    /** @param old whether it is from long before its reader began */
    public synchronized void apply(ControlRecord record, boolean old, long now) {
        if (record.key().size() < 2 || !Move.namesIn(record.key()).contains(name)) {
            return;
        }
        String id = record.key().get(1);
        long at = old ? now - LONG_AGO.toNanos() : now;
        switch (record.kind()) {
            case Member.KIND -> {
                Optional<Member> member = Member.of(record);
                firstHeardAt = requireNonNullElse(firstHeardAt, at);
                highestReported =
                        Math.max(highestReported, member.map(Member::epoch).orElse(0L));
                members.compute(
                        id,
                        (key, before) -> member.map(each -> new Heard(each, at)).orElse(null));
            }
            case TopicPlaces.KIND, Placements.PASSED -> placements.apply(record, at, true);
            case Uses.KIND -> uses.compute(id, (key, before) -> Uses.of(record).orElse(null));
            case Activation.KIND ->
                Activation.of(record).ifPresent(activation -> {
                    highestWritten = activation.replaces(highestWritten) ? activation : highestWritten;
                    activate(activation);
                });
            case Move.KIND -> applyToMove(record, id, at);
            default -> {
                // Another feature's.
            }
        }
    }

    private void activate(Activation activation) {
        highest = activation.replaces(highest) ? activation : highest;
    }

    private void applyToMove(ControlRecord record, String id, long now) {
        if (record.value() == null) {
            moveKeys.remove(record.key());
            return;
        }
        moveKeys.add(record.key());
        Move move = moves.get(id);
        if (record.key().contains(Step.CHECK.name())
                && beginnings.computeIfAbsent(id, key -> record.offset()) == record.offset()) {
            orphans.remove(id);
        }
        if (orphans.contains(id) && !Move.isCertainCallOff(record)) {
            return;
        }
        record.<Optional<Move>>read((key, value) -> {
                    if (move == null) {
                        return key.get(2).equals(Step.CHECK.name())
                                ? Optional.of(Move.begun(name, key, value, now))
                                : Optional.empty();
                    }
                    if (key.get(2).equals(Move.COMMIT) && !move.ended()) {
                        activate(new Activation(
                                move.epoch(),
                                false,
                                false,
                                Long.parseLong(value.get(0)),
                                id,
                                Activation.clusterIn(value, 2)));
                    }
                    return Optional.of(
                            switch (key.get(2)) {
                                case Move.COMMIT -> move.endedBy(null);
                                case Move.OFF -> move.endedBy(value.get(0));
                                default -> move.at(Step.valueOf(key.get(2)), now);
                            });
                })
                .flatMap(Function.identity())
                .ifPresent(changed -> moves.put(id, changed));
    }

    /** The topic has been deleted. What it said is still true, and has to be written again. */
    public synchronized void lost() {
        highestWritten = null;
        established = false;
        firstHeardAt = null;
        orphans.addAll(moves.keySet());
        placements.lost();
        uses.clear();
    }

    public void catchingUp(boolean behind) {
        catchingUp = behind;
    }

    public boolean isCatchingUp() {
        return catchingUp;
    }

    public void identified(ClusterIdentity cluster) {
        identity = cluster;
    }

    /** Null until the cluster has answered. */
    @Nullable
    ClusterIdentity identity() {
        return identity;
    }

    boolean is(@Nullable ClusterIdentity cluster) {
        ClusterIdentity own = identity;
        return own != null && cluster != null && own.matches(cluster);
    }

    /** @param value whether the cluster is retired or dropped, so that nothing waits for it */
    public void gone(boolean value) {
        gone = value;
    }

    public boolean isGone() {
        return gone;
    }

    public void established() {
        established = true;
    }

    /** Whether every member that may still be working has been heard. A new topic may replace one that gave it its lease. */
    synchronized boolean hasHeardAll(long asOf) {
        return established || (firstHeardAt != null && asOf - firstHeardAt >= Participant.VALIDITY.toNanos());
    }

    synchronized boolean isOrphan(Move move) {
        return orphans.contains(move.id());
    }

    /** The moves that were called off in a topic that is gone, and that a member is still waiting in. */
    synchronized List<Move> lostCallOffs(long now) {
        return orphans.isEmpty()
                ? List.of()
                : members.values().stream()
                        .map(Heard::member)
                        .filter(member -> orphans.contains(member.move()) && isAlive(member.id(), now))
                        .map(member -> requireNonNull(moves.get(member.move())))
                        .filter(move -> move.callOff() != null)
                        .distinct()
                        .toList();
    }

    /** Whether an instance, alive or not, last said that it holds its sends for a move. */
    synchronized boolean anyHoldsFor(Move move) {
        return members.values().stream()
                .anyMatch(heard -> !heard.member().observer() && heard.member().hasCompleted(move.id(), Step.HOLD));
    }

    Placements placements() {
        return placements;
    }

    /** The highest epoch that any member has said it is in. */
    synchronized long highestReported() {
        return highestReported;
    }

    /** Null before any move. */
    public synchronized @Nullable Activation highest() {
        return highest;
    }

    /** Whether the topic has no record of its own for this or a later one. */
    public synchronized boolean lacks(Activation activation) {
        return activation.replaces(highestWritten);
    }

    public synchronized @Nullable Move move(String id) {
        return moves.get(id);
    }

    /** The one move away from this cluster that may go on: the first that has not ended. */
    public synchronized @Nullable Move open(long currentEpoch) {
        return moves.values().stream()
                .filter(move -> !move.ended() && move.epoch() == currentEpoch + 1)
                .findFirst()
                .orElse(null);
    }

    /** Why the latest real move from this epoch was called off. */
    public synchronized @Nullable String lastCallOff(long currentEpoch) {
        return moves.values().stream()
                .filter(move -> !move.dryRun() && move.epoch() == currentEpoch + 1)
                .reduce((first, second) -> second)
                .map(Move::callOff)
                .orElse(null);
    }

    /** Its last report, however old; null once it has said farewell. */
    public synchronized @Nullable Member member(String id) {
        Heard heard = members.get(id);
        return heard == null ? null : heard.member();
    }

    public synchronized boolean isAlive(String id, long now) {
        Heard heard = members.get(id);
        return heard != null && now - heard.at() < LEASE.toNanos();
    }

    /** Whether an instance has gone silent with no farewell, or has a clock that makes it look so. */
    public synchronized boolean hasSilentInstance(long now) {
        return members.values().stream()
                .anyMatch(heard ->
                        !heard.member().observer() && !isAlive(heard.member().id(), now));
    }

    /** The living members that have clients to move. */
    public synchronized List<Member> instances(long now) {
        return members.values().stream()
                .map(Heard::member)
                .filter(member -> !member.observer() && isAlive(member.id(), now))
                .toList();
    }

    public synchronized Uses usesOf(String id) {
        return uses.getOrDefault(id, Uses.NOTHING);
    }

    /**
     * Deletions for members that are long gone and for moves that have ended. A move's first record goes first, since the rest mean nothing without it.
     *
     * @param recorded the names whose outcomes are known to have records of their own
     */
    synchronized List<ControlRecord> leftovers(Set<String> recorded, long now) {
        Stream<ControlRecord> ofMembers = members.values().stream()
                .filter(heard -> now - heard.at() >= LONG_AGO.toNanos())
                .flatMap(heard -> Member.farewell(name, heard.member().id()).stream());
        Stream<ControlRecord> ofMoves = moveKeys.stream()
                .filter(key -> recorded.containsAll(Move.namesIn(key)))
                .filter(key -> !moves.containsKey(key.get(1))
                        || (requireNonNull(moves.get(key.get(1))).ended()
                                && now - requireNonNull(moves.get(key.get(1))).seenAt() >= LONG_AGO.toNanos()))
                .map(key -> ControlRecord.of(Move.KIND, key, null));
        return Stream.concat(ofMembers, ofMoves).toList();
    }

    /** Whether the last outcome would outlive the records of its move. */
    synchronized boolean hasRecordedOutcome() {
        return highest == null || !lacks(highest);
    }
}
