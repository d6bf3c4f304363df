package dev.twinkafka.internal.checkpoint;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.twinkafka.internal.cluster.admin.LogPosition;
import dev.twinkafka.internal.cluster.admin.TopicInfo;
import dev.twinkafka.internal.path.failure.DeadLetterFormat;
import dev.twinkafka.internal.provenance.Provenance;
import dev.twinkafka.internal.provenance.TopicLocation;
import dev.twinkafka.internal.provenance.TopicPair;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** These bytes were read back from brokers after a run of the first release, with an exactly-once route. */
class UpgradeTests {

    private static final String SOURCE = "SYkY0IvzTIeCxP3PbgEq_Q";
    private static final String TARGET = "NNaIw8APSMOfxS0jsyHW_Q";
    private static final TopicInfo TOPIC = new TopicInfo("up", Uuid.fromString("TjH0tYp5SYm17k26GIU0mA"), 1);
    private static final TopicPartition PARTITION = new TopicPartition("up", 0);

    @ParameterizedTest
    @ValueSource(
            strings = {
                "twin1 TjH0tYp5SYm17k26GIU0mA 0 up:p:1bfe9675",
                // After it had read a note of version 2.
                "twin1 TjH0tYp5SYm17k26GIU0mA 0 __twin2:k:0 up:p:1bfe9675"
            })
    void offsetNoteIsReadWholeAndAdoptedForAnyTarget(String stored) {
        OffsetNote note = OffsetNote.parse(stored);

        assertThat(note)
                .isEqualTo(new OffsetNote(TOPIC.id(), 0L, Map.of("up", new OffsetNote.Pairing(true, 0x1bfe9675, 0))));
        assertThat(TargetCluster.mayAdopt(new TargetCluster(1, 0), note)).isTrue();
    }

    @Test
    void checkpointAndClaim() {
        CheckpointFormat format = new CheckpointFormat("twin.checkpoints.up", SOURCE);
        Map<TopicPartition, CheckpointFormat.Checkpoint> checkpoints = new HashMap<>();
        Set<CheckpointFormat.Claim> claims = new HashSet<>();

        format.readPosition(record("twin1 position 80944dd2a5743a34 up 0", "TjH0tYp5SYm17k26GIU0mA 0 3"), checkpoints);
        format.readClaim(record("twin1 claim 80944dd2a5743a34 up 0 twin.up.7bpd5yhfS8y2Pjoe3aeJow", ""), claims);

        assertThat(checkpoints)
                .isEqualTo(Map.of(
                        PARTITION, new CheckpointFormat.Checkpoint(TOPIC.id(), 0, new LogPosition(3, null), null)));
        assertThat(claims).containsExactly(new CheckpointFormat.Claim(PARTITION, "twin.up.7bpd5yhfS8y2Pjoe3aeJow"));
    }

    @Test
    void provenance() {
        ConsumerRecord<byte[], byte[]> copy = record("k1", "v1");
        copy.headers()
                .add(
                        Provenance.HEADER,
                        HexFormat.of()
                                .parseHex(
                                        "0100fbdfb90f92fc7d110000000080944dd2a5743a3475a288c0d6898c5f00000000000000015694ee24"));

        assertThat(new TopicPair(TOPIC, TopicLocation.of(SOURCE, "up"), TOPIC, TopicLocation.of(TARGET, "up"))
                        .copyOf(copy)
                        .offset())
                .isEqualTo(1);
    }

    @Test
    void deadLetter() {
        ConsumerRecord<byte[], byte[]> letter = record("bad", "x");
        Stream.of(
                        "dlq.version=1",
                        "dlq.origin.topic=up",
                        "dlq.origin.partition=0",
                        "dlq.origin.offset=2",
                        "dlq.origin.timestamp=1798367305056",
                        "dlq.route=up",
                        "dlq.error=The record matched a rule that ends in fail")
                .map(header -> header.split("="))
                .forEach(header -> letter.headers().add(header[0], bytes(header[1])));

        ConsumerRecord<byte[], byte[]> original = DeadLetterFormat.unwrap(letter, "up");

        assertThat(List.of(original.topic(), original.offset(), original.timestamp()))
                .containsExactly("up", 2L, 1798367305056L);
        assertThat(original.headers()).isEmpty();
    }

    private static ConsumerRecord<byte[], byte[]> record(String key, String value) {
        return new ConsumerRecord<>("up", 0, 0, bytes(key), bytes(value));
    }

    private static byte[] bytes(String text) {
        return text.getBytes(UTF_8);
    }
}
