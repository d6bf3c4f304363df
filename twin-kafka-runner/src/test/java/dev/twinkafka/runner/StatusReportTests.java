package dev.twinkafka.runner;

import static org.assertj.core.api.Assertions.assertThat;

import dev.twinkafka.internal.operations.GroupReadiness;
import dev.twinkafka.internal.operations.MoveStatus;
import dev.twinkafka.internal.operations.Verdict;
import dev.twinkafka.internal.operations.Whereabouts;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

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
}
