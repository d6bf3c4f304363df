package dev.twinkafka.internal.sync;

import dev.twinkafka.bridge.Bridges;
import dev.twinkafka.internal.cluster.ClusterPair;
import dev.twinkafka.internal.problem.Problem;
import dev.twinkafka.internal.status.Notices;
import dev.twinkafka.internal.support.Printable;
import dev.twinkafka.internal.sync.acl.AclChanges;
import dev.twinkafka.internal.sync.acl.AclSync;
import dev.twinkafka.internal.topic.SourceView;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.InterruptException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Syncs a route's ACLs every few seconds. A failure is a notice, since records cross all the same. */
public final class AclSyncJob implements Job {

    private static final Logger LOG = LoggerFactory.getLogger(Bridges.class);
    private static final Duration INTERVAL = Duration.ofSeconds(10);

    private final String route;
    private final AclSync sync;
    private final SourceWatch source;
    private final ClusterPair clusters;
    private final Notices notices;

    public AclSyncJob(String route, AclSync sync, SourceWatch source, ClusterPair clusters, Notices notices) {
        this.route = route;
        this.sync = sync;
        this.source = source;
        this.clusters = clusters;
        this.notices = notices;
    }

    @Override
    public Duration run() {
        SourceView view = source.viewWhileRunning();
        if (view == null) {
            return SOON;
        }
        finish(view, heldBack -> {});
        return INTERVAL;
    }

    /** One whole round. Returns why it failed, if it did. */
    public Optional<Problem> finish(SourceView view, Consumer<List<String>> heldBack) {
        try {
            AclChanges changes = sync.sync(view);
            if (changes.pending() > 0) {
                LOG.info(
                        "Route {} made {} ACLs and removed {} on the {} cluster",
                        route,
                        changes.create().size(),
                        changes.remove().size(),
                        clusters.target().alias());
            }
            notices.show(
                    "acls",
                    Stream.concat(changes.lacking().stream(), changes.heldBack().stream())
                            .toList());
            heldBack.accept(changes.heldBack());
            return changes.lacking().isEmpty()
                    ? Optional.empty()
                    : Optional.of(Problem.blocked(Printable.list(changes.lacking(), "; ", 10)));
        } catch (InterruptException stopping) {
            return Optional.of(Problem.outage(clusters.target(), "syncing ACLs was interrupted"));
        } catch (KafkaException e) {
            String message = "syncing ACLs failed: " + clusters.source().describe(e, clusters.target());
            notices.warn("acls", message);
            return Optional.of(Problem.outage(clusters.target(), message));
        }
    }
}
