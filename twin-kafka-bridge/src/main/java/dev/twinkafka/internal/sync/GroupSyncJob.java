package dev.twinkafka.internal.sync;

import dev.twinkafka.internal.status.Notices;
import dev.twinkafka.internal.sync.group.GroupSync;
import dev.twinkafka.internal.sync.group.SyncReport;
import dev.twinkafka.internal.topic.SourceView;
import dev.twinkafka.internal.worker.Worker;
import dev.twinkafka.mirror.GroupPosition;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.InterruptException;

/** Runs a route's group sync every few seconds, and keeps its latest report for as long as that can be trusted. */
public final class GroupSyncJob implements Job, AutoCloseable {

    private static final Duration INTERVAL = Duration.ofSeconds(2);
    private static final Duration TRUSTED = Duration.ofSeconds(30);

    private final GroupSync sync;
    private final SourceWatch source;
    private final List<Worker> workers;
    private final Notices notices;
    private volatile SyncReport report = SyncReport.NONE;
    private volatile long reportedAt;

    public GroupSyncJob(GroupSync sync, SourceWatch source, List<Worker> workers, Notices notices) {
        this.sync = sync;
        this.source = source;
        this.workers = workers;
        this.notices = notices;
    }

    public List<GroupPosition> positions() {
        return (System.nanoTime() - reportedAt < TRUSTED.toNanos()
                        ? report
                        : report.outdated("No round of group sync has ended lately"))
                .positions();
    }

    /** One whole round for every topic, whichever instance holds it. */
    public SyncReport finish(SourceView view) {
        return sync.sync(view.topics().values(), view.topics().keySet(), true);
    }

    @Override
    public Duration run() {
        SourceView view = source.viewWhileRunning();
        if (view == null) {
            report = report.outdated("The route is not running");
            return SOON;
        }
        int first = source.source().firstPartition();
        // The first partition's offset note says which commits were carried, and is read when it is positioned.
        Set<String> own = workers.stream()
                .flatMap(Worker::lanes)
                .filter(lane -> lane.partition().partition() == first && lane.settled() >= 0)
                .map(lane -> lane.partition().topic())
                .collect(Collectors.toSet());
        if (own.isEmpty()) {
            report = SyncReport.NONE;
            return SOON;
        }
        try {
            report = sync.sync(view.topics().values(), own, false);
            reportedAt = System.nanoTime();
            notices.show("groups", report.failures());
            notices.show("group patterns", report.warnings());
        } catch (InterruptException stopping) {
            return INTERVAL;
        } catch (KafkaException e) {
            report = report.outdated("Syncing groups failed: " + sync.describe(e));
            notices.warn("groups", "syncing groups failed: " + sync.describe(e));
        } catch (RuntimeException | Error e) {
            reportedAt = System.nanoTime() - TRUSTED.toNanos();
            throw e;
        }
        return INTERVAL;
    }

    @Override
    public void close() {
        sync.close();
    }
}
