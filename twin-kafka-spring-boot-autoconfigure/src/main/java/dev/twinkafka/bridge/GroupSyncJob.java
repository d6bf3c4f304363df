package dev.twinkafka.bridge;

import dev.twinkafka.mirror.GroupPosition;
import dev.twinkafka.mirror.GroupSync;
import dev.twinkafka.mirror.Problem;
import dev.twinkafka.mirror.SourceView;
import dev.twinkafka.mirror.SyncReport;
import dev.twinkafka.route.Route;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.InterruptException;

/** Runs a route's group sync every few seconds, and keeps its latest report for as long as that can be trusted. */
final class GroupSyncJob {

    private static final Duration INTERVAL = Duration.ofSeconds(2);

    private static final Duration TRUSTED = Duration.ofSeconds(30);

    private final RouteContext context;

    private final Supplier<Stream<Lane>> lanes;

    private final GroupSync sync;

    private final Repeater rounds;

    private volatile SyncReport report = SyncReport.NONE;

    private volatile long reportedAt;

    GroupSyncJob(RouteContext context, Supplier<Stream<Lane>> lanes) {
        this.context = context;
        this.lanes = lanes;
        this.sync = new GroupSync(context.route(), context.source(), context.target(), context.targets());
        this.rounds = new Repeater("twin-kafka-" + context.route().id() + "-groups", this::round);
    }

    /** Each topic's groups are synced by the instance that holds this partition, so that no two write at once. */
    static int firstPartition(Route route) {
        return route.source().partitions().stream().min(Integer::compare).orElse(0);
    }

    void start() {
        rounds.start();
    }

    void requestStop() {
        rounds.stop();
    }

    void close() {
        sync.close();
    }

    Stream<Problem> problems() {
        return rounds.failure();
    }

    List<GroupPosition> positions() {
        boolean fresh = System.nanoTime() - reportedAt < TRUSTED.toNanos()
                && rounds.failure().findAny().isEmpty();
        return (fresh ? report : report.outdated("No round of group sync has ended lately")).positions();
    }

    /** One whole round for every topic, whichever instance holds it. */
    SyncReport finish(SourceView view) {
        return sync.sync(List.copyOf(view.topics().values()), true);
    }

    private Duration round() {
        SourceView view = context.watch().view();
        int first = firstPartition(context.route());
        Set<String> own = lanes.get()
                .filter(lane -> lane.partition.partition() == first && lane.settled() >= 0)
                .map(lane -> lane.partition.topic())
                .collect(Collectors.toSet());
        if (view == null
                || !context.watch().clustersIdentified()
                || !context.watch().mayRead()) {
            report = report.outdated("The route is not running");
            return Duration.ofSeconds(1);
        }
        if (own.isEmpty()) {
            report = SyncReport.NONE;
            return Duration.ofSeconds(1);
        }
        try {
            report = sync.sync(
                    view.topics().values().stream()
                            .filter(topic -> own.contains(topic.name()))
                            .toList(),
                    false);
            reportedAt = System.nanoTime();
            show("groups", report.failures());
            show("group patterns", report.warnings());
        } catch (InterruptException stopping) {
            return INTERVAL;
        } catch (KafkaException e) {
            report = report.outdated("Syncing groups failed: " + sync.describe(e));
            show("groups", List.of("syncing groups failed: " + sync.describe(e)));
        }
        return INTERVAL;
    }

    private void show(String key, List<String> messages) {
        if (messages.isEmpty()) {
            context.notices().clear(key);
        } else {
            context.notices()
                    .warn(
                            key,
                            String.join("; ", messages.subList(0, Math.min(3, messages.size())))
                                    + (messages.size() > 3 ? "; and " + (messages.size() - 3) + " more" : ""));
        }
    }
}
