package dev.twinkafka.internal.sync;

import dev.twinkafka.internal.cluster.ClusterPair;
import dev.twinkafka.internal.history.MirrorMakerWatch;
import dev.twinkafka.internal.problem.Problem;
import dev.twinkafka.internal.route.Route;
import java.time.Duration;
import java.util.stream.Stream;
import org.apache.kafka.common.errors.RetriableException;
import org.jspecify.annotations.Nullable;

/** Reports a MirrorMaker 2 that is started again after the route has taken over from it. */
public final class MirrorMakerJob implements Job {

    private static final Duration INTERVAL = Duration.ofSeconds(20);

    private final ClusterPair clusters;
    private final MirrorMakerWatch watch;
    private volatile @Nullable Problem problem;

    public MirrorMakerJob(Route route, ClusterPair clusters) {
        this.clusters = clusters;
        this.watch = new MirrorMakerWatch(route, clusters.source(), clusters.target());
    }

    @Override
    public Duration run() {
        try {
            problem = watch.running()
                    .map(text -> Problem.outage(clusters.target(), text))
                    .orElse(null);
        } catch (RetriableException e) {
            problem = Problem.outage(clusters.target(), e);
        }
        return problem == null ? INTERVAL : SOON;
    }

    @Override
    public Stream<Problem> problems() {
        return Stream.ofNullable(problem);
    }
}
