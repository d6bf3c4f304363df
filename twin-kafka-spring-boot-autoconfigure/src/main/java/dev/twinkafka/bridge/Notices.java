package dev.twinkafka.bridge;

import dev.twinkafka.mirror.SourceView;
import dev.twinkafka.route.TopicSelection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What an operator should know of a route although it does not stop it. Each is logged once and shown in the endpoint. */
final class Notices {

    private static final Logger LOG = LoggerFactory.getLogger(Bridges.class);

    private static final int MAX_KEPT = 50;

    private static final int MAX_LISTED = 20;

    private static final String SELECTION = "selection";

    private final String route;

    private final Map<String, String> byKey = new LinkedHashMap<>();

    private List<String> differences = List.of();

    Notices(String route) {
        this.route = route;
    }

    /** Replaces the earlier notice of the same key, and logs it unless it is the same. */
    synchronized void warn(String key, String message) {
        if (!message.equals(byKey.put(key, message))) {
            LOG.warn("Route {}: {}", route, message);
        }
        if (byKey.size() > MAX_KEPT) {
            byKey.remove(byKey.keySet().iterator().next());
        }
    }

    synchronized void viewChanged(TopicSelection selection, @Nullable SourceView before, SourceView view) {
        if (!view.missing().isEmpty()) {
            warn(SELECTION, "waiting for " + list(view.missing()) + " to exist on the source");
        } else if (view.topics().isEmpty() && selection.isPattern()) {
            warn(SELECTION, "the pattern " + selection + " matches no topic" + excluded(view));
        } else {
            byKey.remove(SELECTION);
        }
        if (selection.isPattern()
                && !view.topics().isEmpty()
                && (before == null
                        || !before.topics().keySet().equals(view.topics().keySet()))) {
            LOG.info(
                    "Route {}: the pattern {} matches {}{}",
                    route,
                    selection,
                    list(view.topics().keySet()),
                    excluded(view));
        }
    }

    synchronized void clear(String key) {
        byKey.remove(key);
    }

    /** Sets how targets differ from their sources now. */
    synchronized void differences(List<String> current) {
        Set<String> known = Set.copyOf(differences);
        current.stream()
                .filter(text -> !known.contains(text))
                .limit(MAX_LISTED)
                .forEach(text -> LOG.warn("Route {}: {}", route, text));
        differences = current;
    }

    synchronized List<String> all() {
        return Stream.concat(byKey.values().stream(), differences.stream().limit(MAX_KEPT))
                .toList();
    }

    private static String excluded(SourceView view) {
        return view.excluded().isEmpty() ? "" : "; left out: " + list(view.excluded());
    }

    private static String list(Set<String> names) {
        String first = names.stream().limit(MAX_LISTED).collect(Collectors.joining(", "));
        return names.size() <= MAX_LISTED ? first : first + " and " + (names.size() - MAX_LISTED) + " more";
    }
}
