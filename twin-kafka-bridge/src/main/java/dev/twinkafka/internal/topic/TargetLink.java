package dev.twinkafka.internal.topic;

import dev.twinkafka.internal.problem.Problem;
import dev.twinkafka.internal.provenance.TopicLocation;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One source topic's way to one target topic. {@link TargetTopics} writes its state; any thread reads it. */
public final class TargetLink {

    /**
     * A target that exists.
     *
     * @param samePartitions whether it began with its source's partition count; this never flips as either grows
     * @param topicId its short id
     */
    public record Shape(long topicId, int partitions, boolean samePartitions, TopicLimits limits) {}

    private final String source;

    private final String target;

    private final TopicLocation place;

    private final boolean mayCreate;

    private final boolean keysKept;

    private final Runnable onDeletion;

    private volatile @Nullable Shape shape;

    private volatile @Nullable Problem problem;

    private volatile @Nullable String difference;

    private volatile boolean awaited;

    private volatile @Nullable Problem settingsProblem;
    private List<String> differingSettings = List.of();

    TargetLink(
            String source,
            String target,
            TopicLocation place,
            boolean mayCreate,
            boolean keysKept,
            Runnable onDeletion) {
        this.onDeletion = onDeletion;
        this.source = source;
        this.target = target;
        this.place = place;
        this.mayCreate = mayCreate;
        this.keysKept = keysKept;
    }

    public String source() {
        return source;
    }

    public String target() {
        return target;
    }

    public TopicLocation place() {
        return place;
    }

    /** Null until the target is known to exist. */
    public @Nullable Shape shape() {
        return shape;
    }

    /** Why the target is not there or not wide enough; null while that is still being seen to. */
    public @Nullable Problem problem() {
        return problem;
    }

    /** How the target differs from its source in ways that the bridge leaves alone. */
    @Nullable
    String difference() {
        return difference;
    }

    public List<String> differingSettings() {
        return differingSettings;
    }

    public void differingSettings(List<String> settings) {
        differingSettings = settings;
    }

    /** Why the settings that the user asked for could not be copied. Records cross all the same. */
    @Nullable
    Problem settingsProblem() {
        return settingsProblem;
    }

    public void settingsProblem(@Nullable Problem why) {
        settingsProblem = why;
    }

    /** Notes that a record is waiting for the target to exist. */
    public void await() {
        awaited = true;
    }

    boolean awaited() {
        return awaited;
    }

    public boolean mayCreate() {
        return mayCreate;
    }

    public boolean keysKept() {
        return keysKept;
    }

    public void update(@Nullable Shape newShape, @Nullable Problem newProblem, @Nullable String newDifference) {
        awaited &= newShape == null;

        problem = newProblem;
        difference = newDifference;
        boolean withdrawn = shape != null && newShape == null;
        shape = newShape;
        if (withdrawn) {
            onDeletion.run();
        }
    }
}
