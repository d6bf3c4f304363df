package dev.twinkafka.internal.path.delivery;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.problem.Problem;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The times that both paths go by, the one for records and the one for whole batches. */
public final class Patience {

    /** How often a path looks over its lanes. */
    public static final long REVIEW_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
    /** A target that neither takes nor refuses records raises no error, so a silence this long is the sign. */
    public static final long STALL_NANOS = TimeUnit.SECONDS.toNanos(5);
    /** Where the cluster answers and some partitions do not, those then make room for the rest. */
    public static final long STUCK_NANOS = TimeUnit.SECONDS.toNanos(15);
    /** An outage can outlast the broker's memory of a producer, so one that waits this long is replaced. */
    public static final long OVERDUE_NANOS = TimeUnit.MINUTES.toNanos(5);
    /** A copy of this age may not be remembered: it is half of a broker's default {@code producer.id.expiration.ms}. */
    public static final long OLD_MILLIS = TimeUnit.HOURS.toMillis(12);
    /** How long a success proves that the broker knows its producer. With that age, still well within the day. */
    public static final long PROOF_NANOS = TimeUnit.HOURS.toNanos(1);

    private Patience() {}

    /** Null unless the target has been silent for too long. */
    public static @Nullable Problem stall(Cluster target, long unansweredNanos) {
        return unansweredNanos > STALL_NANOS
                ? Problem.outage(target, "it has not acknowledged records for over 5 s")
                : null;
    }
}
