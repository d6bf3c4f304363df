package dev.twinkafka.internal.switchover.protocol;

import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Decides what one instance may do, from what it has read. Any thread may use it. Times are monotonic nanoseconds. */
public final class Participant {

    /**
     * How long a decision holds. With a beat it is shorter than the lease, so an instance that others may have given up
     * learns the active cluster again before it goes on.
     */
    public static final Duration VALIDITY = Duration.ofSeconds(4);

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
    private long beats;
    private long firstFreshBeat = 1;

    private long decidedAt;
    private boolean learning = true;
    private @Nullable Long oneAnsweredAt;

    /** @param patience how long to wait for the second cluster once one has answered */
    public Participant(String id, MoveLogs logs, Duration timeout, Duration patience, long now) {
        this.id = id;
        this.logs = logs;
        this.timeout = timeout;
        this.patience = patience.toNanos();

        this.decidedAt = now;
    }

    /** The number for a report that is about to be written. */
    public synchronized long nextBeat() {
        return ++beats;
    }

    /** Ask at least every second. */
    public synchronized Orders decide(long now) {
        if (now - decidedAt >= VALIDITY.toNanos()) {
            learning = true;

            oneAnsweredAt = null;
            firstFreshBeat = beats + 1;
        }
        decidedAt = now;
        // Before the logs are asked: a report that was read back vouches only for what precedes it.
        long answered =
                Stream.of(false, true).filter(side -> hasAnswered(side, now)).count();
        oneAnsweredAt = answered > 0 && oneAnsweredAt == null ? Long.valueOf(now) : oneAnsweredAt;
        learning &= answered < 2 && (oneAnsweredAt == null || now - oneAnsweredAt < patience);
        MoveLogs.Active active = logs.active();
        MoveLog source = logs.of(active.onStandby());
        Move move = source.open(active.epoch());
        // A commit that came between the two questions would otherwise look like no move at all.
        return !logs.active().equals(active)
                ? decide(now)
                : new Orders(
                        learning,
                        active,
                        answered == 2,
                        move,
                        move == null || learning ? null : overdue(move, source, now));
    }

    public synchronized boolean hasAnswered(boolean standby, long now) {
        MoveLog log = logs.of(standby);
        Member own = log.member(id);
        return own != null && own.beat() >= firstFreshBeat && log.isAlive(id, now);
    }

    private @Nullable String overdue(Move move, MoveLog source, long now) {
        if (!source.isAlive(move.coordinator(), now)) {
            return "The command that began it has stopped or gone silent.";
        }
        Duration limit = Collections.min(List.of(timeout, move.timeout()));
        return move.step().reaches(Step.PAUSE) && now - move.pausedAt() >= limit.toNanos()
                ? "It did not finish within " + limit.toMillis() + " ms (twin-kafka.switchover.timeout)."
                : null;
    }
}
