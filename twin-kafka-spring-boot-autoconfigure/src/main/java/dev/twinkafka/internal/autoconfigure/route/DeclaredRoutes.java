package dev.twinkafka.internal.autoconfigure.route;

import dev.twinkafka.internal.autoconfigure.properties.KnownKeys;
import dev.twinkafka.internal.autoconfigure.properties.TwinKafkaProperties;
import dev.twinkafka.internal.autoconfigure.properties.UnquotedTextCheck;
import dev.twinkafka.internal.cluster.Clusters;
import dev.twinkafka.internal.cluster.settings.ClusterName;
import dev.twinkafka.internal.config.InvalidSettingException;
import dev.twinkafka.internal.environment.BootLine;
import dev.twinkafka.internal.listener.BridgeListenerScanner;
import dev.twinkafka.internal.listener.Conversions;
import dev.twinkafka.internal.listener.Handlers;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.schema.Schemas;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.context.ConfigurableApplicationContext;
import tools.jackson.databind.json.JsonMapper;

/** Gathers the bridges that configuration, annotations and adapter files declare into one checked list of routes. */
public final class DeclaredRoutes {

    private final ConfigurableApplicationContext context;

    private final Clusters clusters;

    private final Schemas schemas;

    public DeclaredRoutes(ConfigurableApplicationContext context, Clusters clusters, Schemas schemas) {
        this.context = context;
        this.clusters = clusters;
        this.schemas = schemas;
    }

    /** @throws InvalidSettingException for the first that is wrong */
    public List<Route> gather() {
        RouteSettings settings = new RouteSettings(context.getEnvironment());
        Handlers handlers = new Handlers(
                context.getBeanFactory(),
                new Conversions(
                        context.getBeanProvider(JsonMapper.class)
                                .getIfUnique(() -> BootLine.CURRENT.jsonMapper(context)),
                        schemas,
                        RouteAssembler.jsonLimits(context.getEnvironment())));
        Map<String, TwinKafkaProperties.FlowKeys> flows = new LinkedHashMap<>();
        for (String name : settings.ids(RouteSettings.FLOWS, TwinKafkaProperties.FlowKeys.class, List.of())) {
            flows.put(name, settings.bind(RouteSettings.FLOWS, name, TwinKafkaProperties.FlowKeys.class, Map.of()));
        }
        Map<Declaration, TwinKafkaProperties.RouteKeys> declared = new LinkedHashMap<>();
        for (Declaration declaration : declarations(settings, handlers)) {
            declared.put(
                    declaration,
                    in(
                            declaration,
                            () -> settings.bind(
                                    RouteSettings.ROUTES,
                                    declaration.id(),
                                    TwinKafkaProperties.RouteKeys.class,
                                    declaration.values())));
        }
        RouteAssembler assembler = new RouteAssembler(context.getEnvironment(), clusters, schemas, handlers, flows);
        List<Route> routes = new ArrayList<>();
        declared.forEach((declaration, keys) -> routes.add(in(declaration, () -> {
            Route route = assembler.assemble(declaration, keys, ownTopics(declared.values(), keys.from()));
            routes.forEach(earlier -> checkGroups(earlier, route));
            return route;
        })));
        DoubleDelivery.refuse(routes, name -> clusters.get(name).alias());
        return routes;
    }

    private List<Declaration> declarations(RouteSettings settings, Handlers handlers) {
        List<Declaration> all = new ArrayList<>();
        UnquotedTextCheck unquoted = new UnquotedTextCheck(context.getEnvironment());
        for (BridgeListenerScanner.Found found : BridgeListenerScanner.scan(context.getBeanFactory())) {
            // The id names the group.
            unquoted.checkPlaceholders("group", found.id());
            found.settings().forEach(unquoted::checkPlaceholders);
            String id = context.getEnvironment().resolvePlaceholders(found.id());
            try {
                all.add(new Declaration(
                        id, found.description(), found.settings(), handlers.ofMethod(found.bean(), found.method())));
            } catch (IllegalArgumentException e) {
                throw new InvalidSettingException(
                        "Route '" + id + "' (" + found.description() + "): the method cannot be a bridge, because "
                                + e.getMessage() + ".",
                        Handlers.USAGE);
            }
        }
        for (ClusterName clusterName : List.of(ClusterName.PRIMARY, ClusterName.SECONDARY)) {
            all.addAll(AdapterFile.declarations(context.getEnvironment(), context, clusterName));
        }
        Map<String, Declaration> byId = new HashMap<>();
        for (Declaration declaration : all) {
            Declaration earlier = byId.put(KnownKeys.squash(declaration.id()), declaration);
            if (earlier != null) {
                throw new InvalidSettingException(
                        declaration.place() + " has the same id as " + earlier.place() + ".",
                        "Give one of them another id; in an adapter file, another group.");
            }
        }
        return settings
                .ids(
                        RouteSettings.ROUTES,
                        TwinKafkaProperties.RouteKeys.class,
                        all.stream().map(Declaration::id).toList())
                .stream()
                .map(id -> byId.getOrDefault(KnownKeys.squash(id), new Declaration(id, null, Map.of(), null)))
                .toList();
    }

    /** No pattern matches these. */
    private Set<String> ownTopics(Collection<TwinKafkaProperties.RouteKeys> routes, String from) {
        Stream<String> deadLetters = routes.stream()
                .filter(keys -> keys.from().strip().equalsIgnoreCase(from.strip()))
                .map(TwinKafkaProperties.RouteKeys::dlqTopic)
                .filter(Objects::nonNull)
                .map(String::strip);
        return Stream.concat(
                        deadLetters,
                        clusters.all().stream().flatMap(cluster -> cluster.settings().ownTopics().stream()))
                .collect(Collectors.toSet());
    }

    /** Two routes in one group would each get only a part of a partition's records, or commit over each other. */
    private static void checkGroups(Route one, Route other) {
        Route.Source first = one.source();
        Route.Source second = other.source();
        if (!one.from().equals(other.from()) || !first.group().equals(second.group())) {
            return;
        }
        boolean topicsOverlap = (first.topics().isPattern() && second.topics().isPattern())
                || first.topics().names().stream().anyMatch(second.topics()::includes)
                || second.topics().names().stream().anyMatch(first.topics()::includes);
        boolean clash = first.partitions().isEmpty() != second.partitions().isEmpty()
                || (topicsOverlap
                        && (first.partitions().isEmpty()
                                || !Collections.disjoint(first.partitions(), second.partitions())));
        if (clash) {
            throw InvalidSettingException.of(
                    RouteSettings.ROUTES + "." + other.id() + ".group",
                    second.group(),
                    "route '" + one.id() + "' has it too, and the two would take each other's partitions",
                    "Give each route a group of its own.");
        }
    }

    private static <T> T in(Declaration declaration, Supplier<T> step) {
        try {
            return step.get();
        } catch (InvalidSettingException e) {
            throw e.in(declaration.place());
        }
    }
}
