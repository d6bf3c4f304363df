package dev.twinkafka.internal.autoconfigure.route;

import dev.twinkafka.internal.cluster.settings.ClusterName;
import dev.twinkafka.internal.config.InvalidSettingException;
import dev.twinkafka.internal.route.Bindings;
import dev.twinkafka.internal.route.Destination;
import dev.twinkafka.internal.route.RecordFault;
import dev.twinkafka.internal.route.Route;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Refuses routes that bring a record to one topic by two ways. Loop prevention does not stop that, since neither copy
 * has been there before. It follows topic names, so it does not see where records choose their own targets.
 */
final class DoubleDelivery {

    private record Place(ClusterName cluster, String topic) {}

    private record Hop(Route route, Place from) {}

    private final List<Route> routes;
    private final Function<ClusterName, String> aliases;
    private final Map<Place, List<List<Hop>>> waysTo = new HashMap<>();

    private DoubleDelivery(List<Route> routes, Function<ClusterName, String> aliases) {
        this.routes = routes;
        this.aliases = aliases;
    }

    /** @throws InvalidSettingException that names both ways */
    static void refuse(List<Route> routes, Function<ClusterName, String> aliases) {
        Set<String> topics = ExampleTopics.of(
                routes.stream().map(route -> route.source().topics()).toList());
        routes.stream()
                .flatMap(route -> topics.stream()
                        .filter(route.source().topics()::includes)
                        .map(topic -> new Place(route.from(), topic)))
                .distinct()
                .forEach(origin -> new DoubleDelivery(routes, aliases).follow(origin, List.of()));
    }

    private void follow(Place place, List<Hop> way) {
        for (Route route : routes) {
            if (!takes(route, place, way)) {
                continue;
            }
            List<Hop> longer = Stream.concat(way.stream(), Stream.of(new Hop(route, place)))
                    .toList();
            for (Place target : targets(route, place.topic())) {
                if (way.stream().anyMatch(hop -> hop.from().equals(target))) {
                    continue;
                }
                List<List<Hop>> others = waysTo.computeIfAbsent(target, key -> new ArrayList<>());
                others.forEach(other -> compare(other, longer, target));
                others.add(longer);
                // Names that grow on each round of a circle would never come to an end.
                if (longer.stream().noneMatch(hop -> hop.from().cluster().equals(target.cluster()))) {
                    follow(target, longer);
                }
            }
        }
    }

    /** As {@code LoopGuard} decides it for a record. */
    private static boolean takes(Route route, Place place, List<Hop> way) {
        if (!route.from().equals(place.cluster()) || !route.source().topics().includes(place.topic())) {
            return false;
        }
        boolean knownAsCopy = !way.isEmpty() && way.get(way.size() - 1).route().writesProvenance();
        boolean hasBeenThere = way.stream().anyMatch(hop -> hop.from().cluster().equals(route.to()));
        return !(knownAsCopy && route.maxHops() != null && way.size() >= route.maxHops())
                && !(hasBeenThere && route.source().topics().isPattern());
    }

    private List<Place> targets(Route route, String topic) {
        Bindings bindings = Bindings.ofTopic(
                topic, aliases.apply(route.from()), route.source().topics());
        return route.rules().actions().stream()
                .flatMap(action -> {
                    try {
                        return action instanceof Destination destination && !destination.topicFromContent()
                                ? Stream.of(new Place(route.to(), destination.topicFor(bindings)))
                                : Stream.empty();
                    } catch (RecordFault illegalName) {
                        return Stream.empty();
                    }
                })
                .distinct()
                .toList();
    }

    private static void compare(List<Hop> one, List<Hop> other, Place target) {
        int fork = 0;
        while (fork < Math.min(one.size(), other.size()) - 1 && one.get(fork).equals(other.get(fork))) {
            fork++;
        }
        List<Route> first = routesOf(one.subList(fork, one.size()));
        List<Route> second = routesOf(other.subList(fork, other.size()));
        // A route's rules send each record one way only.
        if (first.get(0).equals(second.get(0)) || readApart(first.get(0), second.get(0))) {
            return;
        }
        List<Hop> longer = one.size() > other.size() ? one : other;
        Route last = longer.get(longer.size() - 1).route();
        boolean direct = first.size() == 1 && second.size() == 1;
        boolean mayFilter = Stream.concat(first.stream(), second.stream()).anyMatch(DoubleDelivery::mayFilter);
        if (mayFilter && (direct || last.maxHops() != null)) {
            return;
        }
        Place origin = one.get(0).from();
        String cure = direct
                ? "Remove one, or give them different topics, partitions or target topics."
                : "Set " + last.key("max-hops") + "=" + (longer.size() - 1)
                        + ". In a full mesh, set max-hops: 1 on every route."
                        + (mayFilter
                                ? " If handlers or rules keep the two ways apart, set it to " + longer.size() + "."
                                : "");
        throw new InvalidSettingException(
                "A record of a topic named " + origin.topic() + " on the " + origin.cluster() + " cluster would reach "
                        + target.topic() + " on the " + target.cluster() + " cluster twice: by " + idsOf(one)
                        + ", and by " + idsOf(other) + ".",
                cure);
    }

    private static boolean readApart(Route one, Route other) {
        List<Integer> mine = one.source().partitions();
        List<Integer> theirs = other.source().partitions();
        return !mine.isEmpty() && !theirs.isEmpty() && Collections.disjoint(mine, theirs);
    }

    private static boolean mayFilter(Route route) {
        Destination only = route.fixedDestination();
        return only == null || only.handler() != null || route.migration().endMs() != Long.MAX_VALUE;
    }

    private static List<Route> routesOf(List<Hop> way) {
        return way.stream().map(Hop::route).toList();
    }

    private static String idsOf(List<Hop> way) {
        return way.stream().map(hop -> "'" + hop.route().id() + "'").collect(Collectors.joining(" then "));
    }
}
