package dev.twinkafka.runner;

import dev.twinkafka.internal.route.MirrorMakerStart;
import dev.twinkafka.internal.support.Printable;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One flow of an {@code mm2.properties}, as the keys of a route. What it does not read changes no record and no name.
 *
 * @param connector its name in Kafka Connect, empty if that is not known; null for a dedicated MirrorMaker
 */
record MirrorMakerFlow(
        MirrorMakerProperties file,
        String from,
        String to,
        @Nullable String connector) {

    static final List<String> CONVERTERS = List.of("key.converter", "value.converter", "header.converter");

    private static final String PACKAGE = "org.apache.kafka.connect.mirror.";
    private static final String NAME_PART = "[A-Za-z0-9._-]*";

    /** Each consumer holds a buffer, and MirrorMaker's number is only an upper bound. */
    private static final int MAX_CONCURRENCY = 4;

    /** As its keys begin. */
    @Override
    public String toString() {
        String pair = from + "->" + to;
        return connector == null
                ? pair
                : "connector[" + Printable.of(connector.isEmpty() ? pair : connector, 300) + "]";
    }

    /** Several connectors may join the same two clusters, so each route is called after its own. */
    String routeId() {
        String name = connector == null || connector.isEmpty()
                ? from + "->" + to
                : connector.replace(".MirrorSourceConnector", "");
        String id = name.replace("->", "-to-").replaceAll("[^A-Za-z0-9-]", "-").toLowerCase(Locale.ROOT);
        // Of a name in another script only dashes are left.
        return name.matches("\\p{ASCII}*") ? id : "connector-" + Integer.toHexString(name.hashCode());
    }

    /** Null for any. A comma would end that part of {@code start}. */
    @Nullable
    String connectorInOffsets() {
        return connector == null || connector.isEmpty() || connector.contains(",") ? null : connector;
    }

    /** @param aliases those of all the file's clusters */
    Map<String, Object> route(List<String> aliases) {
        refuseChangedRecords();
        Map<String, Object> route = new LinkedHashMap<>();
        route.put("start", start().toString());
        addTopics(aliases, route);
        route.put("partitioning", "preserve");
        addGroups(route);
        if (file.task(toString(), "sync.topic.configs", true)) {
            requireDefault("config.property.filter.class", "DefaultConfigPropertyFilter", "config.properties.exclude");
            List<String> left = file.regexes(
                    toString(),
                    "config.properties.exclude",
                    "config.properties.blacklist",
                    "unclean\\.leader\\.election\\.enable, min\\.insync\\.replicas");
            route.put(
                    "topic-settings",
                    Stream.concat(Stream.of("all"), left.stream().map(regex -> "-" + regex))
                            .toList());
        }
        if (syncsAcls()) {
            route.put("sync-acls", true);
        }
        if (is(to + ".exactly.once.source.support", "enabled")
                || (connector != null && is(key("exactly.once.support"), "required"))) {
            route.put("delivery", "exactly-once");
        }
        if (is(key("errors.tolerance"), "all")) {
            route.put("on-failure", "skip");
        }
        file.first(key("tasks.max")).ifPresent(tasks -> {
            if (!tasks.matches("0*[1-9]\\d{0,8}")) {
                throw file.wrong(key("tasks.max"), tasks, "it is not a number above 0", "Set it to 1 or more.");
            }
            route.put("concurrency", Math.min(Integer.parseInt(tasks), MAX_CONCURRENCY));
        });
        return route;
    }

    /** The keys under which the route does something else than MirrorMaker, apart from the records. */
    List<String> warnings() {
        List<String> warnings = new ArrayList<>();
        if (syncsAcls()) {
            warnings.add(key("sync.topic.acls.enabled")
                    + " is on. Unlike MirrorMaker, a route also copies rights to write, and those of synced groups.");
        }
        if (!file.first(key("replication.factor")).orElse("1").matches("-?1")) {
            warnings.add(key("replication.factor") + " is not honoured: new topics get the target cluster's default.");
        }
        if (is(consumerKey("isolation.level"), "read_uncommitted")) {
            warnings.add(consumerKey("isolation.level") + " is not honoured: only committed records are copied.");
        }
        if (is(key("refresh.topics.enabled"), "false")) {
            warnings.add(key("refresh.topics.enabled") + " is not honoured: new topics are copied with no restart.");
        }
        if (!file.first(key("forwarding.admin.class")).orElse("").matches("|org\\.apache\\.kafka\\..*")) {
            warnings.add(key("forwarding.admin.class") + " is not honoured: topics are made on the cluster itself.");
        }
        return warnings;
    }

    private boolean syncsAcls() {
        return file.task(toString(), "sync.topic.acls", true);
    }

    private String key(String name) {
        return file.keyOf(toString(), name);
    }

    /** MirrorMaker gives its consumer no setting that has no alias or flow before it. */
    private String consumerKey(String name) {
        return file.keyAmong(this + ".source.consumer." + name, from + ".consumer." + name, this + ".consumer." + name);
    }

    private boolean is(String key, String value) {
        return file.first(key).filter(value::equalsIgnoreCase).isPresent();
    }

    /** A cluster's name in topic names and offsets, which may differ from that in the file's keys. */
    private String aliasOf(String side, String cluster) {
        return namePart(
                file.keyAmong(this + "." + side + ".cluster.alias", cluster + ".alias", side + ".cluster.alias"),
                cluster);
    }

    private String namePart(String key, String otherwise) {
        String value = file.first(key).orElse(otherwise);
        if (!value.matches(NAME_PART)) {
            throw file.wrong(
                    key, value, "it becomes part of topic names", "Use letters, digits, '.', '_' and '-', or nothing.");
        }
        return value;
    }

    private MirrorMakerStart start() {
        String alias = aliasOf("source", from);
        return new MirrorMakerStart(
                file.first(this + ".offsets.storage.topic", "offset.storage.topic", to + ".offset.storage.topic")
                        .orElse(null),
                connector != null,
                connectorInOffsets(),
                alias.equals(from) ? null : alias,
                file.first(this + ".worker.group.id", to + ".group.id").orElse(null),
                file.first(this + ".worker.status.storage.topic").orElse(null),
                file.first(consumerKey("auto.offset.reset")).orElse("").matches("(?i)latest|by_duration:.*"));
    }

    private void refuseChangedRecords() {
        String fix = "Write a handler or rules that do the same, in the output of convert for a file without this key.";
        String transforms = file.first(key("transforms")).orElse("");
        if (!transforms.isEmpty()) {
            throw file.wrong(key("transforms"), transforms, "a route would copy the records unchanged", fix);
        }
        for (String name : CONVERTERS) {
            String key = file.keyAmong(this + "." + name, name, to + "." + name);
            String converter = file.first(key).orElse("ByteArray");
            if (!converter.matches("(org\\.apache\\.kafka\\.connect\\.converters\\.)?ByteArray(Converter)?")) {
                throw file.wrong(key, converter, "a route would copy the bytes unchanged", fix);
            }
        }
    }

    private void requireDefault(String name, String type, String lists) {
        String filter = file.first(key(name)).orElse(PACKAGE + type);
        if (!filter.equals(PACKAGE + type)) {
            throw file.wrong(
                    key(name),
                    filter,
                    "a route cannot run that class, and would copy what it leaves out",
                    "Remove it, and say the same with " + lists + ".");
        }
    }

    private void addGroups(Map<String, Object> route) {
        String name = toString();
        List<String> groups = file.regexes(name, "groups", null, ".*");
        if (file.task(name, "sync.group.offsets", false)
                && file.task(name, "emit.checkpoints", true)
                && !groups.isEmpty()) {
            requireDefault("group.filter.class", "DefaultGroupFilter", "groups and groups.exclude");
            List<String> excluded =
                    file.regexes(name, "groups.exclude", "groups.blacklist", "console-consumer-.*, connect-.*, __.*");
            String unless = excluded.isEmpty() ? "" : "(?!(?:" + String.join("|", excluded) + ")$)";
            route.put("sync-groups", List.of(unless + "(?:" + String.join("|", groups) + ")"));
        }
        // By default it also leaves out Kafka Connect's groups, and nobody has said that those may lose their places.
        List<String> ignored = file.regexes(name, "groups.exclude", "groups.blacklist", "console-consumer-.*, __.*");
        if (!ignored.isEmpty()) {
            route.put("ignore-groups", ignored);
        }
    }

    private void addTopics(List<String> aliases, Map<String, Object> route) {
        requireDefault("topic.filter.class", "DefaultTopicFilter", "topics and topics.exclude");
        List<String> topics = file.regexes(toString(), "topics", null, ".*");
        if (topics.isEmpty()) {
            throw file.wrong(
                    key("topics"),
                    "",
                    "the flow would copy nothing",
                    "List its topics, or set " + this + ".enabled to false.");
        }
        String source = aliasOf("source", from);
        String target = aliasOf("target", to);
        String separator = namePart(key("replication.policy.separator"), ".");
        String quoted = quote(separator);
        List<String> excluded = new ArrayList<>(
                file.regexes(toString(), "topics.exclude", "topics.blacklist", "mm2.*\\.internal, .*\\.replica, __.*"));
        // MirrorMaker's own topics.
        excluded.addAll(List.of(
                "\\..*",
                "mm2.*" + quoted + "internal",
                ".*" + quoted + "checkpoints" + quoted + "internal",
                Stream.concat(aliases.stream(), Stream.of(source, target))
                        .distinct()
                        .map(MirrorMakerFlow::quote)
                        .collect(Collectors.joining("|", "((", ")" + quoted + ")*heartbeats"))));
        String policy = file.first(key("replication.policy.class")).orElse(PACKAGE + "DefaultReplicationPolicy");
        switch (policy) {
            case PACKAGE + "DefaultReplicationPolicy" -> {
                route.put("target-topic", (source.equals(from) ? "{source}" : source) + separator + "{topic}");
                // What has come from the target. With no separator, MirrorMaker takes each letter for an alias.
                if (!separator.isEmpty() || target.length() == 1) {
                    excluded.add("(.*" + quoted + ")?" + quote(target) + quoted + ".+");
                }
            }
            case PACKAGE + "IdentityReplicationPolicy" -> {
                if (source.equals(target)) {
                    throw file.wrong(
                            key("source.cluster.alias"),
                            source,
                            "the target has the same alias, so MirrorMaker copies nothing",
                            "Remove it, or set " + this + ".enabled to false.");
                }
                route.put("target-topic", "{topic}");
            }
            default ->
                throw file.wrong(
                        key("replication.policy.class"),
                        policy,
                        "only Kafka's two policies are known, so the targets' names would be a guess",
                        "Name DefaultReplicationPolicy or IdentityReplicationPolicy in full, run convert, and set target-topic to the names that your policy gives.");
        }
        route.put("topic-pattern", topics);
        route.put("exclude-pattern", excluded.stream().distinct().toList());
    }

    private static String quote(String namePart) {
        return namePart.replace(".", "\\.");
    }
}
