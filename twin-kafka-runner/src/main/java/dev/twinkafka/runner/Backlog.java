package dev.twinkafka.runner;

import static java.util.Objects.requireNonNull;

import dev.twinkafka.cluster.Cluster;
import dev.twinkafka.mirror.AdminCalls;
import dev.twinkafka.mirror.OffsetNote;
import dev.twinkafka.mirror.SourceView;
import dev.twinkafka.route.Route;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TopicAuthorizationException;

/** What a route has yet to copy, by its group's offsets, and so over all its instances. */
final class Backlog {

    private final Admin admin;

    private final Route route;

    private final SourceView view;

    private final Map<TopicPartition, Long> ends;

    /** Fixes the topics and their ends as they are now. */
    Backlog(Route route, Cluster source) {
        this.admin = source.readingAdmin();
        this.route = route;
        this.view = SourceView.look(admin, route.source());
        if (!view.denied().isEmpty()) {
            throw new TopicAuthorizationException(view.denied());
        }
        this.ends = AdminCalls.ends(admin, view.partitions(route.source().partitions()));
    }

    SourceView view() {
        return view;
    }

    /** The offsets left in each topic. */
    Map<String, Long> lag() {
        Map<TopicPartition, OffsetAndMetadata> committed =
                AdminCalls.committed(admin, route.source().group());
        committed
                .entrySet()
                .removeIf(entry -> !ends.containsKey(entry.getKey())
                        || requireNonNull(view.topics().get(entry.getKey().topic()))
                                .replaces(OffsetNote.parse(entry.getValue().metadata())
                                        .topicId()));
        List<TopicPartition> fresh = ends.keySet().stream()
                .filter(partition -> !committed.containsKey(partition))
                .toList();
        Map<TopicPartition, Long> starts = committed.isEmpty()
                ? AdminCalls.starts(admin, fresh, route.source().start())
                : AdminCalls.beginnings(admin, fresh);
        Map<String, Long> lag = new TreeMap<>();
        ends.forEach((partition, end) -> {
            OffsetAndMetadata offset = committed.get(partition);
            lag.merge(
                    partition.topic(),
                    Math.max(0, end - (offset != null ? offset.offset() : starts.getOrDefault(partition, 0L))),
                    Long::sum);
        });
        return lag;
    }
}
