package dev.twinkafka.internal.problem;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.MissingRightException;
import dev.twinkafka.internal.cluster.OtherClusterException;
import dev.twinkafka.internal.cluster.settings.ClusterName;
import dev.twinkafka.internal.support.Printable;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Something that is wrong. Code decides by its kind and its subject, and never by its words.
 *
 * @param cause what was seen, free of secrets and with record content escaped
 * @param cure what a person can do about it; empty where there is nothing to do, or the cause says it
 */
public record Problem(Kind kind, Subject subject, String cause, String cure) {

    private static final int CAUSES_SHOWN = 3;

    public enum Kind {
        /** A cluster did not answer a probe. */
        DOWN,
        /** A cluster or a registry failed or refused a request. What waits for it goes on unaided. */
        OUTAGE,
        /** Records do not move until a person acts. */
        BLOCKED,
        /** A move would lose, strand or repeat records. */
        UNSAFE,
        /** Records have yet to be copied. */
        BEHIND,
        /** A question got no answer, or only part of one. */
        UNKNOWN,
        /** A topic that a route names or matches does not exist. */
        ABSENT,
        /** An order has paused a route. */
        PAUSED,
        /** An order has limited a route's rate. */
        THROTTLED,
        /** Worth knowing, although it stops nothing. */
        NOTE
    }

    public static Problem blocked(String cause) {
        return new Problem(Kind.BLOCKED, Subject.REPORTER, cause, "");
    }

    public static Problem blockedBy(String route, TopicPartition partition, long offset, String cause) {
        Subject.OfRecord record = new Subject.OfRecord(route, partition, offset);
        String arguments = route + " " + record.name();
        return new Problem(
                Kind.BLOCKED,
                record,
                cause,
                "To look at it, run: show " + arguments + " and to leave it out: skip " + arguments);
    }

    public static Problem ofRoute(String id, Kind kind, String cause, String cure) {
        return new Problem(kind, new Subject.OfRoute(id), cause, cure);
    }

    /** @param state what follows the group's name in a sentence */
    public static Problem ofGroup(String id, String state, String cure) {
        return unsafe(new Subject.OfGroup(id), "The group " + Printable.quoted(id) + " " + state, cure);
    }

    public static Problem unsafe(Subject subject, String cause, String cure) {
        return new Problem(Kind.UNSAFE, subject, cause, cure);
    }

    public static Problem unknown(Subject subject, String cause) {
        return new Problem(Kind.UNKNOWN, subject, cause, "");
    }

    public static Problem note(Subject subject, String cause) {
        return new Problem(Kind.NOTE, subject, cause, "");
    }

    public static Problem outage(Cluster cluster, String cause) {
        return new Problem(Kind.OUTAGE, Subject.of(cluster), cause, "");
    }

    public static Problem outage(Cluster cluster, Throwable error) {
        return outage(cluster, error, cluster);
    }

    /** For an error that may be of either cluster. */
    public static Problem outage(Cluster cluster, Throwable error, Cluster other) {
        return error instanceof OtherClusterException || error instanceof MissingRightException
                ? blocked(String.valueOf(error.getMessage()))
                : outage(cluster, cluster.describe(error, other));
    }

    public static Problem registryOutage(ClusterName cluster, String cause) {
        return new Problem(Kind.OUTAGE, new Subject.OfRegistry(cluster), cause, "");
    }

    /**
     * Each problem once, in the order in which they first appear. The outages of one cluster or registry become one, and
     * those of a cluster that is down add nothing to that.
     */
    public static List<Problem> merge(Collection<Problem> problems) {
        Set<Subject> down = problems.stream()
                .filter(problem -> problem.kind == Kind.DOWN)
                .map(Problem::subject)
                .collect(Collectors.toSet());
        Map<Problem, List<String>> causes = new LinkedHashMap<>();
        problems.stream()
                .distinct()
                .filter(problem -> problem.kind != Kind.OUTAGE || !down.contains(problem.subject))
                .forEach(problem -> causes.computeIfAbsent(
                                problem.kind == Kind.OUTAGE ? problem.because("") : problem, key -> new ArrayList<>())
                        .add(problem.cause));
        return causes.entrySet().stream()
                .map(each -> each.getKey().because(Printable.list(each.getValue(), "; ", CAUSES_SHOWN)))
                .toList();
    }

    /** The same problem, now that it is known what reported it. */
    public Problem reportedBy(Subject reporter) {
        return subject.equals(Subject.REPORTER) ? new Problem(kind, reporter, cause, cure) : this;
    }

    private Problem because(String other) {
        return new Problem(kind, subject, other, cure);
    }

    public boolean needsPerson() {
        return kind == Kind.BLOCKED || kind == Kind.UNSAFE;
    }

    /** The cluster that is, or whose registry is, down or refusing; null for any other problem. */
    public @Nullable ClusterName outage() {
        if (kind != Kind.DOWN && kind != Kind.OUTAGE) {
            return null;
        }
        return subject instanceof Subject.OfCluster cluster
                ? cluster.name()
                : subject instanceof Subject.OfRegistry registry ? registry.cluster() : null;
    }

    /** That of the record which blocks its partition; -1 for any other problem. */
    public long offset() {
        return subject instanceof Subject.OfRecord record ? record.offset() : -1;
    }

    public static List<String> messages(Collection<Problem> problems) {
        return merge(problems).stream().map(Problem::message).toList();
    }

    /** One line for a log, a terminal or an endpoint. */
    public String message() {
        return opening() + cause + (cure.isEmpty() ? "" : " " + cure);
    }

    private String opening() {
        if (subject instanceof Subject.OfCluster cluster && outage() != null) {
            String named = cluster.alias() + " cluster (" + cluster.address() + ")";
            return kind == Kind.DOWN ? "The " + named + " does not answer: " : "Waiting for the " + named + ": ";
        }
        if (subject instanceof Subject.OfRoute route) {
            return "Route " + route.id() + ": ";
        }
        return outage() != null ? "Waiting for a schema registry: " : "";
    }
}
