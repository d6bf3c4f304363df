package dev.twinkafka.runner;

import static java.util.Objects.requireNonNull;

import dev.twinkafka.internal.cluster.settings.ClusterName;
import dev.twinkafka.internal.config.InvalidSettingException;
import dev.twinkafka.internal.environment.PropertyFile;
import dev.twinkafka.internal.environment.TextFile;
import dev.twinkafka.internal.support.Printable;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.springframework.core.env.Environment;

/**
 * What {@code --mm2.config} names, as twin-kafka's settings. The first flow's clusters become the primary and the secondary,
 * and each cluster keeps its alias.
 *
 * @param settings by Spring's key; a value is text, a number, a flag or a list of text
 * @param variables those that client settings and addresses may still hold
 * @param addresses each cluster's, by the prefix of its keys
 */
record MirrorMakerFile(
        Map<String, Object> settings,
        MirrorMakerVariables variables,
        Map<String, String> addresses,
        List<String> warnings) {

    static final String ALIAS = "[A-Za-z0-9._-]+";

    private static final String FLAG = "--mm2.config";
    private static final Pattern FLOW_SWITCH = Pattern.compile("(.+)->([^.]+)\\.enabled");

    /** @throws InvalidSettingException if a file is wrong, or asks for what would put records elsewhere */
    static MirrorMakerFile read(List<Path> paths, Environment environment) {
        return parse(paths.stream().map(path -> TextFile.read(FLAG, path)).toList(), environment);
    }

    static MirrorMakerFile parse(List<TextFile> files, Environment environment) {
        MirrorMakerVariables variables = new MirrorMakerVariables(environment);
        List<MirrorMakerConnector> connectors = new ArrayList<>();
        for (TextFile file : files) {
            List<MirrorMakerDocument> documents =
                    MirrorMakerDocument.parse(file).orElse(null);
            if (documents != null) {
                connectors.addAll(MirrorMakerConnector.in(file.location(), documents));
            } else if (!contains(file, "^\\h*+clusters[\\h=:]++\\S|->.{1,300}\\.enabled")) {
                throw new InvalidSettingException(
                        file.location() + " seems to be " + guess(file) + ".", MirrorMakerDocument.ACCEPTED);
            } else if (files.size() > 1) {
                throw new InvalidSettingException(
                        file.location() + " is an mm2.properties, which goes with no other file.",
                        "Give " + FLAG + " once.");
            } else {
                return dedicated(
                        new MirrorMakerProperties(
                                file.location(),
                                PropertyFile.parseVerbatim(file, environment).values(),
                                variables),
                        variables);
            }
        }
        ConnectFlows connect = new ConnectFlows(
                files.stream().map(TextFile::location).collect(Collectors.joining(", ")), connectors, variables);
        List<String> aliases = aliasesOf(connect.flows());
        return of(connect.file(), variables, aliases, connect.flows(), connect.warnings().stream());
    }

    private static boolean contains(TextFile file, String regex) {
        return Pattern.compile(regex, Pattern.MULTILINE).matcher(file.text()).find();
    }

    private static String guess(TextFile file) {
        if (contains(file, "^\\h*+connector\\.class\\b")) {
            return "a connector's properties for a standalone worker, which keeps no offsets in Kafka";
        }
        if (contains(file, "^\\h*+offset\\.storage\\.")) {
            return "the settings of a Kafka Connect worker, which name no connector";
        }
        if (contains(file, "^(twin-kafka|spring|secondary)[.:]")) {
            return "the runner's own settings, which need no " + FLAG;
        }
        if (contains(file, "^\\h*+bootstrap\\.servers\\b")) {
            return "a Kafka client's settings";
        }
        if (file.text().stripLeading().startsWith("<")) {
            return "XML or HTML";
        }
        return file.text().isBlank() ? "empty" : "text that has no clusters, no connector.class and no kind";
    }

    private static MirrorMakerFile dedicated(MirrorMakerProperties file, MirrorMakerVariables variables) {
        List<String> aliases = MirrorMakerProperties.split(
                        file.first("clusters").orElse(""))
                .stream()
                .distinct()
                .toList();
        if (aliases.size() < 2) {
            throw file.wrong(
                    "clusters",
                    aliases.isEmpty() ? null : String.join(", ", aliases),
                    "MirrorMaker needs at least two",
                    "List their aliases, as in clusters = A, B.");
        }
        List<MirrorMakerFlow> flows = flows(file, aliases);
        return of(file, variables, aliases, flows, meantToRun(file, flows));
    }

    private static MirrorMakerFile of(
            MirrorMakerProperties file,
            MirrorMakerVariables variables,
            List<String> aliases,
            List<MirrorMakerFlow> flows,
            Stream<String> warnings) {
        MirrorMakerFile result =
                new MirrorMakerFile(new LinkedHashMap<>(), variables, new LinkedHashMap<>(), new ArrayList<>());
        Map<String, ClusterName> names = new LinkedHashMap<>();
        aliasesOf(flows).forEach(alias -> names.put(alias, nameFor(alias, names.values())));
        names.forEach((alias, name) -> result.addCluster(file, alias, name, flows));
        flows.forEach(flow -> result.addRoute(file, flow, aliases, names));
        Stream.concat(flows.stream().flatMap(flow -> flow.warnings().stream()), warnings)
                .distinct()
                .forEach(result.warnings::add);
        return result;
    }

    private static List<String> aliasesOf(List<MirrorMakerFlow> flows) {
        return flows.stream()
                .flatMap(flow -> Stream.of(flow.from(), flow.to()))
                .distinct()
                .toList();
    }

    private static List<MirrorMakerFlow> flows(MirrorMakerProperties file, List<String> aliases) {
        List<MirrorMakerFlow> pairs = aliases.stream()
                .flatMap(from -> aliases.stream()
                        .filter(to -> !to.equals(from))
                        .map(to -> new MirrorMakerFlow(file, from, to, null)))
                .toList();
        for (String key : file.keys()) {
            if (FLOW_SWITCH.matcher(key).matches()
                    && file.first(key).filter(Boolean::parseBoolean).isPresent()
                    && pairs.stream().noneMatch(flow -> key.startsWith(flow + "."))) {
                throw file.wrong(
                        Printable.of(key, 200),
                        "true",
                        "its clusters are not two of " + Printable.of(aliases.toString(), 200),
                        "Correct the key, or add them to clusters.");
            }
        }
        List<MirrorMakerFlow> flows =
                pairs.stream().filter(flow -> file.runs(flow.toString())).toList();
        if (flows.isEmpty()) {
            String key = pairs.get(0) + ".enabled";
            throw file.wrong(
                    key,
                    file.first(key).orElse(null),
                    "the file enables no flow",
                    "Set it, or another flow's, to true, with nothing after it on the line.");
        }
        return flows;
    }

    /** MirrorMaker takes all but a plain true for off, even true with a comment after it. */
    private static Stream<String> meantToRun(MirrorMakerProperties file, List<MirrorMakerFlow> flows) {
        return file.keys().stream()
                .filter(key -> FLOW_SWITCH.matcher(key).matches()
                        && !file.first(key).orElse("").matches("(?is)false.*")
                        && flows.stream().noneMatch(flow -> key.startsWith(flow + ".")))
                .map(key -> Printable.of(key, 200) + " is not exactly true, so that flow is off, as in MirrorMaker.");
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

    private void addCluster(MirrorMakerProperties file, String alias, ClusterName name, List<MirrorMakerFlow> flows) {
        if (!alias.matches(ALIAS)) {
            throw file.wrong(
                    "clusters",
                    alias,
                    "an alias becomes part of topic names",
                    "Use letters, digits, '.', '_' and '-', and commas between aliases.");
        }
        MirrorMakerClients clients = MirrorMakerClients.of(file, alias, flows);
        String prefix = name.kafkaPrefix();
        addresses.put(prefix, clients.address());
        settings.put(name.key("kafka.cluster.alias"), alias);
        settings.put(prefix + ".bootstrap-servers", clients.address());
        clients.common().forEach((key, value) -> settings.put(prefix + ".properties[" + key + "]", value));
        clients.consumer().forEach((key, value) -> settings.put(prefix + ".consumer.properties[" + key + "]", value));
        clients.producer().forEach((key, value) -> settings.put(prefix + ".producer.properties[" + key + "]", value));
    }

    private void addRoute(
            MirrorMakerProperties file, MirrorMakerFlow flow, List<String> aliases, Map<String, ClusterName> names) {
        String prefix = "twin-kafka.routes." + flow.routeId() + ".";
        if (settings.put(prefix + "from", requireNonNull(names.get(flow.from())).label()) != null) {
            throw file.wrong(
                    flow + ".enabled",
                    "true",
                    "another flow's route is called " + flow.routeId() + " too",
                    "Give one of the two a file and a runner of its own.");
        }
        settings.put(prefix + "to", requireNonNull(names.get(flow.to())).label());
        flow.route(aliases).forEach((key, value) -> settings.put(prefix + key, value));
    }

    /** As a property source holds them: a list item by item, and with no text that Spring would take for a placeholder. */
    Map<String, Object> properties() {
        variables.require(settings.values().toString());
        Map<String, Object> flat = new LinkedHashMap<>();
        settings.forEach((key, value) -> {
            if (value instanceof List<?> list) {
                IntStream.range(0, list.size())
                        .forEach(index -> flat.put(key + "[" + index + "]", literal(list.get(index))));
            } else {
                flat.put(key, literal(value instanceof String text ? variables.expand(key, text) : value));
            }
        });
        return flat;
    }

    static Object literal(Object value) {
        return value instanceof String text ? text.replace("${", "\\${") : value;
    }
}
