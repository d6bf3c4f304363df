package dev.twinkafka.internal.topic;

import static java.util.Objects.requireNonNullElse;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.provenance.Provenance;
import dev.twinkafka.internal.provenance.TopicLocation;
import dev.twinkafka.internal.route.Route;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** Decides whether copying a record of one source topic would send it round in a circle. */
public final class LoopGuard {

    private final TopicLocation source;

    private final TopicLocation sameNameOnTarget;

    private final boolean prevents;

    private final boolean byPattern;
    private final int maxHops;

    /** Both clusters must have told their identities. */
    public LoopGuard(Route route, String topic, Cluster from, Cluster to) {
        this.source = TopicLocation.of(from, topic);
        this.sameNameOnTarget = TopicLocation.of(to, topic);
        this.prevents = route.loopPrevention();
        this.maxHops = requireNonNullElse(route.maxHops(), Integer.MAX_VALUE);
        this.byPattern = route.source().topics().isPattern();
    }

    public TopicLocation source() {
        return source;
    }

    /** The record's provenance if it is a copy; null if it is new, whatever headers it inherited. */
    public @Nullable Provenance history(ConsumerRecord<byte[], byte[]> record) {
        Provenance provenance = Provenance.of(record);
        return provenance != null && (provenance.isCopyAt(source) || provenance.isCopyAt(sameNameOnTarget))
                ? provenance
                : null;
    }

    /** Whether the record has crossed as many routes as this one allows. */
    public boolean outOfHops(@Nullable Provenance history) {
        return history != null && history.places() >= maxHops;
    }

    /** Whether the record may go to no topic of the target: it has been there, or has used up the route's hops. */
    public boolean wouldLoopToCluster(@Nullable Provenance history) {
        if (outOfHops(history)) {
            return true;
        }
        // A copy sealed for the target and read from the source: the two are one cluster under two identities.
        return prevents
                && byPattern
                && history != null
                && (history.hasBeenIn(sameNameOnTarget, true) || history.isCopyAt(sameNameOnTarget));
    }

    /** The same for all the records that one bridge has brought straight from a place. */
    public boolean barsCopiesFrom(TopicLocation origin, TopicLocation target) {
        return maxHops == 1
                || (prevents && origin.cluster() == target.cluster() && (byPattern || origin.equals(target)));
    }

    public boolean wouldLoopTo(@Nullable Provenance history, TopicLocation target) {
        return prevents && history != null && (history.hasBeenIn(target, false) || history.isCopyAt(target));
    }
}
