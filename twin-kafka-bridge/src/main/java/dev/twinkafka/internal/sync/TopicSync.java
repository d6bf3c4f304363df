package dev.twinkafka.internal.sync;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.ClusterPair;
import dev.twinkafka.internal.path.delivery.CheckpointLog;
import dev.twinkafka.internal.problem.Problem;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.status.Notices;
import dev.twinkafka.internal.sync.topic.TargetUpdate;
import dev.twinkafka.internal.topic.SourceView;
import dev.twinkafka.internal.topic.TargetLink;
import dev.twinkafka.internal.topic.TargetTopics;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.apache.kafka.common.KafkaException;

/** Identifies a route's target cluster, and creates, grows and reconfigures its topics to follow their sources. */
public final class TopicSync implements Job {

    /** How soon to look again after a topic was created or grown. */
    private static final Duration AFTER_CHANGE = Duration.ofMillis(50);

    private static final long SETTINGS_INTERVAL_NANOS = TimeUnit.SECONDS.toNanos(15);

    private final Route route;
    private final ClusterPair clusters;
    private final SourceWatch source;
    private final TargetTopics targets;
    private final CheckpointLog checkpoints;

    private final Notices notices;
    private final Duration interval;

    private boolean identified;
    private volatile long settingsReadAt = System.nanoTime();
    private volatile boolean checked;

    public TopicSync(
            Route route,
            ClusterPair clusters,
            SourceWatch source,
            TargetTopics targets,
            CheckpointLog checkpoints,
            Notices notices,
            Duration interval) {
        this.route = route;
        this.clusters = clusters;
        this.source = source;
        this.targets = targets;
        this.checkpoints = checkpoints;

        this.notices = notices;
        this.interval = interval;
    }

    @Override
    public Duration run() {
        try {
            identify();
            SourceView view = source.view();
            if (!identified || view == null || !source.mayRead()) {
                return targets.outage() == null && source.problems().findAny().isEmpty() ? Duration.ofMillis(20) : SOON;
            }
            checkpoints.look();
            Duration wait = refresh(view, System.nanoTime() - settingsReadAt > SETTINGS_INTERVAL_NANOS);
            targets.outage(null);
            return wait;
        } catch (KafkaException e) {
            targets.outage(Problem.outage(clusters.target(), e));
            return SOON;
        }
    }

    private void identify() {
        // Asking for it checks that the address leads to the cluster that it first did.
        clusters.target().writingAdmin();
        List<Cluster> alike = clusters.lookalikes();
        if (!alike.isEmpty()) {
            targets.outage(Problem.blocked("Both clusters have the identity '"
                    + alike.get(0).identity().orElseThrow()
                    + "', so a copy could not be told from its original. If they really are two, set "
                    + alike.get(0).clusterName().key("kafka.cluster.identity") + " and "
                    + alike.get(1).clusterName().key("kafka.cluster.identity") + " to different names."));
        } else if (!identified || !source.mayRead()) {
            targets.outage(null);
            if (!identified && clusters.distinct()) {
                identified = true;
                source.lookAgain();
            }
        }
    }

    /** Brings the targets up to date now. A new topic takes a second pass to be seen. */
    public void finish(SourceView view) {
        for (int pass = 0; pass < 20 && refresh(view, true).equals(AFTER_CHANGE); pass++) {
            LockSupport.parkNanos(AFTER_CHANGE.toNanos());
        }
    }

    /** Returns when the next pass is due. */
    private synchronized Duration refresh(SourceView view, boolean settingsDue) {
        List<TargetLink> links = targets.linksInUse(view);
        boolean changed =
                new TargetUpdate(clusters, view, targets.pairings(), route, notices).shape(links, settingsDue);
        notices.differences(targets.differences());
        checked |= !changed;
        if (settingsDue) {
            settingsReadAt = System.nanoTime();
        }
        return changed ? AFTER_CHANGE : links.stream().anyMatch(link -> link.shape() == null) ? SOON : interval;
    }

    /** Whether the targets have been looked at, so that one which was deleted has been noticed. */
    public boolean checked() {
        return checked;
    }

    @Override
    public Stream<Problem> problems() {
        return Stream.ofNullable(targets.outage());
    }
}
