package dev.twinkafka.runner;

import static java.util.Objects.requireNonNull;

import dev.twinkafka.internal.cluster.settings.ClusterName;
import dev.twinkafka.internal.config.InvalidSettingException;
import dev.twinkafka.internal.config.PropertyFile;
import dev.twinkafka.internal.config.TextFile;
import dev.twinkafka.internal.support.Printable;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.springframework.core.env.Environment;

/**
 * An {@code mm2.properties} as twin-kafka's settings. The first flow's clusters become the primary and the secondary,
 * and each cluster keeps its alias.
 *
 * @param settings by Spring's key; a value is text, a number, a flag or a list of text
 * @param addresses each cluster's, by the prefix of its keys
 */
record MirrorMakerFile(Map<String, Object> settings, Map<String, String> addresses, List<String> warnings) {

    private static final String FLAG = "--mm2.config";
    private static final Pattern FLOW_SWITCH = Pattern.compile("(.+)->([^.]+)\\.enabled");

    /** Each consumer holds a buffer, and MirrorMaker's number is only an upper bound. */
    private static final int MAX_CONCURRENCY = 4;

    private record Flow(String from, String to) {
        @Override
        public String toString() {
            return from + "->" + to;
        }
    }

    /** @throws InvalidSettingException if the file is wrong, or asks for what would put records elsewhere */
    static MirrorMakerFile read(Path path, Environment environment) {

        MirrorMakerProperties file =
                new MirrorMakerProperties(PropertyFile.parse(TextFile.read(FLAG, path), environment));
        List<String> aliases =
                MirrorMakerProperties.split(file.first("clusters").orElse(""));
        if (aliases.size() < 2) {
            throw file.wrong(
                    "clusters",
                    aliases.isEmpty() ? null : String.join(", ", aliases),
                    "MirrorMaker needs at least two",
                    "List their aliases, as in clusters = A, B.");
        }
        List<Flow> flows = flows(file, aliases);
        MirrorMakerFile result = new MirrorMakerFile(new LinkedHashMap<>(), new LinkedHashMap<>(), new ArrayList<>());
        Map<String, ClusterName> names = new LinkedHashMap<>();
        flows.stream()
                .flatMap(flow -> Stream.of(flow.from(), flow.to()))
                .distinct()
                .forEach(alias -> names.put(alias, nameFor(alias, names.values())));
        names.forEach((alias, name) -> result.addCluster(file, alias, name, flows));
        flows.forEach(flow -> result.addRoute(file, flow, names));
        file.unhonoured()
                .forEach(
                        key -> result.warnings.add(Printable.of(key, 200) + " is not honoured" + adviceFor(key) + "."));
        return result;
    }

    private static List<Flow> flows(MirrorMakerProperties file, List<String> aliases) {
        List<Flow> flows = new ArrayList<>();
        for (String from : aliases) {
            for (String to : aliases) {
                Flow flow = new Flow(from, to);
                if (!from.equals(to)
                        && !flows.contains(flow)
                        && file.flag(
                                flow + ".enabled", file.first(flow + ".enabled").orElse("false"))) {
                    flows.add(flow);
                }
            }
        }
        for (String key : file.unhonoured()) {
            if (FLOW_SWITCH.matcher(key).matches()
                    && file.first(key).filter(Boolean::parseBoolean).isPresent()) {
                throw file.wrong(
                        key,
                        "true",
                        "its clusters are not two of " + aliases,
                        "Correct the key, or add them to clusters.");
            }
        }
        if (flows.isEmpty()) {
            throw file.wrong(
                    new Flow(aliases.get(0), aliases.get(1)) + ".enabled",
                    file.first(new Flow(aliases.get(0), aliases.get(1)) + ".enabled")
                            .orElse(null),
                    "the file enables no flow",
                    "Set it, or another flow's, to true.");
        }
        return flows;
    }

    private static ClusterName nameFor(String alias, Collection<ClusterName> taken) {
        if (taken.size() < 2) {
            return taken.isEmpty() ? ClusterName.PRIMARY : ClusterName.SECONDARY;
        }
        String label = alias.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]", "");
        return new ClusterName(
                label.matches("[a-z].*") && !taken.contains(new ClusterName(label))
                        ? label
                        : "cluster" + (taken.size() + 1));
    }

    private void addCluster(MirrorMakerProperties file, String alias, ClusterName name, List<Flow> flows) {
        if (!alias.matches("[A-Za-z0-9._-]+")) {
            throw file.wrong(
                    "clusters",
                    alias,
                    "an alias becomes part of topic names",
                    "Use letters, digits, '.', '_' and '-', and commas between aliases.");
        }
        MirrorMakerClients clients = MirrorMakerClients.of(
                file,
                alias,
                flows.stream()
                        .filter(flow -> flow.from().equals(alias))
                        .map(Flow::toString)
                        .toList(),
                flows.stream()
                        .filter(flow -> flow.to().equals(alias))
                        .map(Flow::toString)
                        .toList());
        String prefix = name.kafkaPrefix();
        addresses.put(prefix, clients.address());
        settings.put(name.key("kafka.cluster.alias"), alias);
        settings.put(prefix + ".bootstrap-servers", clients.address());
        clients.common().forEach((key, value) -> settings.put(prefix + ".properties[" + key + "]", value));
        clients.consumer().forEach((key, value) -> settings.put(prefix + ".consumer.properties[" + key + "]", value));
        clients.producer().forEach((key, value) -> settings.put(prefix + ".producer.properties[" + key + "]", value));
    }

    private void addRoute(MirrorMakerProperties file, Flow flow, Map<String, ClusterName> names) {
        String name = flow.toString();
        Map<String, Object> route = new LinkedHashMap<>();
        route.put("from", requireNonNull(names.get(flow.from())).label());
        route.put("to", requireNonNull(names.get(flow.to())).label());
        route.put(
                "start",
                "mirror-maker"
                        + file.first("offset.storage.topic", flow.to() + ".offset.storage.topic")
                                .map(topic -> ":" + topic)
                                .orElse(""));
        addTopics(file, flow, route);
        List<String> groups = file.regexes(name, "groups", null, ".*");
        List<String> excluded =
                file.regexes(name, "groups.exclude", "groups.blacklist", "console-consumer-.*, connect-.*, __.*");
        boolean checkpoints = file.flag(name, "emit.checkpoints.enabled", true);
        if (file.flag(name, "sync.group.offsets.enabled", false) && checkpoints && !groups.isEmpty()) {
            String unless = excluded.isEmpty() ? "" : "(?!(?:" + String.join("|", excluded) + ")$)";
            route.put("sync-groups", List.of(unless + "(?:" + String.join("|", groups) + ")"));
        } else {
            warnings.add(file.keyOf(name, "sync.group.offsets.enabled") + " is not on for " + name
                    + ", so no group is synced. To move groups, turn it on or set twin-kafka.routes." + idOf(flow)
                    + ".sync-groups.");
        }
        // By default it also leaves out Kafka Connect's groups, and nobody has said that those may lose their places.
        List<String> ignored = file.regexes(name, "groups.exclude", "groups.blacklist", "console-consumer-.*, __.*");
        if (!ignored.isEmpty()) {
            route.put("ignore-groups", ignored);
        }
        if (file.flag(name, "sync.topic.configs.enabled", true)) {
            List<String> left = file.regexes(
                    name,
                    "config.properties.exclude",
                    "config.properties.blacklist",
                    "unclean\\.leader\\.election\\.enable, min\\.insync\\.replicas");
            route.put(
                    "topic-settings",
                    Stream.concat(Stream.of("all"), left.stream().map(regex -> "-" + regex))
                            .toList());
        }
        if (file.flag(name, "sync.topic.acls.enabled", true)) {
            route.put("sync-acls", true);
            warnings.add(file.keyOf(name, "sync.topic.acls.enabled") + " is on for " + name
                    + ". Unlike MirrorMaker, the route also copies rights to write, and those of synced groups.");
        }
        if (file.first(flow.to() + ".exactly.once.source.support")
                .filter("enabled"::equalsIgnoreCase)
                .isPresent()) {
            route.put("delivery", "exactly-once");
        }
        file.ofFlow(name, "tasks.max").ifPresent(tasks -> {
            if (!tasks.matches("0*[1-9]\\d{0,8}")) {
                throw file.wrong(
                        file.keyOf(name, "tasks.max"), tasks, "it is not a number above 0", "Set it to 1 or more.");
            }
            route.put("concurrency", Math.min(Integer.parseInt(tasks), MAX_CONCURRENCY));
        });
        route.forEach((key, value) -> settings.put("twin-kafka.routes." + idOf(flow) + "." + key, value));
    }

    private static void addTopics(MirrorMakerProperties file, Flow flow, Map<String, Object> route) {
        String name = flow.toString();
        List<String> topics = file.regexes(name, "topics", null, ".*");
        if (topics.isEmpty()) {
            throw file.wrong(
                    file.keyOf(name, "topics"),
                    "",
                    "the flow would copy nothing",
                    "List its topics, or set " + name + ".enabled to false.");
        }
        String separator = file.ofFlow(name, "replication.policy.separator").orElse(".");
        if (!separator.matches("[A-Za-z0-9._-]+")) {
            throw file.wrong(
                    file.keyOf(name, "replication.policy.separator"),
                    separator,
                    "it becomes part of topic names",
                    "Use '.', '_' or '-'.");
        }
        String quoted = separator.replace(".", "\\.");
        List<String> excluded = new ArrayList<>(
                file.regexes(name, "topics.exclude", "topics.blacklist", "mm2.*\\.internal, .*\\.replica, __.*"));
        // MirrorMaker's own topics, which it never takes for an application's.
        excluded.addAll(List.of(
                "\\..*",
                "mm2.*" + quoted + "internal",
                ".*" + quoted + "checkpoints" + quoted + "internal",
                "(.*" + quoted + ")?heartbeats"));
        String policy = file.ofFlow(name, "replication.policy.class")
                .orElse("org.apache.kafka.connect.mirror.DefaultReplicationPolicy");
        switch (policy) {
            case "org.apache.kafka.connect.mirror.DefaultReplicationPolicy" -> {
                route.put("target-topic", "{source}" + separator + "{topic}");
                excluded.add("(.*" + quoted + ")?" + flow.to().replace(".", "\\.") + quoted + ".+");
            }
            case "org.apache.kafka.connect.mirror.IdentityReplicationPolicy" -> route.put("target-topic", "{topic}");
            default ->
                throw file.wrong(
                        file.keyOf(name, "replication.policy.class"),
                        policy,
                        "only Kafka's two policies are known, so the targets' names would be a guess",
                        "Name DefaultReplicationPolicy or IdentityReplicationPolicy in full, run convert, and set target-topic to the names that your policy gives.");
        }
        route.put("topic-pattern", topics);
        route.put("exclude-pattern", excluded.stream().distinct().toList());
    }

    private static String idOf(Flow flow) {
        return (flow.from() + "-to-" + flow.to())
                .replaceAll("[^A-Za-z0-9-]", "-")
                .toLowerCase(Locale.ROOT);
    }

    private static String adviceFor(String key) {
        return key.matches("(.*\\.)?(transforms|predicates)(\\..*)?")
                ? ": records are copied unchanged. Use a handler or rules"
                : key.endsWith(".filter.class")
                        ? ": only the lists of topics and groups choose what is copied"
                        : key.endsWith("replication.factor")
                                ? ": new topics get the target cluster's default"
                                : key.endsWith("isolation.level") ? ": only committed records are copied" : "";
    }

    /** As a property source holds them: a list item by item, and with no text that Spring would take for a placeholder. */
    Map<String, Object> properties() {
        Map<String, Object> flat = new LinkedHashMap<>();
        settings.forEach((key, value) -> {
            if (value instanceof List<?> list) {
                IntStream.range(0, list.size())
                        .forEach(index -> flat.put(key + "[" + index + "]", literal(list.get(index))));
            } else {
                flat.put(key, literal(value));
            }
        });
        return flat;
    }

    static Object literal(Object value) {
        return value instanceof String text ? text.replace("${", "\\${") : value;
    }
}
