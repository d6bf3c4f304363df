package dev.twinkafka.internal.history;

import dev.twinkafka.internal.cluster.admin.TopicInfo;
import dev.twinkafka.internal.control.ControlTopic;
import dev.twinkafka.internal.provenance.TopicPair;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.topic.LoopGuard;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** The lines that one cluster's control topic holds, for the topics on that cluster. */
public record HistoryLines(Map<TopicPartition, List<HistoryLine>> byTarget) {

    /** As the topic was last read. */
    public static HistoryLines in(ControlTopic control) {
        return new HistoryLines(control.entries(HistoryLine.KIND).stream()
                .flatMap(record -> HistoryLine.of(record).stream())
                .collect(Collectors.groupingBy(HistoryLine::target)));
    }

    /** None where the topic may not be read. */
    public static HistoryLines read(ControlTopic control) {
        control.refresh();
        return in(control);
    }

    public List<HistoryLine> of(TopicPartition target) {
        return byTarget.getOrDefault(target, List.of());
    }

    /** The line that was drawn for a source topic of that name, which may since have been made again. */
    public Optional<HistoryLine> drawnFor(TopicPartition target, long sourceCluster, String sourceTopic) {
        return of(target).stream()
                .filter(line -> line.sourceCluster() == sourceCluster
                        && line.sourceTopic().equals(sourceTopic))
                .findFirst();
    }

    /** The line, if this very target holds MirrorMaker's copies of this very source. */
    public Optional<HistoryLine> between(TopicPair pair, int partition) {
        return drawnFor(
                        new TopicPartition(pair.target().name(), partition),
                        pair.sourceLocation().cluster(),
                        pair.source().name())
                .filter(line -> line.hasCopiesIn(pair.target())
                        && line.sourceId() == pair.source().shortId());
    }

    /** The offset below which a route's source partition holds only old copies that it would take back; else 0. */
    public long returningBelow(
            Route route, TopicInfo topic, int partition, long targetCluster, @Nullable String targetTopic) {
        return of(new TopicPartition(topic.name(), partition)).stream()
                .filter(line -> line.hasCopiesIn(topic))
                .filter(line -> Objects.equals(route.maxHops(), 1)
                        || wouldReturn(route, line.sourceCluster() == targetCluster, line.sourceTopic(), targetTopic))
                .mapToLong(HistoryLine::targetEnd)
                .max()
                .orElse(0);
    }

    /** As {@link LoopGuard} decides for a copy with a header. */
    static boolean wouldReturn(
            Route route, boolean cameFromTargetCluster, String originalTopic, @Nullable String targetTopic) {
        return route.loopPrevention()
                && cameFromTargetCluster
                && (route.source().topics().isPattern() || originalTopic.equals(targetTopic));
    }
}
