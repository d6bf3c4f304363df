package dev.twinkafka.runner;

import static org.assertj.core.api.Assertions.assertThat;

import dev.twinkafka.internal.operations.GroupReadiness;
import dev.twinkafka.internal.operations.MoveStatus;
import dev.twinkafka.internal.operations.Remnant;
import dev.twinkafka.internal.operations.Usage;
import dev.twinkafka.internal.operations.Verdict;
import dev.twinkafka.internal.operations.Whereabouts;
import dev.twinkafka.switchover.Switchover;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.json.JsonMapper;

class StatusReportTests {
    @Test
    void groupsWhoseReasonsDifferOnlyInTheirTopicsShareAnEntry() {
        List<GroupReadiness> groups = Stream.of("orders", "refunds")
                .map(topic -> new GroupReadiness(
                        "r",
                        topic + "-reader",
                        GroupReadiness.State.NOT_READY,
                        false,
                        List.of(topic),
                        "The topic " + topic + " is missing"))
                .toList();

        assertThat(StatusReport.of(
                                new MoveStatus(
                                        List.of(),
                                        List.of(),
                                        groups,
                                        List.of(),
                                        List.of(),
                                        List.of(),
                                        List.of(),
                                        Whereabouts.NONE,
                                        Verdict.DATA_PROBLEM),
                                List.of())
                        .text())
                .contains(
                        "NOT READY (route r, 2 groups): orders-reader, refunds-reader\n    For example orders-reader: The topic orders is missing.");
    }

    @Test
    void hundredServicesTakeALineEachAndLittleMore() {
        List<String> ids =
                IntStream.range(100, 200).mapToObj(number -> "service" + number).toList();
        Function<String, String> place = id -> id.compareTo("service160") < 0 ? "old" : "new";
        Whereabouts where = new Whereabouts(
                ids.stream()
                        .map(id -> new Usage.Name(
                                id,
                                place.apply(id),
                                0,
                                false,
                                List.of(new Switchover.Instance("i", id, 0, Switchover.Phase.IDLE)),
                                Set.of(),
                                List.of()))
                        .toList(),
                ids.stream()
                        .map(id -> new Whereabouts.Group(id + "-audit", List.of(place.apply(id)), List.of()))
                        .toList(),
                ids.stream()
                        .map(id -> new Whereabouts.Topic(id + ".events", List.of(place.apply(id)), Map.of()))
                        .toList(),
                "old",
                List.of(new Remnant(
                        Remnant.Kind.NAME, ids.subList(0, 60), "Names that are active on old", "Move them.")),
                List.of());
        List<GroupReadiness> groups = List.of(
                new GroupReadiness(
                        "back",
                        "nightly",
                        GroupReadiness.State.NOT_READY,
                        false,
                        List.of("t"),
                        "It would read records again"),
                new GroupReadiness("back", "unmoved", GroupReadiness.State.ON_TARGET, true, List.of("t"), null));

        Report report = StatusReport.of(
                new MoveStatus(
                        List.of(),
                        List.of(new MoveStatus.Row("back", "new", "old", 1, 0, Map.of())),
                        groups,
                        List.of(),
                        List.of(),
                        List.of(),
                        List.of(),
                        where,
                        Verdict.DATA_PROBLEM),
                List.of());

        assertThat(report.text())
                .contains(ids)
                .contains(
                        "Running on old (60): service100-audit",
                        "On new (40): service160.events",
                        "Moved, and not ready to move back",
                        "Then run: retire old")
                .doesNotContain("NOT READY", "unmoved");
        assertThat(report.text().lines()).hasSizeLessThan(125);
        assertThat(JsonMapper.shared().readTree(report.json()).get("otherGroups"))
                .hasSize(100);
    }
}
