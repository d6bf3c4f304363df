package dev.twinkafka.internal.operations;

import dev.twinkafka.bridge.RouteStatus;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.support.Printable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Something that the person on call should know.
 *
 * @param route null for a cluster's or the switchover's
 * @param record the one that blocks, if that is the problem
 */
public record Finding(
        Severity severity,
        @Nullable String route,
        String title,
        String cause,
        String cure,
        @Nullable String record) {

    /** Worst first. */
    public enum Severity {
        /** A person must act. */
        ACT,
        /** It may pass by itself, or is meant. */
        WATCH,
        /** It stops nothing. */
        NOTE
    }

    private static final String COMMANDS = " To look at it, run: show ";

    /** @param fleet null while the source has not told of it */
    static List<Finding> of(Route route, RouteStatus own, @Nullable FleetRoute fleet, List<String> stalled) {
        String id = route.id();
        List<Finding> found = new ArrayList<>();
        Map<String, String> blocked = fleet == null ? Map.of() : fleet.blocked();
        blocked.forEach((record, told) -> {
            String cause = own.problems().stream()
                    .filter(problem -> problem.contains(" " + record + " "))
                    .findFirst()
                    .orElse(told);
            found.add(new Finding(
                    Severity.ACT,
                    id,
                    "A record blocks its partition",
                    cause.isEmpty()
                            ? "It fails on another instance, whose log has the cause."
                            : cause.split(Pattern.quote(COMMANDS))[0],
                    "Fix the cause and the route goes on by itself. Or skip the record.",
                    record));
        });
        for (String problem : own.problems()) {
            if (blocked.keySet().stream().noneMatch(record -> problem.contains(" " + record + " "))) {
                boolean waits = problem.startsWith("Waiting for");
                found.add(new Finding(
                        waits ? Severity.WATCH : Severity.ACT,
                        id,
                        waits ? "The route is waiting" : "The route is blocked",
                        problem,
                        waits
                                ? "Nothing is lost. It goes on by itself once that is over."
                                : "Do as the message says. Nothing is lost meanwhile.",
                        null));
            }
        }
        if (own.counts().missing() > 0) {
            found.add(new Finding(
                    Severity.WATCH,
                    id,
                    "Records are missing",
                    own.counts().missing()
                            + " offsets were deleted before they were copied, or were lost by the target.",
                    "Run verify to see which.",
                    null));
        }
        if (fleet != null) {
            addFleet(found, route, own, fleet, stalled);
        }
        own.notices().stream()
                .filter(notice -> fleet == null || fleet.standing().stream().noneMatch(notice::contains))
                .forEach(notice ->
                        found.add(new Finding(Severity.NOTE, id, "Notice", Printable.capitalized(notice), "", null)));
        return found;
    }

    static Optional<Finding> ofLetters(String route, Aged<WaitingLetters> answer) {
        String error = answer.error();
        if (error != null) {
            return Optional.of(new Finding(
                    Severity.WATCH,
                    route,
                    "Dead letters could not be read",
                    error,
                    "Check the login's rights on the dead-letter topic.",
                    null));
        }
        return Optional.ofNullable(answer.value())
                .filter(waiting -> waiting.count() > 0)
                .map(waiting -> new Finding(
                        Severity.WATCH,
                        route,
                        "Dead letters are waiting",
                        waiting.topic() + " holds " + waiting.count() + " that no replay has read.",
                        "Fix their cause, and replay them on the page Dead letters.",
                        null));
    }

    private static void addFleet(
            List<Finding> found, Route route, RouteStatus own, FleetRoute fleet, List<String> stalled) {
        String id = route.id();
        boolean explained = !found.isEmpty() || own.state() == RouteStatus.State.PAUSED || fleet.paused();
        fleet.absences()
                .forEach(absence -> found.add(new Finding(
                        Severity.WATCH,
                        id,
                        "Nothing to copy",
                        absence,
                        "Create the topic, or correct the route.",
                        null)));
        fleet.standing()
                .forEach(order -> found.add(new Finding(
                        Severity.WATCH,
                        id,
                        order.startsWith("paused") ? "Paused by order" : "Throttled by order",
                        "It is " + order + ".",
                        "Lift it on the route's page once it has served its purpose.",
                        null)));
        if (own.state() == RouteStatus.State.PAUSED && !fleet.paused()) {
            found.add(new Finding(
                    Severity.WATCH,
                    id,
                    "Paused on this instance",
                    "Its own endpoint or code has paused it.",
                    "Resume it there, or restart this instance.",
                    null));
        }
        if (own.state() == RouteStatus.State.STOPPED && fleet.members().isEmpty()) {
            found.add(new Finding(
                    Severity.ACT,
                    id,
                    "The route is not running",
                    "Its group has no members.",
                    "Start an instance.",
                    null));
        } else if (!explained && !stalled.isEmpty()) {
            found.add(new Finding(
                    Severity.WATCH,
                    id,
                    "Partitions are not moving",
                    Printable.list(stalled, ", ", 5) + " stayed behind for over 20 s.",
                    "See the log of the instance that holds them, and look for an open transaction.",
                    null));
        }
    }
}
