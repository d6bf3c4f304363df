package dev.twinkafka.internal.autoconfigure.route;

import static java.util.Objects.requireNonNull;

import dev.twinkafka.internal.autoconfigure.properties.KnownKeys;
import dev.twinkafka.internal.autoconfigure.properties.UnquotedTextCheck;
import dev.twinkafka.internal.cluster.settings.ClusterName;
import dev.twinkafka.internal.config.InvalidSettingException;
import dev.twinkafka.internal.environment.Placeholders;
import dev.twinkafka.internal.environment.TextFile;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.convert.ConversionException;
import org.springframework.core.convert.support.DefaultConversionService;
import org.springframework.core.env.Environment;
import org.springframework.core.io.ResourceLoader;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;

/** Reads one cluster's adapter file: a list of bindings, each of which declares a route. It builds no object from a tag. */
final class AdapterFile {

    private static final String BINDINGS = "consumer";

    private static final String FORM =
            "Write 'consumer:' and under it a list of bindings, each with a topic and a flow.";

    private static final String AUTO_COMMIT_INTERVAL = "5s";

    /** Fields that are route keys as they stand. */
    private static final List<String> ROUTE_KEYS = List.of(
            "topic-pattern",
            "group",
            "partition",
            "schema.enabled",
            "ttl",
            "dlq-topic",
            "max-poll-records",
            "correlation.id.header",
            "trace.id.header",
            "traceparent.header");

    private static final List<String> FIELDS = Stream.concat(
                    Stream.of("topic", "flow", "flows", "serializer", "auto-commit"), ROUTE_KEYS.stream())
            .toList();

    private final TextFile file;

    private final ClusterName clusterName;

    private final Placeholders placeholders;
    private final UnquotedTextCheck unquoted;

    private AdapterFile(TextFile file, ClusterName clusterName, Environment environment) {
        this.file = file;
        this.clusterName = clusterName;
        this.placeholders = new Placeholders(environment);
        this.unquoted = new UnquotedTextCheck(environment);
    }

    static List<Declaration> declarations(Environment environment, ResourceLoader loader, ClusterName clusterName) {
        return TextFile.find(environment, loader, "yaml." + clusterName.key("kafka.flow.adapter"), null)
                .map(file -> new AdapterFile(file, clusterName, environment).read())
                .orElse(List.of());
    }

    private List<Declaration> read() {
        Map<String, Node> top = new LinkedHashMap<>();
        try {
            flatten("", compose(), top);
            top.keySet().stream()
                    .filter(key -> !key.equals(BINDINGS))
                    .findFirst()
                    .ifPresent(key -> {
                        throw new InvalidSettingException("there is no section '" + key + "'.", FORM);
                    });
        } catch (InvalidSettingException e) {
            throw e.in(file.location());
        }
        if (!(top.get(BINDINGS) instanceof SequenceNode bindings)) {
            throw new InvalidSettingException(file.location() + " has no list under '" + BINDINGS + "'.", FORM);
        }
        List<Declaration> declarations = new ArrayList<>();
        for (Node binding : bindings.getValue()) {
            String origin = file.location() + ", entry " + (declarations.size() + 1) + " at line "
                    + (binding.getStartMark().getLine() + 1);
            try {
                declarations.add(declaration(binding, origin));
            } catch (InvalidSettingException e) {
                throw e.in(origin);
            }
        }
        return declarations;
    }

    private @Nullable Node compose() {
        LoaderOptions options = new LoaderOptions();
        options.setMergeOnCompose(true);
        try {
            return new Yaml(options).compose(new StringReader(file.text()));
        } catch (MarkedYAMLException e) {
            throw new InvalidSettingException(
                    "it is not YAML at line " + (e.getProblemMark().getLine() + 1) + ", column "
                            + (e.getProblemMark().getColumn() + 1) + " (" + e.getProblem() + ").",
                    file.text().indexOf('\u00a0') >= 0
                            ? "The file has no-break spaces, as text pasted from a web page often does: replace them with spaces."
                            : "Indent with spaces, and put rules and patterns in single quotes.");
        } catch (YAMLException e) {
            throw new InvalidSettingException("it is not YAML (" + e.getMessage() + ").", FORM);
        }
    }

    /** Nested and dotted keys are one spelling. */
    private static void flatten(String prefix, @Nullable Node node, Map<String, Node> fields) {
        if (!(node instanceof MappingNode mapping) || prefix.length() > 100) {
            throw new InvalidSettingException("expected keys with values.", FORM);
        }
        for (NodeTuple entry : mapping.getValue()) {
            String key = prefix + (entry.getKeyNode() instanceof ScalarNode name ? name.getValue() : "?");
            if (entry.getValueNode() instanceof MappingNode && !key.equals(BINDINGS)) {
                flatten(key + ".", entry.getValueNode(), fields);
            } else if (fields.put(key, entry.getValueNode()) != null) {
                throw new InvalidSettingException(
                        "'" + key + "' is set twice.", "Keep one, or begin a new binding with '-'.");
            }
        }
    }

    private Declaration declaration(Node binding, String origin) {
        Map<String, List<String>> fields = fieldsOf(binding);
        String topic = single(fields, "topic");
        String group = single(fields, "group");
        String flow = single(fields, "flow");
        if ((topic == null) != fields.containsKey("topic-pattern")) {
            throw new InvalidSettingException("it needs exactly one of topic and topic-pattern.", "Set one of them.");
        }
        if ((flow == null) != fields.containsKey("flows")) {
            throw new InvalidSettingException(
                    "it needs exactly one of flow and flows.",
                    "Set flow to a name under twin-kafka.flows, or flows to a list of rules.");
        }
        if (topic == null && group == null) {
            throw InvalidSettingException.of("group", null, "a pattern has no name to derive it from", "Set group.");
        }
        String serializer = single(fields, "serializer");
        if (serializer != null && !serializer.equalsIgnoreCase("json")) {
            throw InvalidSettingException.of(
                    "serializer", serializer, "only json is known", "Set it to json, or remove it.");
        }
        Map<String, Object> values = new HashMap<>();
        ROUTE_KEYS.stream()
                .filter(fields::containsKey)
                .forEach(key -> values.put(
                        key,
                        key.equals("partition") || key.equals("topic-pattern")
                                ? fields.getOrDefault(key, List.of())
                                : requireNonNull(single(fields, key))));
        values.put("from", clusterName.label());
        values.put("rules", fields.getOrDefault("flows", List.of("default -> flow://" + flow)));
        if (topic != null) {
            values.put("topics", topic);
            values.putIfAbsent("group", "kafka-flow-adapter." + topic);
        }
        if (autoCommits(single(fields, "auto-commit"))) {
            values.put("commit-interval", AUTO_COMMIT_INTERVAL);
        }
        Stream<String> name = Stream.of(clusterName.isPrimary() ? "adapter" : "secondary-adapter", topic, group)
                .filter(Objects::nonNull);
        String id = Stream.concat(
                        name,
                        fields.getOrDefault("partition", List.of()).stream().map(partition -> "p" + partition))
                .collect(Collectors.joining("-"));
        return new Declaration(id.replaceAll("[^A-Za-z0-9]+", "-").toLowerCase(Locale.ROOT), origin, values, null);
    }

    private Map<String, List<String>> fieldsOf(Node binding) {
        Map<String, Node> nodes = new LinkedHashMap<>();
        flatten("", binding, nodes);
        Map<String, List<String>> fields = new HashMap<>();
        nodes.forEach((written, node) -> {
            String key = FIELDS.stream()
                    .filter(field -> KnownKeys.squash(field).equals(KnownKeys.squash(written)))
                    .findFirst()
                    .orElseThrow(() -> new InvalidSettingException(
                            "a binding has no field '" + written + "'.", KnownKeys.adviceFor(written, FIELDS)));
            List<String> values = (node instanceof SequenceNode list ? list.getValue() : List.of(node))
                    .stream()
                            .map(item -> scalar(key, item))
                            .filter(value -> !value.isEmpty())
                            .toList();
            if (!values.isEmpty() && fields.put(key, values) != null) {
                throw new InvalidSettingException("'" + key + "' is set twice.", "Keep one.");
            }
        });
        return fields;
    }

    private String scalar(String key, Node node) {
        if (!(node instanceof ScalarNode scalar)) {
            throw new InvalidSettingException(
                    "'" + key + "' at line " + (node.getStartMark().getLine() + 1) + " is not plain text.",
                    "Put the value in single quotes.");
        }
        unquoted.checkPlaceholders(
                key.equals("topic") ? "topics" : key.startsWith("flow") ? "rules" : key, scalar.getValue());
        return Tag.NULL.equals(scalar.getTag())
                ? ""
                : placeholders.expand(key, scalar.getValue()).strip();
    }

    private static @Nullable String single(Map<String, List<String>> fields, String key) {
        List<String> values = fields.get(key);
        if (values != null && values.size() > 1) {
            throw InvalidSettingException.of(key, values, "it takes one value", "Write a binding for each.");
        }
        return values == null ? null : values.get(0);
    }

    private static boolean autoCommits(@Nullable String value) {
        try {
            return Boolean.TRUE.equals(
                    DefaultConversionService.getSharedInstance().convert(value, Boolean.class));
        } catch (ConversionException e) {
            throw InvalidSettingException.of(
                    "auto-commit", value, "it is not true or false", "Set it to true or false.");
        }
    }
}
