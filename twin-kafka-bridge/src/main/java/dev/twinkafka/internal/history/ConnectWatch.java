package dev.twinkafka.internal.history;

import static java.util.Objects.requireNonNull;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.admin.AdminCalls;
import dev.twinkafka.internal.cluster.admin.TopicInfo;
import dev.twinkafka.internal.log.CompactedLog;
import dev.twinkafka.internal.route.MirrorMakerStart;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.support.Printable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.errors.GroupAuthorizationException;
import org.apache.kafka.common.errors.TopicAuthorizationException;

/** Tells whether a connector still runs in Kafka Connect, whose workers may well go on without it. */
final class ConnectWatch {

    private final Route route;
    private final MirrorMakerStart start;
    private final Cluster source;
    private final Cluster target;
    private final Map<String, ConnectorStates> byTopic = new TreeMap<>();
    private Map<TopicPartition, Long> readUpTo = Map.of();

    ConnectWatch(Route route, Cluster source, Cluster target) {
        this.route = route;
        this.start = requireNonNull(route.source().start().mirrorMaker());
        this.source = source;
        this.target = target;
    }

    synchronized Optional<String> running() {
        if (!mayHaveWorkers()) {
            return Optional.empty();
        }
        refresh();
        for (String connector : connectors()) {
            for (Map.Entry<String, ConnectorStates> topic : byTopic.entrySet()) {
                Optional<String> state = topic.getValue().active(connector, System.currentTimeMillis());
                if (state.isPresent()) {
                    return Optional.of("MirrorMaker 2 is still running: " + topic.getKey() + " says that the connector "
                            + Printable.quoted(connector) + " is " + state.get()
                            + ". Stop or delete it in Kafka Connect. If its workers are gone for good, or it runs only for other topics now, set "
                            + route.key("start") + " to '" + start.withGroup("") + "'");
                }
            }
        }
        return Optional.empty();
    }

    /** Says so if workers are there and their word cannot be had, since an idle connector gives no other sign. */
    synchronized Optional<String> inDoubt() {
        if (!mayHaveWorkers()) {
            return Optional.empty();
        }
        refresh();
        return !byTopic.isEmpty()
                ? Optional.empty()
                : Optional.of("MirrorMaker 2 may still be running: the " + target.alias()
                        + " cluster shows this login no status topic of Kafka Connect. Allow it to read that topic, and add ',status=<topic>' to "
                        + route.key("start") + ". Or, once the connector has stopped, set that key to '"
                        + start.withGroup("") + "'");
    }

    private Set<String> connectors() {
        String named = start.connector();
        return named != null
                ? Set.of(named)
                : MirrorMakerOffsets.read(route, source, target)
                        .connectorsOf(route.source().topics()::includes);
    }

    /** The states that killed workers leave behind mean nothing. */
    private boolean mayHaveWorkers() {
        String group = start.group();
        AdminCalls admin = target.readingAdmin();
        try {
            // Kafka lists every group only for a login that may describe the cluster.
            return group != null
                    ? !group.isEmpty() && admin.groups().hasWorkers(group)
                    : !admin.clusterRights().contains(AclOperation.DESCRIBE)
                            || admin.groups().hasAnyWorkers();
        } catch (GroupAuthorizationException e) {
            return true;
        }
    }

    private void refresh() {
        AdminCalls admin = target.readingAdmin();
        String named = start.statusTopic();
        boolean found = start.connector() != null
                && byTopic.values().stream().anyMatch(states -> states.knows(requireNonNull(start.connector())));
        List<String> topics = named != null
                ? List.of(named)
                : found ? List.copyOf(byTopic.keySet()) : ConnectTopics.STATUS.on(target, route.limits());
        Map<String, TopicInfo> existing = admin.describe(topics).found();
        Map<TopicPartition, Long> ends = new HashMap<>();
        admin.ends(existing.values().stream()
                        .flatMap(topic -> topic.partitions(List.of()).stream())
                        .toList())
                .all()
                .forEach((partition, end) -> ends.put(partition, end.offset()));
        if (!ends.equals(readUpTo)) {
            readUpTo = Map.of();
            byTopic.clear();
            existing.keySet().forEach(topic -> read(topic, ends));
            // One that was refused is tried again.
            readUpTo = byTopic.size() == existing.size() ? ends : Map.of();
        }
    }

    private void read(String topic, Map<TopicPartition, Long> ends) {
        Map<TopicPartition, Long> own = new HashMap<>(ends);
        own.keySet().removeIf(partition -> !partition.topic().equals(topic));
        ConnectorStates states = new ConnectorStates();
        try {
            new CompactedLog(target, topic, "twin-kafka-connect-status")
                    .read(own, IsolationLevel.READ_UNCOMMITTED, route.limits(), states::apply);
            byTopic.put(topic, states);
        } catch (TopicAuthorizationException toldByInDoubt) {
            byTopic.remove(topic);
        }
    }
}
