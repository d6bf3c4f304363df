package dev.twinkafka.runner;

import dev.twinkafka.internal.config.Jaas;
import dev.twinkafka.internal.config.Secrets;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.yaml.snakeyaml.DumperOptions;
import org.yaml.snakeyaml.Yaml;

/** Prints what {@code --mm2.config} says as an {@code application.yaml}, with a variable in place of each secret. */
final class MirrorMakerYaml {

    private static final Pattern CLIENT_KEY = Pattern.compile("(.*)\\[(.*)]");
    private static final Pattern ROUTE_KEY = Pattern.compile("(twin-kafka\\.routes)\\.([^.]+)\\.(.*)");

    private static final String REFERENCE = "\\$\\{([A-Z][A-Z0-9_]*|[^}:]+:[^}]+)}";

    private MirrorMakerYaml() {}

    static Report of(MirrorMakerFile file) {
        Map<String, Object> tree = new LinkedHashMap<>();
        Map<String, String> variables = new LinkedHashMap<>();
        file.settings().forEach((key, value) -> {
            Matcher client = CLIENT_KEY.matcher(key);
            Matcher route = ROUTE_KEY.matcher(key);
            Object shown = MirrorMakerFile.literal(value);
            boolean secret = client.matches() && mayBeSecret(client.group(2), value.toString());
            if (!secret) {
                for (Map.Entry<String, String> used :
                        file.variables().in(value.toString()).entrySet()) {
                    variables.put(used.getKey(), " (for " + used.getValue() + ")");
                    shown = shown.toString().replace("\\${" + used.getKey() + "}", "${" + used.getKey() + "}");
                }
            }
            if (client.matches()) {
                if (secret) {
                    String variable = ("MM2_"
                                    + client.group(1)
                                            .replaceAll("twin-kafka\\.clusters\\.|\\.kafka|\\.properties", "")
                                            .replaceFirst("^spring", "primary")
                                    + "_" + client.group(2))
                            .replaceAll("\\W", "_")
                            .toUpperCase(Locale.ROOT);
                    variables.put(variable, "");
                    shown = "${" + variable + "}";
                }
                put(tree, List.of(client.group(1), "[" + client.group(2) + "]"), shown);
            } else {
                put(
                        tree,
                        route.matches() ? List.of(route.group(1), route.group(2), route.group(3)) : List.of(key),
                        shown);
            }
        });
        DumperOptions options = new DumperOptions();
        options.setDefaultFlowStyle(DumperOptions.FlowStyle.BLOCK);
        options.setSplitLines(false);
        String head = variables.isEmpty()
                ? ""
                : "# Set these environment variables to the values in the old file:\n"
                        + variables.entrySet().stream()
                                .map(variable -> "#   " + variable.getKey() + variable.getValue() + "\n")
                                .collect(Collectors.joining());
        return new Report(
                Map.of("settings", tree, "variables", List.copyOf(variables.keySet()), "warnings", file.warnings()),
                head + new Yaml(options).dump(tree),
                ExitCodes.OK);
    }

    /** A config provider's reference is no secret itself. Of keys that Kafka does not define, nothing is known. */
    private static boolean mayBeSecret(String key, String value) {
        Map<String, ?> options = key.equals(Jaas.KEY) ? Jaas.options(value).orElse(Map.of()) : Map.of();
        if (value.contains("${") && !options.isEmpty()) {
            return options.entrySet().stream()
                    .anyMatch(option -> !option.getKey().matches("username|clientId|scope")
                            && !option.getValue().toString().matches(REFERENCE));
        }
        ConfigDef.ConfigKey known = Stream.of(ProducerConfig.configDef(), ConsumerConfig.configDef())
                .map(definition -> definition.configKeys().get(key))
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null);
        boolean plain = known == null
                ? key.matches("config\\.providers(\\.[^.]+\\.class)?")
                : known.type != ConfigDef.Type.PASSWORD;
        return (!plain || Secrets.isSecret(key) || value.matches("(?s).*://[^/]*@.*"))
                && !value.lines().allMatch(line -> line.matches(REFERENCE));
    }

    @SuppressWarnings("unchecked")
    private static void put(Map<String, Object> tree, List<String> path, Object value) {
        if (path.size() == 1) {
            tree.put(path.get(0), value instanceof List<?> list ? new ArrayList<>(list) : value);
        } else {
            put(
                    (Map<String, Object>) tree.computeIfAbsent(path.get(0), key -> new LinkedHashMap<String, Object>()),
                    path.subList(1, path.size()),
                    value);
        }
    }
}
