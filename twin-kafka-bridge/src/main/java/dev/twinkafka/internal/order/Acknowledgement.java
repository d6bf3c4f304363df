package dev.twinkafka.internal.order;

import dev.twinkafka.internal.control.ControlRecord;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.support.Printable;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * What one instance says of a route's orders.
 *
 * @param members its ids in the route's group
 * @param orders the ids of those that it has taken up, less those that it knows to be withdrawn
 * @param skipped the ids of the skips that it has carried out
 * @param replay the id of the last replay that it began; empty for none
 * @param replayProblem why that does not move, or ended early; empty if nothing is wrong
 * @param blocked why each record that blocks does, a line for each
 * @param earlierReplays those that ended before the last began, each as {@link #replayLine} has it
 */
public record Acknowledgement(
        String instance,
        List<String> members,
        List<String> orders,
        List<String> skipped,
        String replay,
        boolean replayRunning,
        long replayed,
        long heldBack,
        String replayProblem,
        List<String> blocked,
        List<String> earlierReplays) {

    static final String KIND = "ack";

    public static Optional<Acknowledgement> of(ControlRecord record) {
        return record.read((key, value) -> new Acknowledgement(
                key.get(2),
                value.get(0).lines().toList(),
                value.get(1).lines().toList(),
                value.get(2).lines().toList(),
                value.get(3),
                Boolean.parseBoolean(value.get(4)),
                Long.parseLong(value.get(5)),
                Long.parseLong(value.get(6)),
                Printable.of(value.get(7), 2_000),
                value.get(8).lines().map(line -> Printable.of(line, 2_000)).toList(),
                value.size() > 9 ? value.get(9).lines().toList() : List.of()));
    }

    public ControlRecord toRecord(Route route) {
        return ControlRecord.of(
                KIND,
                List.of(route.source().group(), route.id(), instance),
                List.of(
                        String.join("\n", members),
                        String.join("\n", orders),
                        String.join("\n", skipped),
                        replay,
                        replayRunning,
                        replayed,
                        heldBack,
                        replayProblem,
                        String.join("\n", blocked),
                        String.join("\n", earlierReplays)));
    }

    public ControlRecord deletion(Route route) {
        return ControlRecord.of(KIND, List.of(route.source().group(), route.id(), instance), null);
    }

    /** Its last replay, once that has ended. */
    public String replayLine() {
        return replay + " " + replayed + " " + heldBack + " " + replayProblem;
    }

    /** As it was while that replay was its last; empty if it has not begun that one. */
    public Optional<Acknowledgement> ofReplay(String id) {
        return replay.equals(id)
                ? Optional.of(this)
                : earlierReplays.stream()
                        .filter(line -> line.matches(Pattern.quote(id) + " \\d{1,18} \\d{1,18} .*"))
                        .map(line -> line.split(" ", 4))
                        .findFirst()
                        .map(fields -> new Acknowledgement(
                                instance,
                                members,
                                orders,
                                skipped,
                                id,
                                false,
                                Long.parseLong(fields[1]),
                                Long.parseLong(fields[2]),
                                Printable.of(fields[3], 2_000),
                                blocked,
                                List.of()));
    }
}
