package dev.twinkafka.internal.operations.move;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.Clusters;
import dev.twinkafka.internal.operations.WrongRequestException;
import dev.twinkafka.internal.place.SyncMark;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.support.Printable;
import dev.twinkafka.internal.sync.group.GroupSurvey;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.kafka.common.KafkaException;

/**
 * Asks that a group whose consumers do not have the starter be placed on another cluster.
 *
 * @param limit how long to wait for its members to stop and for the routes
 */
public record HandoverRequest(String group, String to, boolean dryRun, boolean acceptRepeats, Duration limit) {

    /**
     * @param progress is told what the handover waits for, again and again
     * @throws WrongRequestException if there is no such group or cluster
     * @throws org.apache.kafka.common.KafkaException if a cluster does not answer
     */
    public HandoverResult run(Clusters clusters, List<Route> declared, Consumer<String> progress) {
        Cluster target = clusters.find(to)
                .orElseThrow(() -> new WrongRequestException(
                        "--to: there is no cluster " + Printable.quoted(to) + ". The clusters are "
                                + Printable.list(
                                        clusters.all().stream()
                                                .map(each -> each.clusterName().label())
                                                .toList(),
                                        ", ",
                                        20)
                                + "."));
        target.whyGone().ifPresent(why -> {
            throw new WrongRequestException("--to: " + why + ".");
        });
        List<Cluster> sources = sourcesOf(
                target,
                new Clusters(
                        clusters.all().stream().filter(each -> !each.isGone()).toList()),
                declared);
        if (sources.isEmpty()) {
            throw new WrongRequestException("The " + target.alias()
                    + " cluster is the only one in service, so there is none to hand a group over from.");
        }
        return new Handover(this, sourceAmong(sources, target), target, declared, progress).run();
    }

    /** Where no route to the target is declared here, one may run elsewhere. */
    private static List<Cluster> sourcesOf(Cluster target, Clusters clusters, List<Route> declared) {
        List<Cluster> routed = declared.stream()
                .filter(route ->
                        route.to().equals(target.clusterName()) && !route.from().equals(route.to()))
                .map(Route::from)
                .distinct()
                .flatMap(name -> clusters.find(name.label()).stream())
                .toList();
        return !routed.isEmpty()
                ? routed
                : clusters.all().stream()
                        .filter(each -> !each.clusterName().equals(target.clusterName()))
                        .map(Cluster.class::cast)
                        .toList();
    }

    /** The one on which the group has members or offsets. Offsets that were only synced there count least. */
    private Cluster sourceAmong(List<Cluster> sources, Cluster target) {
        Set<String> known = new TreeSet<>();
        TreeMap<Integer, List<Cluster>> byEvidence = new TreeMap<>();
        for (Cluster cluster :
                Stream.concat(sources.stream(), Stream.of(target)).toList()) {
            GroupSurvey survey = GroupSurvey.of(cluster, id -> true);
            List<GroupSurvey.Group> groups = survey.groups().stream()
                    .filter(each -> !each.isRoute() && !each.shares())
                    .toList();
            groups.forEach(each -> known.add(each.id()));
            Optional<GroupSurvey.Group> found =
                    groups.stream().filter(each -> each.id().equals(group)).findFirst();
            if (found.isEmpty() && !survey.failures().isEmpty()) {
                throw new KafkaException(survey.failures().get(0));
            }
            if (sources.contains(cluster)) {
                byEvidence
                        .computeIfAbsent(found.map(HandoverRequest::evidenceOf).orElse(0), key -> new ArrayList<>())
                        .add(cluster);
            }
        }
        if (!known.contains(group)) {
            throw new WrongRequestException("There is no consumer group " + Printable.quoted(group) + " to hand over. "
                    + (known.isEmpty()
                            ? "The login sees none."
                            : "The groups are "
                                    + Printable.list(
                                            known.stream()
                                                    .map(Printable::quoted)
                                                    .toList(),
                                            ", ",
                                            50) + "."));
        }
        Map.Entry<Integer, List<Cluster>> best = byEvidence.lastEntry();
        if (best.getKey() > 0 && best.getValue().size() > 1) {
            throw new WrongRequestException("The group " + Printable.quoted(group) + " is on several clusters: "
                    + Printable.list(
                            best.getValue().stream().map(Cluster::alias).toList(), ", ", 20)
                    + ". Run the command with the routes from only one of them.");
        }
        return best.getValue().get(0);
    }

    private static int evidenceOf(GroupSurvey.Group group) {
        return group.live()
                ? 3
                : group.offsets().values().stream().anyMatch(offset -> SyncMark.of(offset) == null) ? 2 : 1;
    }
}
