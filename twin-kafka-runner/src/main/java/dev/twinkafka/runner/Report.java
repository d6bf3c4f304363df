package dev.twinkafka.runner;

import static java.util.Objects.requireNonNullElse;

import dev.twinkafka.internal.operations.CatchUp;
import dev.twinkafka.internal.operations.Translation;
import dev.twinkafka.internal.operations.Verdict;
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

    static Report of(Translation translation) {
        String answer = translation.source()
                + (translation.target() == null ? " has no place on the target." : " -> " + translation.target());
        return new Report(
                translation,
                answer + "\n" + requireNonNullElse(translation.note(), ""),
                ExitCodes.of(translation.verdict()));
    }

    /** With the exit code among its JSON. */
    static Report of(Object result, String text, Verdict verdict) {
        ObjectNode json = JsonMapper.shared().valueToTree(result);
        json.put("exitCode", ExitCodes.of(verdict)).remove("verdict");
        return new Report(json, text, ExitCodes.of(verdict));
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
        return of(
                result,
                counts
                        + (result.groups().isEmpty() ? "" : "\n" + positions)
                        + Table.remarks(result.warnings())
                        + Table.remarks(result.errors()),
                result.verdict());
    }

    String json() {
        return JsonMapper.shared().writerWithDefaultPrettyPrinter().writeValueAsString(data);
    }
}
