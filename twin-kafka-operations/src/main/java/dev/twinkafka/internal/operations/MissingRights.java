package dev.twinkafka.internal.operations;

import dev.twinkafka.internal.checkpoint.CheckpointFormat;
import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.admin.AdminCalls;
import dev.twinkafka.internal.cluster.admin.Rights;
import dev.twinkafka.internal.route.DeliveryMode;
import dev.twinkafka.internal.route.Destination;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.route.TopicNames;
import dev.twinkafka.internal.support.Printable;
import dev.twinkafka.internal.topic.SourceView;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.acl.AclOperation;
import org.jspecify.annotations.Nullable;

/** Asks both clusters which of the rights that a route needs its logins lack. It changes nothing. */
final class MissingRights {

    private final Route route;
    private final Cluster source;
    private final Cluster target;
    private final Map<String, Set<String>> missing = new TreeMap<>();

    private MissingRights(Route route, Cluster source, Cluster target) {
        this.route = route;
        this.source = source;
        this.target = target;
    }

    /** @param targets each target's name, and whether it exists */
    static List<String> of(
            RouteClusters both, SourceView view, Map<String, Boolean> targets, List<String> syncedGroups) {
        MissingRights rights = new MissingRights(both.route(), both.source(), both.target());
        rights.onSource(view.topics().keySet());
        rights.onTarget(view.topics().keySet(), targets, syncedGroups);
        return rights.missing.entrySet().stream()
                .map(each -> both.named(each.getKey()
                        + (each.getValue().isEmpty() ? "" : " " + Printable.list(each.getValue(), ", ", 10))))
                .toList();
    }

    private void onSource(Set<String> topics) {
        AdminCalls reading = source.readingAdmin();
        boolean settings = !route.migration().topicSettings().isEmpty();
        topics(
                source,
                reading,
                topics,
                settings ? List.of(AclOperation.READ, AclOperation.DESCRIBE_CONFIGS) : List.of(AclOperation.READ));
        groups(source, List.of(route.source().group()));
        String deadLetters = route.failures().deadLetterTopic();
        if (deadLetters != null) {
            written(source, deadLetters, route.failures().createDeadLetterTopic());
        }
        if (route.writesRuns()) {
            topics(source, reading, Set.of(source.settings().runsTopic()), List.of(AclOperation.READ));
        }
        if (route.migration().syncAcls() && !reading.clusterRights().contains(AclOperation.DESCRIBE)) {
            lacks(source, "DESCRIBE on the cluster", null);
        }
    }

    private void onTarget(Set<String> sources, Map<String, Boolean> targets, List<String> syncedGroups) {
        AdminCalls writing = target.writingAdmin();
        topics(
                target,
                writing,
                targets.keySet(),
                route.migration().topicSettings().isEmpty()
                        ? List.of(AclOperation.WRITE)
                        : List.of(AclOperation.WRITE, AclOperation.DESCRIBE_CONFIGS, AclOperation.ALTER_CONFIGS));
        Destination destination = route.fixedDestination();
        if (destination != null && destination.mayCreate(false)) {
            List<String> absent = targets.keySet().stream()
                    .filter(name -> Boolean.FALSE.equals(targets.get(name)))
                    .toList();
            creation(target, absent);
            if (target.createsTopics()) {
                topics(
                        source,
                        source.readingAdmin(),
                        sources.stream()
                                .filter(topic ->
                                        Boolean.FALSE.equals(targets.get(route.fixedTarget(topic, source.alias()))))
                                .collect(Collectors.toSet()),
                        List.of(AclOperation.DESCRIBE_CONFIGS));
            }
        }
        boolean afterMirrorMaker = route.source().start().afterMirrorMaker();
        if (route.syncGroups() != null || afterMirrorMaker) {
            topics(target, target.readingAdmin(), targets.keySet(), List.of(AclOperation.READ));
            groups(target, syncedGroups);
        }
        if (route.delivery() == DeliveryMode.EXACTLY_ONCE) {
            String name = CheckpointFormat.nameFor(route.source().group());
            ownTopic(TopicNames.CHECKPOINT_PREFIX + name);
            String id = "twin." + name + "." + Uuid.randomUuid();
            if (new Rights(writing).lacksTransactionalId(id)) {
                lacks(target, "WRITE on the transactional ids prefixed", "twin." + name + ".");
            }
        }
        if (route.writesRuns()) {
            ownTopic(target.settings().runsTopic());
        }
        if (afterMirrorMaker || route.migration().syncAcls()) {
            ownTopic(target.settings().controlTopic());
        }
        if (route.migration().syncAcls() && !writing.clusterRights().contains(AclOperation.ALTER)) {
            lacks(target, "ALTER on the cluster", null);
        }
    }

    private void ownTopic(String name) {
        written(target, name, true);
        topics(target, target.readingAdmin(), Set.of(name), List.of(AclOperation.READ));
    }

    private void written(Cluster cluster, String topic, boolean mayCreate) {
        topics(cluster, cluster.writingAdmin(), Set.of(topic), List.of(AclOperation.WRITE));
        if (mayCreate && cluster.writingAdmin().describe(topic).isEmpty()) {
            creation(cluster, List.of(topic));
        }
    }

    private void topics(Cluster cluster, AdminCalls admin, Set<String> names, List<AclOperation> needed) {
        new Rights(admin)
                .lackingOnTopics(names, needed)
                .forEach((operation, topics) ->
                        topics.forEach(name -> lacks(cluster, operation + " on the topics", name)));
    }

    private void creation(Cluster cluster, List<String> names) {
        if (cluster.createsTopics() && !names.isEmpty()) {
            new Rights(cluster.writingAdmin())
                    .uncreatableTopics(names)
                    .forEach(name -> lacks(cluster, "CREATE on the topics", name));
        }
    }

    private void groups(Cluster cluster, List<String> groups) {
        new Rights(cluster.readingAdmin())
                .unreadableGroups(groups)
                .forEach(group -> lacks(cluster, "READ on the groups", Printable.of(group, 100)));
    }

    private void lacks(Cluster cluster, String right, @Nullable String name) {
        Set<String> names = missing.computeIfAbsent(
                "its login on the " + cluster.alias() + " cluster lacks " + right, key -> new TreeSet<>());
        Optional.ofNullable(name).ifPresent(names::add);
    }
}
