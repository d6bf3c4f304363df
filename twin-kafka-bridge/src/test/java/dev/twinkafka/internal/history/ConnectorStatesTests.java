package dev.twinkafka.internal.history;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.record.TimestampType;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConnectorStatesTests {

    @ParameterizedTest
    @CsvSource({
        "connector-m=RUNNING, 9999, RUNNING",
        "connector-m=PAUSED, 9999, PAUSED",
        "connector-m=RUNNING connector-m=STOPPED, 20,",
        "connector-m=RUNNING connector-m=, 5, stopping",
        "connector-m=RUNNING connector-m= connector-m=UNASSIGNED, 20,",
        "connector-m=STOPPED connector-m=RUNNING, 0, RUNNING",
        "connector-m=STOPPED task-m-0=RUNNING, 60, stopping",
        "connector-m= task-m-0=RUNNING, 80,",
        "connector-m=STOPPED task-m-1-0=RUNNING connector-m-1=RUNNING, 20,",
        "connector-m=UNASSIGNED, 300, UNASSIGNED",
        "connector-m=UNASSIGNED, 400,",
        "connector-m=UNASSIGNED task-m-0=RUNNING, 400, UNASSIGNED",
        "topic-shop:connector-m=RUNNING, 0,"
    })
    void connectorIsActiveWhileItMayCopy(String entries, long secondsLater, String expected) {
        ConnectorStates states = new ConnectorStates();
        for (String entry : entries.split(" ")) {
            String[] parts = entry.split("=", 2);
            byte[] value = parts[1].isEmpty() ? null : ("{\"state\":\"" + parts[1] + "\"}").getBytes(UTF_8);
            states.apply(new ConsumerRecord<>(
                    "status",
                    0,
                    0,
                    0,
                    TimestampType.CREATE_TIME,
                    0,
                    0,
                    ("status-" + parts[0]).getBytes(UTF_8),
                    value,
                    new RecordHeaders(),
                    Optional.empty()));
        }

        assertThat(states.active("m", secondsLater * 1_000)).isEqualTo(Optional.ofNullable(expected));
    }
}
