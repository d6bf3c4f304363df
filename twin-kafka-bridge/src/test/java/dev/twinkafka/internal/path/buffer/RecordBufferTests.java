package dev.twinkafka.internal.path.buffer;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import dev.twinkafka.internal.cluster.admin.LogPosition;
import dev.twinkafka.internal.cluster.admin.TopicInfo;
import dev.twinkafka.internal.status.Backoff;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.Uuid;
import org.junit.jupiter.api.Test;

class RecordBufferTests {

    private static final TopicInfo TOPIC = new TopicInfo("t", Uuid.ZERO_UUID, 1);

    /** Random reads, sends, acknowledgements in any order, producer failures and discards, against a model. */
    @Test
    void settledNeverPassesAnUndeliveredRecordAndReachesTheEnd() {
        for (int seed = 0; seed < 300; seed++) {
            Random random = new Random(seed);
            NavigableSet<Long> log = random.longs(40, 0, 80).boxed().collect(Collectors.toCollection(TreeSet::new));
            NavigableSet<Long> undelivered = new TreeSet<>(log);
            List<BufferedRecord> inFlight = new ArrayList<>();
            List<Long> settled = new ArrayList<>();
            RecordBuffer buffer =
                    new RecordBuffer(new TargetLoss(), new Backoff(io.micrometer.core.instrument.Clock.SYSTEM));
            buffer.beginAt(new LogPosition(0, 0));
            for (int step = 0; step < 5_000 && buffer.settled() < 80; step++) {
                long before = buffer.settled();
                act(random, buffer, log, inFlight, undelivered);
                buffer.settle(
                        buffered -> !undelivered.contains(buffered.offset), buffered -> settled.add(buffered.offset));
                assertThat(buffer.positionAt(buffer.settled()).leaderEpoch())
                        .as("the epoch of the last record that is done with, seed %d", seed)
                        .isEqualTo((int) (requireNonNullElse(log.lower(buffer.settled()), 0L) / 16));
                assertThat(buffer.settled())
                        .as("seed %d", seed)
                        .isBetween(before, undelivered.isEmpty() ? 80 : undelivered.first());
            }
            assertThat(settled).as("seed %d", seed).containsExactlyElementsOf(log);
            assertThat(buffer.settled()).isEqualTo(80);
            assertThat(buffer.bytes()).isZero();
        }
    }

    private static void act(
            Random random,
            RecordBuffer buffer,
            NavigableSet<Long> log,
            List<BufferedRecord> inFlight,
            Set<Long> undelivered) {
        int choice = random.nextInt(32);
        Long next = log.ceiling(buffer.readUpTo());
        if (choice < 10 && next == null) {
            buffer.readUpTo(80);
        } else if (choice < 10) {
            buffer.epochBefore(next + 1, Optional.of((int) (next / 16)));
            buffer.add(
                    new BufferedRecord(next, new ConsumerRecord<>("t", 0, next, null, new byte[3]), TOPIC, false, 0));
        } else if (choice < 20 && buffer.head() != null) {
            buffer.head().begin();
            inFlight.add(buffer.head());
            buffer.headSent(0);
        } else if (choice < 30 && !inFlight.isEmpty()) {
            undelivered.remove(inFlight.remove(random.nextInt(inFlight.size())).offset);
        } else if (choice == 30) {
            inFlight.clear();
            buffer.requeueSent();
        } else if (choice == 31) {
            buffer.dropUnstarted();
        }
    }
}
