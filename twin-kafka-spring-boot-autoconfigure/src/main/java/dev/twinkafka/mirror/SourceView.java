package dev.twinkafka.mirror;

import dev.twinkafka.Internal;
import dev.twinkafka.route.Route;
import dev.twinkafka.route.TopicSelection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListTopicsOptions;
import org.apache.kafka.common.TopicPartition;

/**
 * What a route's selection came to on its source at one moment.
 *
 * @param excluded topics that fit the pattern and are left out
 * @param missing topics and pinned partitions that the route names and that do not exist
 * @param denied topics that the route names and may not see
 */
@Internal
public record SourceView(
        Map<String, SourceTopic> topics, Set<String> excluded, Set<String> missing, Set<String> denied) {

    public static SourceView look(Admin admin, Route.Source source) {
        TopicSelection selection = source.topics();
        Set<String> wanted = new TreeSet<>(selection.names());
        Set<String> excluded = new TreeSet<>();
        if (selection.isPattern()) {
            for (String topic :
                    AdminCalls.get(admin.listTopics(new ListTopicsOptions().timeoutMs(AdminCalls.READ_TIMEOUT_MS))
                            .names())) {
                if (selection.matchesPattern(topic)) {
                    (selection.includes(topic) ? wanted : excluded).add(topic);
                }
            }
        }
        AdminCalls.Described described = AdminCalls.describe(admin, wanted);
        Set<String> missing = new TreeSet<>(selection.names());
        missing.removeAll(described.found().keySet());
        missing.removeAll(described.denied());
        for (SourceTopic topic : described.found().values()) {
            source.partitions().stream()
                    .filter(pinned -> pinned >= topic.partitionCount())
                    .forEach(pinned -> missing.add(topic.name() + "-" + pinned));
        }
        return new SourceView(described.found(), excluded, missing, described.denied());
    }

    public List<TopicPartition> partitions(List<Integer> pinned) {
        return topics.values().stream()
                .flatMap(topic -> topic.partitions(pinned).stream())
                .toList();
    }
}
