package dev.twinkafka.runner;

import dev.twinkafka.internal.cluster.settings.Addresses;
import dev.twinkafka.internal.config.InvalidSettingException;
import dev.twinkafka.internal.support.Printable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Gives connectors the keys that an {@code mm2.properties} would have: a flow for each source connector. */
final class ConnectFlows {

    private static final int MAX_CONNECTORS = 1_000;

    /** Only the checkpoint connector acts on these. */
    private static final Predicate<String> ABOUT_GROUPS = Pattern.compile(
                    "groups(\\..*)?|group\\.filter\\.class|(sync\\.group\\.offsets|emit\\.checkpoints)\\..*")
            .asMatchPredicate();

    private final Map<String, String> values = new LinkedHashMap<>();
    private final Map<String, Map<String, String>> clusters = new HashMap<>();
    private final List<MirrorMakerFlow> flows = new ArrayList<>();
    private final List<String> warnings = new ArrayList<>();
    private final MirrorMakerVariables variables;
    private final MirrorMakerProperties file;

    ConnectFlows(String location, List<MirrorMakerConnector> connectors, MirrorMakerVariables variables) {
        this.variables = variables;
        this.file = new MirrorMakerProperties(location, values, variables);
        List<MirrorMakerConnector> sources = ofType(connectors, MirrorMakerConnector.SOURCE);
        List<MirrorMakerConnector> checkpoints = ofType(connectors, MirrorMakerConnector.CHECKPOINT);
        if (sources.isEmpty()) {
            throw new InvalidSettingException(
                    location + " holds no enabled MirrorSourceConnector, only "
                            + Printable.list(
                                    connectors.stream()
                                            .map(each -> Printable.of(each.get(MirrorMakerConnector.CLASS), 100))
                                            .distinct()
                                            .toList(),
                                    ", ",
                                    5)
                            + ".",
                    MirrorMakerDocument.ACCEPTED);
        }
        if (sources.size() + checkpoints.size() > MAX_CONNECTORS) {
            throw new InvalidSettingException(
                    location + " holds more than " + MAX_CONNECTORS + " of MirrorMaker's connectors.",
                    "Divide them among several runners.");
        }
        sources.forEach(source -> add(source, checkpoints));
        checkpoints.stream()
                .filter(checkpoint -> sources.stream().noneMatch(source -> sameClusters(source, checkpoint)))
                .forEach(checkpoint -> warnings.add("The checkpoint connector " + checkpoint
                        + " is left out: no source connector has its aliases."));
    }

    MirrorMakerProperties file() {
        return file;
    }

    List<MirrorMakerFlow> flows() {
        return flows;
    }

    List<String> warnings() {
        return warnings;
    }

    private static List<MirrorMakerConnector> ofType(List<MirrorMakerConnector> connectors, String type) {
        return connectors.stream()
                .filter(connector -> connector.is(type))
                .distinct()
                .toList();
    }

    private void add(MirrorMakerConnector source, List<MirrorMakerConnector> checkpoints) {
        Map<String, String> config = new TreeMap<>(source.config());
        config.replaceAll((key, value) -> variables.declare(value));
        config.putIfAbsent("target.cluster.alias", "target");
        // In Connect these outrank the cluster's connection, as only the longer keys do in an mm2.properties.
        below("consumer.", config).forEach((key, value) -> config.putIfAbsent("source.consumer." + key, value));
        config.computeIfPresent(
                "replication.policy.class",
                (key, policy) -> policy.replace(
                        "io.strimzi.kafka.connect.mirror.Identity", "org.apache.kafka.connect.mirror.Identity"));
        addGroups(source, checkpoints, config);
        String from = addCluster(source, config, "source", "source.consumer.");
        String to = addCluster(source, config, "target", "producer.override.");
        MirrorMakerFlow flow = new MirrorMakerFlow(file, from, to, source.name());
        if (from.equals(to)) {
            throw file.wrong(
                    flow + ".target.cluster.alias", to, "the source has the same alias", "Give the target another.");
        }
        if (flows.stream().anyMatch(other -> other.toString().equals(flow.toString()))) {
            throw new InvalidSettingException(
                            flow + " is given twice, with different settings.", "Leave one out, or give each its name.")
                    .in(source.location());
        }
        config.forEach((key, value) -> values.put(flow + "." + key, value));
        flows.add(flow);
        if (!config.keySet().containsAll(MirrorMakerFlow.CONVERTERS)) {
            warnings.add(
                    flow
                            + " leaves a converter to its worker. A route copies keys, values and headers unchanged, as ByteArrayConverter does.");
        }
        if (flow.connectorInOffsets() == null) {
            warnings.add(
                    flow
                            + " has no name, or one with a comma, so the route knows that it runs only once it has stored offsets.");
        }
    }

    private void addGroups(
            MirrorMakerConnector source, List<MirrorMakerConnector> checkpoints, Map<String, String> config) {
        List<MirrorMakerConnector> own = checkpoints.stream()
                .filter(checkpoint -> sameClusters(source, checkpoint))
                .toList();
        if (own.isEmpty()) {
            if (Boolean.parseBoolean(config.remove("sync.group.offsets.enabled"))) {
                warnings.add("No group is synced for " + source
                        + ", since that is the work of a checkpoint connector. Give that one too.");
            }
            return;
        }
        List<MirrorMakerConnector> fitting = own.size() == 1
                ? own
                : own.stream()
                        .filter(checkpoint -> checkpoint.get("topics").equals(source.get("topics")))
                        .toList();
        if (fitting.size() != 1) {
            throw new InvalidSettingException(
                            "The checkpoint connectors " + Printable.of(own.toString(), 400)
                                    + " all have the aliases of " + source + ".",
                            "Give only one, or give each the topics of its source connector.")
                    .in(source.location());
        }
        config.keySet().removeIf(ABOUT_GROUPS);
        fitting.get(0).config().forEach((key, value) -> {
            if (ABOUT_GROUPS.test(key)) {
                config.put(key, variables.declare(value));
            }
        });
    }

    private static boolean sameClusters(MirrorMakerConnector one, MirrorMakerConnector other) {
        return alias(one, "source").equals(alias(other, "source"))
                && alias(one, "target").equals(alias(other, "target"));
    }

    /** A cluster whose alias is empty is called after its side. */
    private static String alias(MirrorMakerConnector connector, String side) {
        String alias = connector.get(side + ".cluster.alias");
        return alias.isEmpty() ? side : alias;
    }

    /** @param client begins the keys that may hold the connection instead */
    private String addCluster(MirrorMakerConnector connector, Map<String, String> config, String side, String client) {
        String prefix = side + ".cluster.";
        Map<String, String> connection = below(prefix, config);
        String given = connection.get("alias");
        String alias = given == null || given.isBlank()
                ? side
                : variables.expand(prefix, given).strip();
        if (given == null || !alias.matches(MirrorMakerFile.ALIAS)) {
            throw wrong(
                    connector,
                    prefix + "alias",
                    given,
                    "it names the cluster in offsets and topics",
                    "Use letters, digits, '.', '_' and '-', or nothing.");
        }
        if (!connection.containsKey(Addresses.KEY)) {
            below(client, config).forEach(connection::putIfAbsent);
        }
        connection.keySet().removeIf(key -> !MirrorMakerClients.isConnection(key));
        if (connection.getOrDefault(Addresses.KEY, "").isBlank()) {
            throw wrong(
                    connector,
                    prefix + Addresses.KEY,
                    null,
                    "the " + side + " has no address",
                    "Add it, with any login that the worker had for it.");
        }
        if (!clusters.computeIfAbsent(alias, first -> connection).equals(connection)) {
            throw wrong(
                    connector,
                    prefix + "alias",
                    alias,
                    "that alias is also used with another address or login",
                    "Give each cluster an alias of its own, or each connector a runner of its own.");
        }
        connection.forEach((key, value) -> values.put(alias + "." + key, value));
        return alias;
    }

    private static InvalidSettingException wrong(
            MirrorMakerConnector connector, String key, @Nullable String value, String reason, String fix) {
        return InvalidSettingException.of(key, value == null ? null : Printable.of(value, 200), reason, fix)
                .in(
                        connector.name().isEmpty()
                                ? connector.location()
                                : connector.location() + ", connector " + connector);
    }

    private Map<String, String> below(String prefix, Map<String, String> config) {
        return new MirrorMakerProperties("", config, variables).take(prefix, key -> true);
    }
}
