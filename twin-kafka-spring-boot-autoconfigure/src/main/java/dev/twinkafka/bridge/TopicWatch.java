package dev.twinkafka.bridge;

import dev.twinkafka.cluster.PinnedCluster;
import dev.twinkafka.mirror.AdminCalls;
import dev.twinkafka.mirror.OffsetNote;
import dev.twinkafka.mirror.Problem;
import dev.twinkafka.mirror.SourceTopic;
import dev.twinkafka.mirror.SourceView;
import dev.twinkafka.mirror.TargetCluster;
import dev.twinkafka.mirror.TargetTopics;
import dev.twinkafka.route.OnGap;
import dev.twinkafka.route.Route;
import dev.twinkafka.route.Start;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Looks at a route's two clusters in the background: which topics to read, and whether their targets are ready. It is the route's feed. */
final class TopicWatch implements Feed {

    /** How soon to look again after a topic was created or grown. */
    static final Duration AFTER_CHANGE = Duration.ofMillis(50);

    private static final Duration SOON = Duration.ofSeconds(1);

    private final RouteContext context;

    private final Route.Source source;

    private final Repeater sourceLooks;

    private final Repeater targetLooks;

    private volatile @Nullable SourceView view;

    private volatile List<TopicPartition> firstPartitions = List.of();

    private volatile boolean groupHasRun;

    private volatile boolean identified;

    private volatile @Nullable TargetCluster targetCluster;

    /** Whether the group's offsets are for this route's target, or for none yet. */
    private volatile boolean ownsGroup;

    private volatile Map<TopicPartition, OffsetAndMetadata> groupOffsets = Map.of();

    private volatile @Nullable Problem conflict;

    private volatile @Nullable Problem sourceProblem;

    private volatile @Nullable Problem targetProblem;

    TopicWatch(RouteContext context, Route route) {
        this.context = context;
        this.source = route.source();
        this.sourceLooks = new Repeater("twin-kafka-" + route.id() + "-source", this::lookAtSource);
        this.targetLooks = new Repeater("twin-kafka-" + route.id() + "-target", this::lookAtTarget);
    }

    void start() {
        sourceLooks.start();
        targetLooks.start();
    }

    void stop() {
        sourceLooks.stop();
        targetLooks.stop();
    }

    void refreshTargets() {
        targetLooks.nudge();
    }

    void refreshSource() {
        sourceLooks.nudge();
    }

    private Duration lookAtSource() {
        PinnedCluster cluster = context.source();
        try {
            Admin admin = cluster.readingAdmin();
            SourceView before = view;
            SourceView current = SourceView.look(admin, source);
            Map<TopicPartition, OffsetAndMetadata> offsets = AdminCalls.committed(admin, source.group());
            if (before != null && !current.equals(before)) {
                cluster.confirm(admin);
            }
            if (cluster.clusterId().isEmpty()) {
                return Duration.ofMillis(100);
            }
            checkOwner(current, offsets);
            if (!current.equals(before)) {
                if (before == null) {
                    firstPartitions = current.partitions(source.partitions());
                }
                view = current;
                context.notices().viewChanged(source.topics(), before, current);
                targetLooks.nudge();
            }
            sourceProblem = current.denied().isEmpty()
                    ? null
                    : Problem.outage(cluster, "not authorized to read " + current.denied());
            return current.topics().isEmpty() || !current.missing().isEmpty() || sourceProblem != null || !ownsGroup
                    ? SOON
                    : context.idlePace().look();
        } catch (KafkaException e) {
            sourceProblem = Problem.outage(cluster, e);
            return SOON;
        }
    }

    /** At each look, since two copies to different clusters may have begun at the same moment. */
    private void checkOwner(SourceView current, Map<TopicPartition, OffsetAndMetadata> offsets) {
        TargetCluster own = targetCluster;
        boolean owns = TargetCluster.mayAdopt(own, offsets, current.topics().keySet());
        boolean news = owns && (!ownsGroup || !current.equals(view));
        if (news) {
            context.targets().pairings().recall(offsets);
            context.targets().pairings().forgetReplaced(current);
            context.targets()
                    .renamedTargets(current)
                    .forEach(message -> context.notices().warn(message, message));
        }
        groupOffsets = offsets;
        conflict =
                owns || own == null ? null : Problem.blocked(TargetCluster.conflict(context.route(), context.target()));
        ownsGroup = owns;
        if (news) {
            targetLooks.nudge();
        }
    }

    private Duration lookAtTarget() {
        SourceView current = view;
        try {
            if (!identify() || current == null || !mayRead()) {
                return targetProblem == null && problems().findAny().isEmpty() ? Duration.ofMillis(20) : SOON;
            }
            context.checkpointTopic().look();
            TargetTopics.Progress progress = context.targets().refresh(current);
            targetProblem = null;
            return switch (progress) {
                case CHANGED -> AFTER_CHANGE;
                case INCOMPLETE -> SOON;
                case AT_REST -> context.idlePace().look();
            };
        } catch (KafkaException e) {
            targetProblem = Problem.outage(context.target(), e);
            return SOON;
        }
    }

    private boolean identify() {
        // Asking for it checks that the address leads to the cluster that it first did.
        context.target().writingAdmin();

        Optional<String> ofSource = context.source().identity();
        Optional<String> ofTarget = context.target().identity();
        if (ofTarget.isPresent() && ofTarget.equals(ofSource)) {
            targetProblem = Problem.blocked(
                    "Both clusters have the identity '" + ofTarget.get()
                            + "', so a copy could not be told from its original. "
                            + "If they really are two, set kafka.cluster.identity and secondary.kafka.cluster.identity to different names.");
        } else if (!identified || !mayRead()) {
            targetProblem = null;
            if (!identified && ofSource.isPresent() && ofTarget.isPresent()) {
                targetCluster = TargetCluster.of(context.target());
                identified = true;
                sourceLooks.nudge();
            }
        }
        return identified;
    }

    /** Whether both clusters are known, and their addresses still lead to them. */
    boolean clustersIdentified() {
        return identified
                && context.source().replacement() == null
                && context.target().replacement() == null;
    }

    /** Null until the target has answered, and where it is the source itself. */
    @Nullable
    TargetCluster targetCluster() {
        return targetCluster;
    }

    /** The group's offsets, while the route waits to learn whether they are for its target. */
    @Nullable
    Map<TopicPartition, OffsetAndMetadata> offsetsAwaitingTarget() {
        return !ownsGroup && targetCluster == null && view != null ? groupOffsets : null;
    }

    Set<String> topicNames() {
        SourceView current = view;
        return current == null ? Set.of() : current.topics().keySet();
    }

    @Override
    public boolean mayRead() {
        return view != null && ownsGroup && context.source().replacement() == null;
    }

    @Override
    public OffsetNote noteFor(TopicPartition partition, OffsetNote usual) {
        return usual;
    }

    @Override
    public boolean clears(Lane lane, Transfer transfer) {
        return true;
    }

    @Nullable
    Problem targetProblem() {
        return targetProblem;
    }

    Stream<Problem> problems() {
        Stream<Problem> replaced = Stream.of(context.source(), context.target())
                .flatMap(cluster ->
                        Stream.ofNullable(cluster.replacement()).map(error -> Problem.outage(cluster, error)));
        return Stream.of(
                        replaced,
                        Stream.of(conflict, sourceProblem, targetProblem).filter(Objects::nonNull),
                        sourceLooks.failure(),
                        targetLooks.failure())
                .flatMap(Function.identity());
    }

    /** Whether this process has seen the group with offsets. If they vanish, their topics were made again and the start no longer applies. */
    boolean groupHasRun() {
        return groupHasRun;
    }

    void noteGroupHasRun() {
        groupHasRun = true;
    }

    @Override
    public String group() {
        return source.group();
    }

    @Override
    public @Nullable SourceView view() {
        return view;
    }

    @Override
    public List<TopicPartition> firstPartitions() {
        return firstPartitions;
    }

    @Override
    public List<Integer> pinned() {
        return source.partitions();
    }

    @Override
    public Start startOfNewGroup() {
        return source.start();
    }

    @Override
    public OnGap onGap() {
        return source.onGap();
    }

    @Override
    public long limit(TopicPartition partition) {
        return Long.MAX_VALUE;
    }

    @Override
    public Transfer transferOf(ConsumerRecord<byte[], byte[]> record, SourceTopic topic, long now) {
        return new Transfer(record.offset(), record, topic, false, now);
    }
}
