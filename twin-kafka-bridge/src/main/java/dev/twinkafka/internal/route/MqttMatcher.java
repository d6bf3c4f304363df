package dev.twinkafka.internal.route;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** An MQTT topic filter: {@code +} is one level, {@code +name} captures it, and a last {@code #} is the rest. */
record MqttMatcher(List<String> levels) implements ValueMatcher {

    static MqttMatcher parse(String filter) {
        List<String> levels = List.of(filter.split("/", -1));
        Set<String> seen = new HashSet<>();
        int position = 0;
        for (String level : levels) {
            if (level.contains("#") && (!level.equals("#") || position + 1 != filter.length())) {
                throw new SyntaxException("'#' must be the whole last level", position + level.indexOf('#'));
            }
            if (level.contains("+") && !level.matches("\\+([a-zA-Z]\\w*)?")) {
                throw new SyntaxException(
                        "'+' must be a whole level, alone or before a name", position + level.indexOf('+'));
            }
            if (isCapture(level) && !seen.add(level)) {
                throw new SyntaxException("'" + level + "' is captured twice", position);
            }
            position += level.length() + 1;
        }
        return new MqttMatcher(levels);
    }

    private static boolean isCapture(String level) {
        return level.length() > 1 && level.startsWith("+");
    }

    @Override
    public Set<String> captureNames() {
        return levels.stream()
                .filter(MqttMatcher::isCapture)
                .map(level -> level.substring(1))
                .collect(Collectors.toSet());
    }

    @Override
    public @Nullable Map<String, String> match(String value) {
        String[] actual = value.split("/", levels.size() + 1);
        Map<String, String> captures = new HashMap<>();
        for (int i = 0; i < levels.size(); i++) {
            String level = levels.get(i);
            if (level.equals("#")) {
                return captures;
            }
            if (i == actual.length || !(level.startsWith("+") || level.equals(actual[i]))) {
                return null;
            }
            if (isCapture(level)) {
                captures.put(level.substring(1), actual[i]);
            }
        }
        return actual.length == levels.size() ? captures : null;
    }
}
