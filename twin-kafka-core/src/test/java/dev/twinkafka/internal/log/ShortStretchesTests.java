package dev.twinkafka.internal.log;

import static org.assertj.core.api.Assertions.assertThat;

import dev.twinkafka.internal.log.OffsetRanges.Range;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.MockConsumer;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

class ShortStretchesTests {

    private final MockConsumer<byte[], byte[]> consumer = new MockConsumer<>("earliest");

    @Test
    void onePollServesTheShortStretchesFromTheOneThatIsAskedFor() {
        ShortStretches ahead =
                expecting(1 << 20, new Range(0, 2), new Range(1, 3), new Range(0, 5_000), new Range(2, 4));
        consumer.schedulePollTask(() -> List.of(1, 3).forEach(partition -> add(partition, 5)));

        ahead.readFrom(partition(1), consumer);

        assertThat(ahead.at(partition(1), 1).records())
                .extracting(ConsumerRecord::offset)
                .containsExactly(1L, 2L);
        assertThat(ahead.at(partition(3), 3).records())
                .extracting(ConsumerRecord::offset)
                .containsExactly(2L, 3L);
        assertThat(Stream.of(
                        ahead.at(partition(0), 0),
                        ahead.at(partition(1), 0),
                        ahead.at(partition(1), 3),
                        ahead.at(partition(2), 0)))
                .containsOnlyNulls();
        assertThat(consumer.paused()).isEmpty();
    }

    @Test
    void stretchThatMemoryCutsShortIsLeftToItsCursor() {
        ShortStretches ahead = expecting(100, new Range(0, 2), new Range(0, 9));
        consumer.schedulePollTask(() -> List.of(0, 1).forEach(partition -> add(partition, 2)));

        ahead.readFrom(partition(0), consumer);

        assertThat(ahead.at(partition(0), 0).records()).hasSize(2);
        assertThat(ahead.at(partition(1), 0)).isNull();
        assertThat(ahead.isExpected(partition(1), 0)).isFalse();
    }

    private static ShortStretches expecting(long maxBytes, Range... byPartition) {
        Map<TopicPartition, Range> stretches = new LinkedHashMap<>();
        IntStream.range(0, byPartition.length).forEach(number -> stretches.put(partition(number), byPartition[number]));
        ShortStretches ahead = new ShortStretches(new PollBudget(maxBytes), maxBytes);
        ahead.expect(stretches);
        return ahead;
    }

    private void add(int partition, int end) {
        IntStream.range(0, end)
                .forEach(offset -> consumer.addRecord(new ConsumerRecord<>("t", partition, offset, null, null)));
    }

    private static TopicPartition partition(int number) {
        return new TopicPartition("t", number);
    }
}
