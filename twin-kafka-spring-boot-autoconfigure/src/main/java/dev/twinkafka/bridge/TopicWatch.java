package dev.twinkafka.bridge;

import dev.twinkafka.cluster.Cluster;
import dev.twinkafka.mirror.AdminCalls;
import dev.twinkafka.mirror.Problem;
import dev.twinkafka.mirror.SourceTopic;
import dev.twinkafka.mirror.SourceView;
import dev.twinkafka.mirror.TargetTopics;
import dev.twinkafka.route.OnGap;
import dev.twinkafka.route.Route;
import dev.twinkafka.route.Start;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.DescribeClusterOptions;
import org.apache.kafka.clients.consumer.ConsumerRecord;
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

    private Duration lookAtSource() {
        Cluster cluster = context.source();
        try {
            SourceView before = view;
            SourceView current = SourceView.look(cluster.readingAdmin(), source);
            if (!current.equals(before)) {
                context.targets().pairings().recall(AdminCalls.committed(cluster.readingAdmin(), source.group()));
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
            return current.topics().isEmpty() || !current.missing().isEmpty() || sourceProblem != null
                    ? SOON
                    : context.idlePace().look();
        } catch (KafkaException e) {
            sourceProblem = Problem.outage(cluster, e);
            return SOON;
        }
    }

    private Duration lookAtTarget() {
        SourceView current = view;
        try {
            if (!identify() || current == null) {
                return targetProblem == null ? Duration.ofMillis(20) : SOON;
            }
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
        if (identified) {
            return true;
        }
        Optional<String> ofSource = context.source().identity();
        Optional<String> ofTarget = context.target().identity();
        if (ofTarget.isEmpty()) {
            // Only to learn why, if it does not answer.
            AdminCalls.get(context.target()
                    .writingAdmin()
                    .describeCluster(new DescribeClusterOptions().timeoutMs(AdminCalls.READ_TIMEOUT_MS))
                    .clusterId());
        } else if (ofTarget.equals(ofSource)) {
            targetProblem = Problem.blocked(
                    "Both clusters have the identity '" + ofTarget.get()
                            + "', so a copy could not be told from its original. "
                            + "If they really are two, set kafka.cluster.identity and secondary.kafka.cluster.identity to different names.");
        } else {
            targetProblem = null;
            identified = ofSource.isPresent();
        }
        return identified;
    }

    boolean clustersIdentified() {
        return identified;
    }

    @Nullable
    Problem targetProblem() {
        return targetProblem;
    }

    Stream<Problem> problems() {
        return Stream.of(sourceProblem, targetProblem).filter(Objects::nonNull);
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
