package dev.twinkafka.internal.path.delivery;

import static org.assertj.core.api.Assertions.assertThat;

import dev.twinkafka.internal.Fakes;
import dev.twinkafka.internal.path.buffer.Lane;
import java.util.List;
import org.apache.kafka.common.InvalidRecordException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.junit.jupiter.api.Test;

/** Under exactly-once each suspect costs a transaction, so innocent records must not count. */
class SendFailuresTests {

    private final Fakes fakes = new Fakes();
    private final Lane lane = fakes.reading(0);
    private final SendFailures failures = new SendFailures();

    @Test
    void namedCulpritsAreSuspectsAndTheAbortedRecordsBehindThemAreNot() {
        fail(1, new KafkaException("a neighbour"));
        fail(1, new InvalidRecordException("named"));
        fail(1, new InvalidRecordException("named"));
        fail(500, new InvalidRecordException("the batch's, passed on"));
        assertThat(suspects())
                .as("the first of those cannot be told from a culprit")
                .containsExactly(1L, 2L, 3L);
    }

    @Test
    void recordThatIsTooLargeIsTheOnlySuspect() {
        fail(500, new RecordTooLargeException("alone in its batch"));
        assertThat(suspects()).containsExactly(0L);
    }

    @Test
    void allOfABatchAreSuspectsWhereNoCulpritIsNamed() {
        fail(3, new InvalidRecordException("the batch's"));
        assertThat(suspects()).containsExactly(0L, 1L, 2L);
    }

    private void fail(int records, Exception error) {
        for (int i = 0; i < records; i++) {
            fakes.readAndTransform(lane);
            failures.failed(lane.records().head().outputs().get(0), error);
            lane.records().headSent(fakes.now());
        }
    }

    private List<Long> suspects() {
        return failures.suspects().stream().map(buffered -> buffered.offset).toList();
    }
}
