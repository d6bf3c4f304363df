package dev.twinkafka.internal.switchover.protocol;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Decides what one instance may do, from what it has read. Any thread may use it. Times are monotonic nanoseconds. */
public final class Participant {

    /**
     * For how long after it was sent a heartbeat that has come back lets the instance work. That is shorter than the
     * lease, so the instance holds before the others give it up.
     */
    public static final Duration VALIDITY = Duration.ofSeconds(6);

    /** An instance that knows of a forced move needs about this long to tell a cluster that has just returned. */
    private static final Duration LEAST_PATIENCE = Duration.ofSeconds(5);

    /**
     * @param learning whether the active cluster is not known well enough to send or listen
     * @param move the one under way
     * @param callOff why this instance wants it called off. It goes on obeying until it reads an outcome
     */
    public record Orders(
            boolean learning,
            MoveLogs.Active active,
            boolean confirmed,
            @Nullable Move move,
            @Nullable String callOff) {

        public Step step() {
            return move == null ? Step.NONE : move.step();
        }

        public String moveId() {
            return move == null ? "" : move.id();
        }
    }

    private final String id;

    private final MoveLogs logs;

    private final Duration timeout;

    private final long patience;

    private final NavigableMap<Long, Long> sentAt = new TreeMap<>();

    private long beats;

    private long validUntil;

    private boolean learning = true;

    private boolean learnedOnce;

    private @Nullable Long oneAnsweredAt;

    /** @param patience how long to wait for the second cluster once one has answered */
    public Participant(String id, MoveLogs logs, Duration timeout, Duration patience, long now) {
        this.id = id;
        this.logs = logs;
        this.timeout = timeout;
        this.patience = Math.max(patience.toNanos(), LEAST_PATIENCE.toNanos());
        this.validUntil = now;
    }

    String id() {
        return id;
    }

    /** The number for a heartbeat that is about to be written. */
    public synchronized long nextBeat(long now) {
        while (!sentAt.isEmpty() && now - sentAt.firstEntry().getValue() >= MoveLog.LEASE.toNanos()) {
            sentAt.pollFirstEntry();
        }
        sentAt.put(++beats, now);
        return beats;
    }

    /** Until when the last decision holds. */
    public synchronized long validUntil() {
        return validUntil;
    }

    public synchronized Orders decide(long now) {
        // Before the logs are asked: a heartbeat that was read back vouches only for what precedes it.
        List<Long> proofs = Stream.of(false, true)
                .flatMap(side -> Stream.ofNullable(heardAllUntil(side)))
                .filter(at -> now - at < VALIDITY.toNanos())
                .toList();
        if (now - validUntil >= 0) {
            learning = true;
            oneAnsweredAt = null;
        }
        if (!proofs.isEmpty()) {
            oneAnsweredAt = requireNonNullElse(oneAnsweredAt, now);
            validUntil = now + proofs.stream().mapToLong(at -> at - now).max().orElseThrow() + VALIDITY.toNanos();
        }
        MoveLogs.Active active = logs.active();
        learning = doubt() != null || (learning && (proofs.isEmpty() || !mayBegin(active, proofs.size() == 2, now)));
        learnedOnce |= !learning;
        MoveLog source = logs.of(active.onStandby());
        Move move = source.open(active.epoch());
        // A commit that came between the two questions would otherwise look like no move at all.
        return !logs.active().equals(active)
                ? decide(now)
                : new Orders(
                        learning,
                        active,
                        hasAnswered(false, now) && hasAnswered(true, now),
                        move,
                        move == null || learning ? null : overdue(move, source, now));
    }

    private boolean mayBegin(MoveLogs.Active active, boolean bothAnswer, long now) {
        long waited = now - requireNonNull(oneAnsweredAt);
        // New topics may be ones that were deleted, which running instances are about to fill again.
        boolean mayBeEmptied = !learnedOnce && active.activation() == null && !logs.isEstablished();
        return (bothAnswer || (waited >= patience && !logs.isCatchingUp()))
                && (!mayBeEmptied || waited >= VALIDITY.toNanos())
                && !logs.hearsOfUnknownMove(now);
    }

    /** Why what the control topics say cannot be the last word; null if nothing speaks against it. */
    public @Nullable String doubt() {
        long reported = logs.highestReported();
        return reported <= logs.active().epoch()
                ? null
                : "An instance has reported epoch " + reported
                        + ", of which the control topic has no record, as after its deletion. A running instance puts the record back."
                        + " If none runs, name the active cluster with switchover --force --to <cluster>.";
    }

    /** When the last heartbeat that came back from a cluster was sent. All that was written there before has been read. */
    private synchronized @Nullable Long heardAllUntil(boolean standby) {
        Member own = logs.of(standby).member(id);
        return own == null ? null : sentAt.get(own.beat());
    }

    /** The same for both clusters. */
    @Nullable
    Long heardAllUntil() {
        Long one = heardAllUntil(false);
        Long other = heardAllUntil(true);
        return one == null || other == null ? null : one - other < 0 ? one : other;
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
        Duration limit = Collections.min(List.of(timeout, move.timeout()));
        return move.step().reaches(Step.PAUSE) && now - move.pausedAt() >= limit.toNanos()
                ? "It did not finish within " + limit.toMillis() + " ms (twin-kafka.switchover.timeout)."
                : null;
    }
}
