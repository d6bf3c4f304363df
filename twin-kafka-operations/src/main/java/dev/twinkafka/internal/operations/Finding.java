package dev.twinkafka.internal.operations;

import dev.twinkafka.internal.problem.Problem;
import dev.twinkafka.internal.problem.Subject;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.support.Printable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Something that the person on call should know, in the console's words.
 *
 * @param routes those that it concerns; none for the switchover's
 * @param record the one that blocks, if that is the problem
 */
public record Finding(
        Severity severity,
        List<String> routes,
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

    /** @param cure for a problem that has none of its own */
    private record Words(Severity severity, String title, String cure) {}

    private static final String LIFT = "Lift it on the route's page once it has served its purpose.";

    static Finding of(Problem problem, List<String> routes) {
        String cause = Printable.capitalized(problem.cause());
        if (problem.subject() instanceof Subject.OfRecord record) {
            return new Finding(
                    Severity.ACT,
                    routes,
                    "A record blocks its partition",
                    cause,
                    "Fix the cause and the route goes on by itself. Or skip the record.",
                    record.name());
        }
        String cluster = "";
        if (problem.subject() instanceof Subject.OfCluster which) {
            cluster = which.alias() + " cluster";
            cause = which.address() + ": " + problem.cause();
        }
        Words usual = switch (problem.kind()) {
            case DOWN ->
                new Words(
                        Severity.ACT,
                        "The " + cluster + " does not answer",
                        "Check the cluster, the network and the login. Routes wait, and lose nothing.");
            case OUTAGE ->
                new Words(
                        Severity.WATCH,
                        cluster.isEmpty() ? "Waiting for a schema registry" : "Waiting for the " + cluster,
                        "Nothing is lost. It goes on by itself once that is over.");
            case BLOCKED ->
                new Words(Severity.ACT, "The route is blocked", "Do as the message says. Nothing is lost meanwhile.");
            case UNSAFE -> new Words(Severity.WATCH, "Records may be missing", "");
            case BEHIND ->
                new Words(
                        Severity.WATCH,
                        "Partitions are not moving",
                        "See the log of the instance that holds them, and look for an open transaction.");
            case UNKNOWN ->
                new Words(
                        Severity.WATCH,
                        "The fleet's figures are not known",
                        "See whether the source has all its leaders, and the login its rights.");
            case ABSENT -> new Words(Severity.WATCH, "Nothing to copy", "Create the topic, or correct the route.");
            case PAUSED -> new Words(Severity.WATCH, "Paused by order", LIFT);
            case THROTTLED -> new Words(Severity.WATCH, "Throttled by order", LIFT);
            case NOTE -> new Words(Severity.NOTE, "Notice", "");
        };
        return new Finding(
                usual.severity,
                routes,
                usual.title,
                cause,
                problem.cure().isEmpty() ? usual.cure : problem.cure(),
                null);
    }

    static Finding toWatch(Route route, String title, String cause, String cure) {
        return new Finding(Severity.WATCH, List.of(route.id()), title, cause, cure, null);
    }
}
