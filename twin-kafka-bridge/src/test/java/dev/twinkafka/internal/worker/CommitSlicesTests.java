package dev.twinkafka.internal.worker;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CommitSlicesTests {

    @ParameterizedTest
    @CsvSource({"1000, 1", "10000, 3"})
    void everyOffsetIsInOneSliceThatABrokerCanStore(int partitions, int expected) {
        Map<TopicPartition, OffsetAndMetadata> offsets = IntStream.range(0, partitions)
                .boxed()
                .collect(Collectors.toMap(
                        number -> new TopicPartition("orders", number),
                        number -> new OffsetAndMetadata(number, "n".repeat(150))));

        List<Map<TopicPartition, OffsetAndMetadata>> slices = CommitSlices.of("routes", offsets);

        assertThat(slices).hasSize(expected);
        assertThat(slices.stream()
                        .flatMap(slice -> slice.entrySet().stream())
                        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue)))
                .isEqualTo(offsets);
    }
}
