package dev.twinkafka.internal.history;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.support.Printable;
import dev.twinkafka.internal.topic.SourceView;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;

/** A takeover leaves some topics out unless it is asked for them. It must not end a copy that way. */
public final class DoubtfulTopics {

    private DoubtfulTopics() {}

    /** What the user has to decide, if the route's group has offsets in such a topic, or MirrorMaker before it begins. */
    public static Optional<String> question(Route route, SourceView view, Cluster source, Cluster target) {
        List<String> unasked = view.excluded().stream()
                .filter(route.source().topics()::leavesUnasked)
                .toList();
        if (unasked.isEmpty()) {
            return Optional.empty();
        }
        Set<TopicPartition> begun = new HashSet<>(
                source.readingAdmin().groups().committed(route.source().group()).keySet());
        if (begun.isEmpty() && route.source().start().afterMirrorMaker()) {
            begun.addAll(
                    MirrorMakerOffsets.read(route, source, target).lastCopied().keySet());
        }
        List<String> copied = begun.stream()
                .map(TopicPartition::topic)
                .distinct()
                .filter(unasked::contains)
                .sorted()
                .toList();
        return copied.isEmpty()
                ? Optional.empty()
                : Optional.of("These topics have been copied so far, and a pattern takes them only if it names them: "
                        + Printable.list(copied, ", ", 20) + ". Add each to " + route.key("topic-pattern")
                        + " or to exclude-pattern (in MirrorMaker's own settings, "
                        + (route.source().start().afterMirrorMaker()
                                ? "topics or topics.exclude)"
                                : "--include or --blacklist)"));
    }
}
