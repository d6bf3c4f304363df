package dev.twinkafka.internal.runtime;

import dev.twinkafka.internal.cluster.ClusterPair;
import dev.twinkafka.internal.control.ControlTopic;
import dev.twinkafka.internal.path.delivery.CheckpointLog;
import dev.twinkafka.internal.path.failure.FailureHandling;
import dev.twinkafka.internal.path.intake.IdleIntervals;
import dev.twinkafka.internal.path.intake.Throttle;
import dev.twinkafka.internal.path.transform.RecordTransformer;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.runtime.replay.LetterKeeper;
import dev.twinkafka.internal.status.Notices;
import dev.twinkafka.internal.status.RouteErrors;
import dev.twinkafka.internal.status.RouteMetrics;
import dev.twinkafka.internal.sync.SourceWatch;
import dev.twinkafka.internal.topic.Losses;
import dev.twinkafka.internal.topic.TargetTopics;
import org.jspecify.annotations.Nullable;

/**
 * What the workers and the jobs of one running route share. Only this package sees it whole.
 *
 * @param letters null without a dead-letter topic
 */
record RouteParts(
        Route route,
        ClusterPair clusters,
        IdleIntervals idle,
        Throttle throttle,
        RecordTransformer transformer,
        FailureHandling failures,
        TargetTopics targets,
        CheckpointLog checkpoints,
        Losses losses,
        @Nullable LetterKeeper letters,
        RouteMetrics metrics,
        RouteErrors errors,
        Notices notices) {

    static RouteParts of(
            Route route,
            ClusterPair clusters,
            BridgeServices services,
            SourceWatch source,
            IdleIntervals idle,
            Throttle throttle,
            TargetTopics targets,
            Losses losses,
            RouteMetrics metrics,
            Notices notices) {
        RouteErrors errors = new RouteErrors(route.id(), metrics);
        return new RouteParts(
                route,
                clusters,
                idle,
                throttle,
                new RecordTransformer(route, clusters, services.schemas(), services.tracing(), targets, metrics),
                new FailureHandling(route, clusters.source(), source::topicNames, errors),
                targets,
                new CheckpointLog(route, clusters),
                losses,
                route.failures().deadLetterTopic() == null
                        ? null
                        : new LetterKeeper(route, ControlTopic.of(clusters.source()), source, notices),
                metrics,
                errors,
                notices);
    }
}
