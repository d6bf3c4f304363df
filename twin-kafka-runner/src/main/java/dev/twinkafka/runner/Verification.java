package dev.twinkafka.runner;

import dev.twinkafka.cluster.Cluster;
import dev.twinkafka.cluster.Clusters;
import dev.twinkafka.mirror.Comparison;
import dev.twinkafka.mirror.SourceTopic;
import dev.twinkafka.mirror.SourceView;
import dev.twinkafka.mirror.Verifier;
import dev.twinkafka.route.Route;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import org.apache.kafka.common.KafkaException;

/** Each route's topics, compared with their copies. */
record Verification(Map<String, List<Comparison>> routes, Map<String, String> notCompared, List<String> errors)
        implements Report {

    static Verification of(List<Route> routes, Clusters clusters) {
        Verification result = new Verification(
                new TreeMap<>(), new TreeMap<>(), new ArrayList<>(ClusterState.errors(ClusterState.of(clusters))));
        if (result.errors.isEmpty()) {
            routes.forEach(route -> result.add(route, clusters));
        }
        if (result.errors.isEmpty() && result.routes.values().stream().allMatch(List::isEmpty)) {
            result.errors.add("Nothing was compared.");
        }
        return result;
    }

    private void add(Route route, Clusters clusters) {
        String obstacle = clusters.get(route.to()).consumerEnabled()
                ? Verifier.obstacle(route)
                : route.to().key("kafka.consumer.enabled") + " is false, so its target cannot be read";
        if (obstacle != null) {
            notCompared.put(route.id(), obstacle);
            return;
        }
        Cluster source = clusters.get(route.from());
        Function<KafkaException, String> describe =
                e -> clusters.get(route.to()).describe(new KafkaException(source.describe(e)));
        try (Verifier verifier = new Verifier(route, clusters, CatchUp.PATIENCE)) {
            SourceView view = Backlog.viewOf(route, source);
            errors.addAll(Backlog.absences(route, view));
            List<Comparison> comparisons = new ArrayList<>();
            routes.put(route.id(), comparisons);
            for (SourceTopic topic : view.topics().values()) {
                try {
                    comparisons.add(verifier.compare(topic));
                } catch (KafkaException e) {
                    errors.add("Route " + route.id() + ": " + topic.name() + " was not compared: " + describe.apply(e));
                    // Where a whole cluster has gone, each further topic would only time out too.
                    if (!ClusterState.errors(ClusterState.of(clusters)).isEmpty()) {
                        return;
                    }
                }
            }
        } catch (KafkaException e) {
            errors.add("Route " + route.id() + ": " + describe.apply(e));
        }
    }

    @Override
    public String text() {
        Table table = new Table("ROUTE", "TOPIC", "TARGET", "RECORDS", "MISSING", "REPEATED", "DIFFERING");
        List<String> remarks = new ArrayList<>();
        routes.forEach((route, comparisons) -> comparisons.forEach(each -> {
            table.add(
                    route,
                    each.topic(),
                    each.targetTopic(),
                    each.records(),
                    each.missing(),
                    each.repeated(),
                    each.differing());
            remarks.addAll(each.examples());
        }));
        notCompared.forEach((route, why) -> remarks.add("Route " + route + " cannot be compared: " + why + "."));
        return table + Table.remarks(remarks) + Table.remarks(errors);
    }

    @Override
    public int exitCode() {
        if (!routes.values().stream().flatMap(List::stream).allMatch(Comparison::intact)) {
            return ExitCodes.DATA;
        }
        return errors.isEmpty() && notCompared.isEmpty() ? ExitCodes.OK : ExitCodes.INCOMPLETE;
    }
}
