package dev.twinkafka.internal.autoconfigure.route;

import dev.twinkafka.internal.cluster.settings.ClusterName;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.route.TopicSelection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds routes that bring a record to one cluster by two ways. Loop prevention does not stop that, since neither copy
 * has been there before. It follows topic names, so it does not see where records choose their own targets.
 */
final class DoubleDelivery {

    /** @param topic a name, or the text of a pattern for whatever that matches */
    private record Stop(ClusterName cluster, String topic) {}

    private final List<Route> routes;
    private final Function<ClusterName, String> aliases;
    private final Map<ClusterName, List<Route>> firstWays = new HashMap<>();

    private DoubleDelivery(List<Route> routes, Function<ClusterName, String> aliases) {
        this.routes = routes;
        this.aliases = aliases;
    }

    /** A warning for each cluster whose records are affected. */
    static List<String> find(List<Route> routes, Function<ClusterName, String> aliases) {
        Map<ClusterName, String> warnings = new LinkedHashMap<>();
        for (Route route : routes) {
            TopicSelection topics = route.source().topics();
            Stream<String> named = routes.stream()
                    .flatMap(any -> any.source().topics().names().stream())
                    .filter(topics::includes)
                    .distinct();
            for (String topic : Stream.concat(topics.isPattern() ? Stream.of(topics.toString()) : Stream.empty(), named)
                    .toList()) {
                warnings.computeIfAbsent(
                        route.from(),
                        origin -> new DoubleDelivery(routes, aliases).follow(new Stop(origin, topic), List.of()));
            }
        }
        return List.copyOf(warnings.values());
    }

    private @Nullable String follow(Stop stop, List<Route> way) {
        for (Route route : routes) {
            if (!takes(route, stop, way)) {
                continue;
            }
            List<Route> longer = Stream.concat(way.stream(), Stream.of(route)).toList();
            List<Route> first = firstWays.putIfAbsent(route.to(), longer);
            // Two routes between the same two clusters are a fan-out that someone wanted.
            if (first != null && !clustersOn(first).equals(clustersOn(longer))) {
                return warning(first, longer);
            }
            String topic = stop.topic().startsWith("/")
                    ? stop.topic()
                    : route.fixedTarget(stop.topic(), aliases.apply(route.from()));
            String found = topic == null ? null : follow(new Stop(route.to(), topic), longer);
            if (found != null) {
                return found;
            }
        }
        return null;
    }

    private static boolean takes(Route route, Stop stop, List<Route> way) {
        TopicSelection topics = route.source().topics();
        return route.from().equals(stop.cluster())
                && (topics.includes(stop.topic()) || topics.toString().equals(stop.topic()))
                && way.stream().noneMatch(earlier -> earlier.from().equals(route.to()))
                && (route.maxHops() == null || way.size() < route.maxHops());
    }

    private static List<ClusterName> clustersOn(List<Route> way) {
        return way.stream().map(Route::to).toList();
    }

    private static String warning(List<Route> one, List<Route> other) {
        List<Route> longer = one.size() > other.size() ? one : other;
        Route last = longer.get(longer.size() - 1);
        return "A record of the " + one.get(0).from() + " cluster reaches the " + last.to() + " cluster twice: by "
                + idsOf(one) + ", and by " + idsOf(other) + ". Set " + RouteSettings.ROUTES + "." + last.id()
                + ".max-hops=" + (longer.size() - 1) + ". In a full mesh, set max-hops: 1 on every route";
    }

    private static String idsOf(List<Route> way) {
        return way.stream().map(route -> "'" + route.id() + "'").collect(Collectors.joining(" then "));
    }
}
