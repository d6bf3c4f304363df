package dev.twinkafka.internal.log;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.ArgumentMatchers.anyCollection;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.admin.AdminCalls;
import dev.twinkafka.internal.cluster.admin.Answers;
import dev.twinkafka.internal.cluster.admin.LogPosition;
import dev.twinkafka.internal.cluster.admin.TopicInfo;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.MockConsumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class LogReaderTests {

    private static final TopicPartition PARTITION = new TopicPartition("state", 0);
    private static final String LOST = "lost";

    private final Cluster cluster = mock(Cluster.class);
    private final List<MockConsumer<byte[], byte[]>> consumers = new ArrayList<>();
    private final List<String> read = new ArrayList<>();
    private final AtomicLong nanos = new AtomicLong();
    private final LogReader reader = new LogReader(
            new CompactedLog(cluster, PARTITION.topic(), "test"),
            record -> read.add(new String(record.value(), UTF_8)),
            () -> read.add(LOST),
            nanos::get);
    private Map<String, TopicInfo> topics = Map.of();
    private List<String> values = List.of();
    private int failsAt = -1;

    @BeforeEach
    void answerFromTheFields() {
        AdminCalls admin = mock(AdminCalls.class);
        when(cluster.readingAdmin()).thenReturn(admin);
        when(admin.describe(anyCollection())).thenAnswer(call -> new AdminCalls.Described(topics, Set.of(), Set.of()));
        when(admin.ends(any()))
                .thenAnswer(call -> new Answers<>(
                        topics.isEmpty() ? Map.of() : Map.of(PARTITION, new LogPosition(values.size(), null)),
                        Map.of()));
        when(cluster.createConsumer(any(), any())).thenAnswer(call -> {
            consumers.add(new OneAtATime());
            return consumers.get(consumers.size() - 1);
        });
    }

    @Test
    void logThatIsMissingOrHasNotGrownCostsNoConsumer() {
        assertThat(reader.readToEnd(true)).isFalse();
        assertThat(consumers).isEmpty();
        holds(new Uuid(1, 1), "a");
        assertThat(reader.readToEnd(false)).isTrue();
        reader.readToEnd(false);
        assertThat(read).containsExactly("a");
        assertThat(consumers).hasSize(1).allMatch(MockConsumer::closed);
    }

    @Test
    void consumerIsKeptOnlyWhileTheLogGrows() {
        holds(new Uuid(1, 1), "a");
        reader.readToEnd(true);
        holds(new Uuid(1, 1), "a", "b");
        reader.readToEnd(true);
        holds(new Uuid(1, 1), "a", "b", "c");
        reader.readToEnd(true);
        assertThat(consumers)
                .as("one for the first reading, and one once it has grown again")
                .hasSize(2)
                .last()
                .matches(consumer -> !consumer.closed());
        nanos.addAndGet(Duration.ofMinutes(1).toNanos());
        reader.readToEnd(true);
        assertThat(read).containsExactly("a", "b", "c");
        assertThat(consumers).hasSize(2).allMatch(MockConsumer::closed);
    }

    @Test
    void logThatWasMadeAgainOrDeletedIsLost() {
        holds(new Uuid(1, 1), "a");
        reader.readToEnd(false);
        holds(new Uuid(2, 2), "b", "c");
        reader.readToEnd(false);
        topics = Map.of();
        reader.readToEnd(false);
        reader.readToEnd(false);
        assertThat(read).containsExactly("a", LOST, "b", "c", LOST);
        assertThat(reader.hasSeenTopic()).isTrue();
    }

    @Test
    void whatAFailedReadingAppliedIsLostWithItsTopic() {
        holds(new Uuid(1, 1), "a", "b");
        failsAt = 1;
        assertThatThrownBy(() -> reader.readToEnd(true)).isInstanceOf(KafkaException.class);
        assertThat(consumers).allMatch(MockConsumer::closed);
        holds(new Uuid(2, 2), "c");
        reader.readToEnd(false);
        assertThat(read).containsExactly("a", LOST, "c");
    }

    @Test
    void topicWithNoIdIsReadAgainIfItShrankOrNobodyWatchedIt() {
        holds(Uuid.ZERO_UUID, "a", "b");
        reader.readToEnd(false);
        holds(Uuid.ZERO_UUID, "c");
        reader.readToEnd(false);
        holds(Uuid.ZERO_UUID, "d", "e");
        nanos.addAndGet(Duration.ofMinutes(1).toNanos());
        reader.readToEnd(false);
        assertThat(read).containsExactly("a", "b", LOST, "c", LOST, "d", "e");
    }

    private void holds(Uuid id, String... records) {
        topics = Map.of(PARTITION.topic(), new TopicInfo(PARTITION.topic(), id, 1));
        values = List.of(records);
    }

    private final class OneAtATime extends MockConsumer<byte[], byte[]> {

        OneAtATime() {
            super("earliest");
        }

        @Override
        public synchronized ConsumerRecords<byte[], byte[]> poll(Duration timeout) {
            int offset = (int) position(PARTITION);
            if (offset == failsAt) {
                throw new KafkaException("silent");
            }
            addRecord(new ConsumerRecord<>(
                    PARTITION.topic(),
                    0,
                    offset,
                    new byte[0],
                    values.get(offset).getBytes(UTF_8)));
            return super.poll(timeout);
        }
    }
}
