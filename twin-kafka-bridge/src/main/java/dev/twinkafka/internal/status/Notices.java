package dev.twinkafka.internal.status;

import dev.twinkafka.bridge.Bridges;
import dev.twinkafka.internal.support.Printable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What an operator should know of a route although it does not stop it. Each is logged once and shown in the endpoint. */
public final class Notices {

    private static final Logger LOG = LoggerFactory.getLogger(Bridges.class);

    private static final int MAX_KEPT = 50;

    private static final int MAX_LISTED = 20;

    private final String route;

    private final Map<String, String> byKey = new LinkedHashMap<>();

    private List<String> differences = List.of();

    public Notices(String route) {
        this.route = route;
    }

    /** Replaces the earlier notice of the same key, and logs it unless it is the same. */
    public synchronized void warn(String key, String message) {
        if (!message.equals(byKey.put(key, message))) {
            LOG.warn("Route {}: {}", route, message);
        }
        if (byKey.size() > MAX_KEPT) {
            byKey.remove(byKey.keySet().iterator().next());
        }
    }

    /** Shows the first few messages under a key, or clears it if there are none. */
    public synchronized void show(String key, List<String> messages) {
        if (messages.isEmpty()) {
            byKey.remove(key);
        } else {
            warn(key, Printable.list(messages, "; ", 3));
        }
    }

    /** Sets how targets differ from their sources now. */
    public synchronized void differences(List<String> current) {
        Set<String> known = Set.copyOf(differences);
        current.stream()
                .filter(text -> !known.contains(text))
                .limit(MAX_LISTED)
                .forEach(text -> LOG.warn("Route {}: {}", route, text));
        differences = current;
    }

    public List<String> all() {
        return allBut("");
    }

    public synchronized List<String> allBut(String key) {
        return Stream.concat(
                        byKey.entrySet().stream()
                                .filter(notice -> !notice.getKey().equals(key))
                                .map(Map.Entry::getValue),
                        differences.stream().limit(MAX_KEPT))
                .toList();
    }
}
