package dev.twinkafka.internal.path.delivery;

import static org.assertj.core.api.Assertions.assertThat;

import dev.twinkafka.internal.path.buffer.TargetRecord;
import dev.twinkafka.internal.route.Partitioning;
import java.util.Arrays;
import java.util.List;
import org.apache.kafka.common.errors.InvalidTimestampException;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;

class ProducerErrorsTests {

    @Test
    void ofAllErrorCodesOnlyThoseAboutARecordsContentBlameIt() {
        assertThat(Arrays.stream(Errors.values())
                        .filter(error ->
                                error.exception() != null && ProducerErrors.blames(stamped(1L), error.exception())))
                .containsExactlyInAnyOrder(
                        Errors.MESSAGE_TOO_LARGE,
                        Errors.RECORD_LIST_TOO_LARGE,
                        Errors.INVALID_TIMESTAMP,
                        Errors.INVALID_RECORD);
    }

    @Test
    void timestampThatTheRouteGaveIsNotTheRecordsFault() {
        assertThat(ProducerErrors.blames(stamped(null), new InvalidTimestampException("")))
                .isFalse();
    }

    private static TargetRecord stamped(Long timestamp) {
        return new TargetRecord(
                null, null, new TargetRecord.Content(null, null, List.of(), timestamp, null), Partitioning.AUTO);
    }
}
