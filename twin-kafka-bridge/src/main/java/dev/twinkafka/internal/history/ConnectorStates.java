package dev.twinkafka.internal.history;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.twinkafka.internal.support.Printable;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** What one status topic of Kafka Connect says of connectors and their tasks. */
final class ConnectorStates {

    /** Connect waits five minutes for a worker that has left, before it gives its work to another. */
    private static final Duration REASSIGNED_WITHIN = Duration.ofMinutes(6);

    /** A deleted connector's states go at once, while its tasks have 5 s to send their last records. */
    private static final Duration ENDS_WITHIN = Duration.ofSeconds(10);

    private static final Pattern KEY = Pattern.compile("status-(?:connector-(.*)|task-(.*)-(\\d+))", Pattern.DOTALL);
    private static final String DELETED = "DELETED";
    private static final String UNASSIGNED = "UNASSIGNED";

    private record State(String name, long since) {

        boolean isOver() {
            return name.equals("STOPPED") || name.equals(DELETED);
        }

        boolean isYoungerThan(Duration age, long now) {
            return now - since < age.toMillis();
        }
    }

    private final Map<String, State> connectors = new HashMap<>();
    private final Map<String, Map<String, State>> tasks = new HashMap<>();

    void apply(ConsumerRecord<byte[], byte[]> record) {
        Matcher key = KEY.matcher(record.key() == null ? "" : new String(record.key(), UTF_8));
        if (!key.matches()) {
            return;
        }
        State state = new State(
                record.value() == null
                        ? DELETED
                        : MirrorMakerOffsets.json(record.value())
                                .path("state")
                                .toString()
                                .replace("\"", ""),
                record.timestamp());
        if (key.group(1) == null) {
            tasks.computeIfAbsent(key.group(2), first -> new HashMap<>()).put(key.group(3), state);
        } else {
            // A worker also says so as it lets go of a connector that was stopped or deleted.
            connectors.merge(
                    key.group(1),
                    state,
                    (old, next) -> old.isOver() && next.name().equals(UNASSIGNED) ? old : next);
        }
    }

    boolean knows(String connector) {
        return connectors.containsKey(connector);
    }

    /** Its state, if it copies or may go on by itself or at a word: a paused or failed one still holds records. */
    Optional<String> active(String connector, long now) {
        State state = connectors.get(connector);
        if (state == null) {
            return Optional.empty();
        }
        boolean taskRuns = tasks.getOrDefault(connector, Map.of()).values().stream()
                .anyMatch(task -> task.name().equals("RUNNING"));
        if (state.isOver()) {
            // Nobody corrects the state of a task whose worker was killed.
            return state.isYoungerThan(taskRuns ? MirrorMakerWatch.STORES_WITHIN : ENDS_WITHIN, now)
                    ? Optional.of("stopping")
                    : Optional.empty();
        }
        return state.name().equals(UNASSIGNED) && !taskRuns && !state.isYoungerThan(REASSIGNED_WITHIN, now)
                ? Optional.empty()
                : Optional.of(Printable.of(state.name(), 40));
    }
}
