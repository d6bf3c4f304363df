package dev.twinkafka.runner;

import static java.util.Objects.requireNonNullElse;

import dev.twinkafka.internal.operations.MovePlan;
import dev.twinkafka.internal.operations.Plan;
import dev.twinkafka.internal.support.Printable;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Shows a plan. */
final class PlanReport {

    private PlanReport() {}

    static Report of(Plan plan) {
        Table clusters = new Table("CLUSTER", "ADDRESS", "STATE");
        plan.clusters()
                .forEach(cluster -> clusters.add(
                        cluster.alias(),
                        cluster.bootstrapServers(),
                        cluster.reachable() ? "reachable" : "unreachable"));
        // With two clusters, the target's goes without saying.
        boolean named = plan.clusters().size() > 2;
        Table topics = new Table(
                "ROUTE", named ? "FROM > TO" : "FROM", "TOPIC", "PARTITIONS", "TARGET", "TARGET STATE", "LAG");
        plan.topics()
                .forEach(row -> topics.add(
                        row.route(),
                        named ? row.from() + " > " + row.to() : row.from(),
                        row.topic(),
                        row.partitions(),
                        requireNonNullElse(row.target(), "(by record)"),
                        row.targetState(),
                        row.lag()));
        Table groups = new Table("ROUTE", "GROUP", "OFFSETS");
        plan.move().groups().stream()
                .sorted(Comparator.comparing(group -> !group.treatment().equals("left out")))
                .forEach(group -> groups.add(group.route(), group.group(), group.treatment()));
        return new Report(
                plan,
                Table.join(clusters, topics, groups, settings(plan.move().settings()))
                        + Stream.of(
                                        plan.move().acls(),
                                        plan.notes(),
                                        plan.move().missingRights(),
                                        plan.blocked(),
                                        plan.errors())
                                .map(Table::remarks)
                                .collect(Collectors.joining()),
                ExitCodes.of(plan.verdict()));
    }

    /** One row for all the topics that differ alike. */
    private static Table settings(List<MovePlan.Setting> settings) {
        Table table = new Table("ROUTE", "SETTING", "SOURCE", "TARGET", "WOULD BE", "TOPICS");
        settings.stream()
                .collect(Collectors.groupingBy(
                        each -> List.of(
                                each.route(),
                                each.key(),
                                each.source(),
                                requireNonNullElse(each.target(), "-"),
                                each.treatment()),
                        LinkedHashMap::new,
                        Collectors.mapping(MovePlan.Setting::topic, Collectors.toList())))
                .forEach((cells, topics) ->
                        table.add(Stream.concat(cells.stream(), Stream.of(Printable.list(topics, ", ", 3)))
                                .toArray()));
        return table;
    }
}
