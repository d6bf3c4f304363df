package dev.twinkafka.runner;

import static java.util.Objects.requireNonNullElse;

import dev.twinkafka.internal.operations.CatchUp;
import dev.twinkafka.internal.operations.Plan;
import dev.twinkafka.internal.operations.Verification;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/**
 * An operation's result, as the runner shows it.
 *
 * @param data its record components are the JSON
 */
record Report(Object data, String text, int exitCode) {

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
        return new Report(
                plan,
                clusters + "\n" + topics + Table.remarks(plan.notes()) + Table.remarks(plan.blocked())
                        + Table.remarks(plan.errors()),
                ExitCodes.of(plan.verdict()));
    }

    static Report of(Verification verification) {
        Table table = new Table("ROUTE", "TOPIC", "TARGET", "RECORDS", "MISSING", "REPEATED", "DIFFERING");
        List<String> remarks = new ArrayList<>();
        verification
                .routes()
                .forEach((route, comparisons) -> comparisons.forEach(each -> {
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
        verification
                .notCompared()
                .forEach((route, why) -> remarks.add("Route " + route + " cannot be compared: " + why + "."));
        return new Report(
                verification,
                table + Table.remarks(remarks) + Table.remarks(verification.errors()),
                ExitCodes.of(verification.verdict()));
    }

    static Report of(CatchUp.Result result) {
        Table counts = new Table("ROUTE", "COPIED", "FILTERED", "LOOPED", "DEAD-LETTERED", "SKIPPED", "MISSING", "LAG");
        result.routes()
                .forEach(row -> counts.add(
                        row.route(),
                        row.counts().copied(),
                        row.counts().filtered(),
                        row.counts().looped(),
                        row.counts().deadLettered(),
                        row.counts().skipped(),
                        row.counts().missing(),
                        row.lag()));
        Table positions = new Table("GROUP", "TOPIC", "PARTITION", "SOURCE", "TARGET", "READY", "NOTE");
        result.groups()
                .forEach(group -> positions.add(
                        group.group(),
                        group.topic(),
                        group.partition(),
                        Objects.<Object>requireNonNullElse(group.sourceOffset(), "-"),
                        Objects.<Object>requireNonNullElse(group.targetOffset(), "-"),
                        group.ready() ? "yes" : "no",
                        requireNonNullElse(group.note(), "")));
        int exitCode = ExitCodes.of(result.verdict());
        ObjectNode json = JsonMapper.shared().valueToTree(result);
        json.put("exitCode", exitCode).remove("verdict");
        return new Report(
                json,
                counts
                        + (result.groups().isEmpty() ? "" : "\n" + positions)
                        + Table.remarks(result.warnings())
                        + Table.remarks(result.errors()),
                exitCode);
    }

    String json() {
        return JsonMapper.shared().writerWithDefaultPrettyPrinter().writeValueAsString(data);
    }
}
