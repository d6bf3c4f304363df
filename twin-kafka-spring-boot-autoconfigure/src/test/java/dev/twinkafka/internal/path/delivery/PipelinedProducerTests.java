package dev.twinkafka.internal.path.delivery;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;

import dev.twinkafka.bridge.Rig;
import dev.twinkafka.internal.cluster.admin.TopicInfo;
import dev.twinkafka.internal.path.buffer.BufferedRecord;
import dev.twinkafka.internal.path.buffer.TargetRecord;
import dev.twinkafka.internal.route.Partitioning;
import dev.twinkafka.internal.topic.TargetLink;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.Uuid;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** An acknowledgement shows that the broker knows the producer, but only for an hour. */
class PipelinedProducerTests {

    @RegisterExtension
    final Rig rig = new Rig();

    private final AtomicLong clock = new AtomicLong();

    private final TargetLink link = mock(TargetLink.class);

    private Producer<byte[], byte[]> producer;

    private PipelinedProducer pipeline;

    @BeforeEach
    void sendFirstProbe() {
        when(link.target()).thenReturn(rig.topic(rig.b, "out", 1));
        producer = rig.producer(rig.b, Map.of());
        pipeline = new PipelinedProducer(producer, clock::get);
        assertThat(othersMayFollowTheNextRecord()).isFalse();
    }

    @ParameterizedTest(name = "after {0} minutes")
    @CsvSource({"59, true", "61, false"})
    void probeThatSatOutAnOutageIsNoProof(int minutes, boolean mayFollow) {
        clock.addAndGet(Duration.ofMinutes(minutes).toNanos());

        assertThat(othersMayFollowTheNextRecord()).isEqualTo(mayFollow);
        assertThat(othersMayFollowTheNextRecord()).isTrue();
    }

    @ParameterizedTest(name = "after {0} minutes")
    @CsvSource({"59, true", "61, false"})
    void provenPartitionIsProbedAgain(int minutes, boolean mayFollow) {
        assertThat(othersMayFollowTheNextRecord()).isTrue();
        clock.addAndGet(Duration.ofMinutes(minutes).toNanos());
        pipeline.expireProofs();

        assertThat(othersMayFollowTheNextRecord()).isEqualTo(mayFollow);
        assertThat(othersMayFollowTheNextRecord()).isTrue();
    }

    private boolean othersMayFollowTheNextRecord() {
        ConsumerRecord<byte[], byte[]> record = new ConsumerRecord<>("in", 0, 0, null, Rig.bytes("value"));
        TargetRecord output = new TargetRecord(
                new BufferedRecord(0, record, new TopicInfo("in", Uuid.ZERO_UUID, 1), false, 0),
                link,
                new TargetRecord.Content(null, record.value(), List.of(), null, null),
                Partitioning.AUTO);
        boolean mayFollow = pipeline.send(output);
        producer.flush();
        assertThat(output.acknowledged()).isTrue();
        return mayFollow;
    }
}
