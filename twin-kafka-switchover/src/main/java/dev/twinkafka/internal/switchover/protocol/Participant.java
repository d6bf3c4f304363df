package dev.twinkafka.internal.switchover.protocol;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.twinkafka.internal.control.ControlRecord;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** One member, which is an instance or a command: what it may believe from what it has read, and what it has to write. Any thread may use it. Times are monotonic nanoseconds. */
public final class Participant {

    /**
     * For how long after it was sent a heartbeat that has come back lets the instance work. That is shorter than the
     * lease, so the instance holds before the others give it up.
     */
    public static final Duration VALIDITY = Duration.ofSeconds(6);

    /** An instance that knows of a forced move needs about this long to tell a cluster that has just returned. */
    private static final Duration LEAST_PATIENCE = Duration.ofSeconds(5);

    /** Well within the minute of heartbeats that a new member reads. */
    private static final Duration USES_AGAIN = Duration.ofSeconds(20);

    /**
     * Who a member is.
     *
     * @param observer whether it has no clients to move
     */
    public record Identity(String id, String application, boolean observer) {}

    /**
     * @param learning whether the active cluster is not known well enough to send or listen
     * @param move the one under way
     * @param callOff why this member wants it called off
     */
    record Orders(
            boolean learning,
            InstanceState.Lease lease,
            @Nullable Move move,
            @Nullable String callOff) {}

    private final Identity identity;

    private final MoveLogs logs;

    private final Duration timeout;

    private final long patience;

    private final NavigableMap<Long, Long> sentAt = new TreeMap<>();

    private final long[] usesSentAt = new long[2];
    private long beats;

    private long validUntil;

    private boolean learning = true;

    private Step completed = Step.NONE;

    private @Nullable Long oneAnsweredAt;

    /** @param patience how long to wait for the second cluster once one has answered */
    public Participant(Identity identity, MoveLogs logs, Duration timeout, Duration patience, long now) {
        this.identity = identity;
        this.logs = logs;
        this.timeout = timeout;
        this.patience = Math.max(patience.toNanos(), LEAST_PATIENCE.toNanos());
        this.validUntil = now;
    }

    String id() {
        return identity.id();
    }

    public MoveLogs logs() {
        return logs;
    }

    Duration timeout() {
        return timeout;
    }

    Duration patience() {
        return Duration.ofNanos(patience);
    }

    /** The shorter of its own and the command's. */
    Duration timeoutOf(Move move) {
        return timeout.compareTo(move.timeout()) < 0 ? timeout : move.timeout();
    }

    /** What to write to one cluster now: what only the other has, and a heartbeat. */
    public synchronized List<ControlRecord> due(boolean onStandby, Report report, long now) {
        MoveLog log = logs.of(onStandby);
        int side = onStandby ? 1 : 0;
        List<ControlRecord> records =
                new ArrayList<>(logs.missingOn(onStandby, !identity.observer() && !learning && isConfirmed(now)));
        if (!identity.observer()
                && (!report.uses().equals(log.usesOf(id())) || now - usesSentAt[side] >= USES_AGAIN.toNanos())) {
            usesSentAt[side] = now;
            records.add(report.uses().toRecord(log.name(), id()));
        }
        completed = report.step();
        Move move = log.move(report.move());
        if (move != null && !move.ended() && log.isOrphan(move) && !learning && !mayBeCommitted(move, now)) {
            records.add(Move.callOff(move.names(), move.id(), Move.LOST, true));
        } else if (move != null && report.callOff() != null) {
            records.add(Move.callOff(
                    move.names(),
                    move.id(),
                    report.callOff() + " " + identity.application() + " (" + id() + ") called it off in the phase "
                            + move.step().phase() + ".",
                    false));
        }
        log.lostCallOffs(now)
                .forEach(off -> records.add(Move.callOff(off.names(), off.id(), requireNonNull(off.callOff()), true)));
        records.add(new Member(
                        id(),
                        nextBeat(now),
                        identity.application(),
                        identity.observer(),
                        report.epoch(),
                        report.move(),
                        report.step(),
                        report.problems(),
                        false)
                .toRecord(log.name()));
        return records;
    }

    /** Whether a record is written so often that it belongs in the heartbeat topic. */
    public static boolean isHeartbeat(ControlRecord record) {
        return record.kind().equals(Member.KIND) || record.kind().equals(Uses.KIND);
    }

    public boolean isOwnHeartbeat(ControlRecord record) {
        return record.kind().equals(Member.KIND)
                && record.key().equals(List.of(logs.primary().name(), id()));
    }

    public List<ControlRecord> farewell() {
        return Member.farewell(logs.primary().name(), id());
    }

    private long nextBeat(long now) {
        while (!sentAt.isEmpty() && now - sentAt.firstEntry().getValue() >= MoveLog.LEASE.toNanos()) {
            sentAt.pollFirstEntry();
        }
        sentAt.put(++beats, now);
        return beats;
    }

    synchronized Orders decide(long now) {
        // Before the logs are asked: a heartbeat that was read back vouches only for what precedes it.
        Long newest = newer(proof(false, now), proof(true, now));
        if (now - validUntil >= 0) {
            learning = true;
            oneAnsweredAt = null;
        }
        if (newest != null) {
            oneAnsweredAt = requireNonNullElse(oneAnsweredAt, now);
            validUntil = newest + VALIDITY.toNanos();
        }
        MoveLogs.Active active = logs.active();
        learning = doubt(now) != null || (learning && (newest == null || !mayBegin(active, now)));

        MoveLog source = logs.of(active.onStandby());
        Move move = source.open(active.epoch());
        // A commit that came between the two questions would otherwise look like no move at all.
        return !logs.active().equals(active)
                ? decide(now)
                : new Orders(
                        learning,
                        new InstanceState.Lease(active, isConfirmed(now), validUntil),
                        move,
                        move == null || learning ? null : overdue(move, source, now));
    }

    /** The time of a heartbeat that has come back lately enough to give a lease. */
    private @Nullable Long proof(boolean standby, long now) {
        Long at = heardAllUntil(standby);
        return at != null && now - at < VALIDITY.toNanos() ? at : null;
    }

    private static @Nullable Long newer(@Nullable Long one, @Nullable Long other) {
        return one == null || (other != null && other - one > 0) ? other : one;
    }

    private boolean mayBegin(MoveLogs.Active active, long now) {
        Long here = proof(active.onStandby(), now);
        Long there = proof(!active.onStandby(), now);
        // Only the cluster that a planned move has left is sure to know of it, so no client goes there unheard.
        boolean enoughAnswer =
                (here != null && (there != null || logs.of(!active.onStandby()).isGone()))
                        || ((here != null || identity.observer())
                                && now - requireNonNull(oneAnsweredAt) >= patience
                                && !logs.isCatchingUp());
        // New topics may be ones that were deleted, which running instances are about to fill again.
        return enoughAnswer
                && (here == null || logs.of(active.onStandby()).hasHeardAll(now))
                && (there == null || logs.of(!active.onStandby()).hasHeardAll(now));
    }

    /** Why what the control topics say cannot be the last word; null if nothing speaks against it. */
    public synchronized @Nullable String doubt(long now) {
        MoveLogs.Active active = logs.active();
        MoveLog source = logs.of(active.onStandby());
        if (source.isGone()
                || active.certainty() == ActiveCluster.Certainty.ELSEWHERE
                || (active.certainty() == ActiveCluster.Certainty.UNHEARD && !identity.observer())) {
            return "The active cluster"
                    + Optional.ofNullable(logs.find().activation())
                            .map(Activation::cluster)
                            .map(cluster -> ", " + cluster + ",")
                            .orElse("")
                    + " is none of those that this application can use. Give it that cluster's address, or name another with switchover --force --to <cluster>.";
        }
        Move move = source.open(active.epoch());
        String unknown = logs.highestReported() > active.epoch()
                ? "An instance has reported epoch " + logs.highestReported()
                        + ", of which the control topic has no record, as after its deletion."
                : (move != null && source.isOrphan(move) && mayBeCommitted(move, now))
                                || (learning && logs.hearsOfUnknownMove(now))
                        ? "The control topic was deleted during a move, whose outcome is not known here."
                        : null;
        return unknown == null
                ? null
                : unknown
                        + " A running instance that has the record puts it back. If none does, name the active cluster with switchover --force --to <cluster>.";
    }

    /** A commit needs every instance to hold its sends. An observer may have missed that they do. */
    private boolean mayBeCommitted(Move move, long now) {
        return !move.dryRun()
                && (identity.observer()
                        ? logs.instances(false, now).stream()
                                .anyMatch(member -> member.move().equals(move.id()))
                        : completed == Step.HOLD
                                || logs.primary().anyHoldsFor(move)
                                || logs.standby().anyHoldsFor(move));
    }

    /** When the last heartbeat that came back from a cluster was sent. All that was written there before has been read. */
    private synchronized @Nullable Long heardAllUntil(boolean standby) {
        Member own = logs.of(standby).member(id());
        return own == null ? null : sentAt.get(own.beat());
    }

    /** Until when every member that may be working has been heard, on both clusters; null if that cannot be said yet. */
    @Nullable
    Long heardAllUntil() {
        Long one = heardAllUntil(false);
        Long other = heardAllUntil(true);
        return one == null
                        || other == null
                        || !logs.primary().hasHeardAll(one)
                        || !logs.standby().hasHeardAll(other)
                ? null
                : one - other < 0 ? one : other;
    }

    /** Whether no later move can be unknown. */
    boolean isConfirmed(long now) {
        return (hasAnswered(false, now) || logs.primary().isGone())
                && (hasAnswered(true, now) || logs.standby().isGone());
    }

    public boolean hasAnswered(boolean standby, long now) {
        Long at = heardAllUntil(standby);
        return at != null && now - at < MoveLog.LEASE.toNanos();
    }

    private @Nullable String overdue(Move move, MoveLog source, long now) {
        Member coordinator = source.member(move.coordinator());
        // Its first heartbeat is in another topic than the move, and may be read later.
        if (!source.isAlive(move.coordinator(), now)
                && (coordinator != null || now - move.seenAt() >= MoveLog.BEAT.toNanos())) {
            return "The command that began it has stopped or gone silent.";
        }
        if (coordinator != null && coordinator.outdated()) {
            return "The command that began it is of an older release. Upgrade it.";
        }
        Duration limit = timeoutOf(move);
        return move.step().reaches(Step.PAUSE) && now - move.pausedAt() >= limit.toNanos()
                ? "It did not finish within " + limit.toMillis() + " ms (twin-kafka.switchover.timeout)."
                : null;
    }
}
