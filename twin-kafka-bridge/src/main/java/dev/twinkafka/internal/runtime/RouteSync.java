package dev.twinkafka.internal.runtime;

import dev.twinkafka.internal.cluster.ClusterPair;
import dev.twinkafka.internal.control.ControlTopic;
import dev.twinkafka.internal.problem.Problem;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.sync.AclSyncJob;
import dev.twinkafka.internal.sync.GroupSyncJob;
import dev.twinkafka.internal.sync.Job;
import dev.twinkafka.internal.sync.MirrorMakerJob;
import dev.twinkafka.internal.sync.SourceWatch;
import dev.twinkafka.internal.sync.SplitGroupsJob;
import dev.twinkafka.internal.sync.TopicSync;
import dev.twinkafka.internal.sync.acl.AclSync;
import dev.twinkafka.internal.sync.group.GroupSync;
import dev.twinkafka.internal.sync.group.SyncReport;
import dev.twinkafka.internal.topic.SourceView;
import dev.twinkafka.internal.topic.TargetTopics;
import dev.twinkafka.internal.worker.Worker;
import dev.twinkafka.mirror.GroupPosition;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;

/** What a route keeps in step beside the records: its targets, and groups and ACLs if it syncs those. */
final class RouteSync implements AutoCloseable {

    private final Route route;
    private final SourceWatch source;
    private final TargetTopics targets;
    private final TopicSync topics;
    private final @Nullable GroupSyncJob groups;
    private final @Nullable SplitGroupsJob split;
    private final @Nullable AclSyncJob acls;
    private final @Nullable MirrorMakerJob mirrorMaker;

    RouteSync(RouteParts parts, SourceWatch source, List<Worker> workers) {
        ClusterPair clusters = parts.clusters();
        ControlTopic onSource = ControlTopic.of(clusters.source());
        ControlTopic onTarget = ControlTopic.of(clusters.target());
        this.route = parts.route();
        this.source = source;
        this.targets = parts.targets();
        this.topics = new TopicSync(
                route,
                clusters,
                source,
                targets,
                parts.checkpoints(),
                parts.notices(),
                parts.idle().look());
        this.groups = route.syncGroups() == null
                ? null
                : new GroupSyncJob(new GroupSync(route, onSource, onTarget, targets), source, workers, parts.notices());
        this.split = groups == null ? null : new SplitGroupsJob(route, clusters, source);
        this.acls = route.migration().syncAcls()
                ? new AclSyncJob(route.id(), new AclSync(route, onSource, onTarget), source, clusters, parts.notices())
                : null;
        this.mirrorMaker = route.source().start().afterMirrorMaker() ? new MirrorMakerJob(route, clusters) : null;
    }

    Stream<Job> jobs() {
        return Stream.<Job>of(topics, groups, split, acls, mirrorMaker).filter(Objects::nonNull);
    }

    /** See {@link TopicSync#checked}. */
    boolean targetsChecked() {
        return topics.checked();
    }

    List<GroupPosition> groupPositions() {
        return groups == null ? List.of() : groups.positions();
    }

    List<String> splitGroups() {
        return split == null ? List.of() : split.groups();
    }

    /** One last round for every topic, whichever instance holds it. */
    LastRound runLastRound(Supplier<Stream<Problem>> ofRoute) {
        SourceView view = source.viewWhileRunning();
        if (view == null) {
            throw new KafkaException("Route " + route.id() + " has not reached both clusters: "
                    + ofRoute.get().map(Problem::message).toList());
        }
        topics.finish(view);
        SyncReport synced = groups == null ? SyncReport.NONE : groups.finish(view);
        if (groups != null && targets.linksInUse(view).stream().anyMatch(link -> link.shape() == null)) {
            // A group may have asked for the target of an empty topic.
            topics.finish(view);
            synced = groups.finish(view);
        }
        List<String> warnings =
                new ArrayList<>(route.migration().topicSettings().isEmpty() ? List.of() : targets.differences());
        Stream<Problem> ofAcls = acls == null ? Stream.empty() : acls.finish(view, warnings::addAll).stream();
        return new LastRound(
                Stream.of(ofRoute.get(), targets.problems().stream(), ofAcls)
                        .flatMap(Function.identity())
                        .distinct()
                        .toList(),
                synced,
                warnings);
    }

    @Override
    public void close() {
        Optional.ofNullable(groups).ifPresent(GroupSyncJob::close);
    }
}
