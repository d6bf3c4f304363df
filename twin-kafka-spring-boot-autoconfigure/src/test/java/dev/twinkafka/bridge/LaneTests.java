package dev.twinkafka.bridge;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import dev.twinkafka.mirror.LogPosition;
import dev.twinkafka.mirror.SourceTopic;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.junit.jupiter.api.Test;

class LaneTests {

    private static final SourceTopic TOPIC = new SourceTopic("t", Uuid.ZERO_UUID, 1);

    /** Random reads, sends, acknowledgements in any order, producer failures and sheds, against a model. */
    @Test
    void settledNeverPassesAnUndeliveredRecordAndReachesTheEnd() {
        for (int seed = 0; seed < 300; seed++) {
            Random random = new Random(seed);
            NavigableSet<Long> log = random.longs(40, 0, 80).boxed().collect(Collectors.toCollection(TreeSet::new));
            NavigableSet<Long> undelivered = new TreeSet<>(log);
            List<Transfer> inFlight = new ArrayList<>();
            List<Long> settled = new ArrayList<>();
            Lane lane = new Lane(new TopicPartition("t", 0));
            lane.standAt(TOPIC, new LogPosition(0, 0));
            lane.openAt(new LogPosition(0, 0));
            for (int step = 0; step < 5_000 && lane.settled() < 80; step++) {
                long before = lane.settled();
                act(random, lane, log, inFlight, undelivered);
                lane.settle(
                        transfer -> !undelivered.contains(transfer.offset), transfer -> settled.add(transfer.offset));
                assertThat(lane.positionAt(lane.settled()).leaderEpoch())
                        .as("the epoch of the last record that is done with, seed %d", seed)
                        .isEqualTo((int) (requireNonNullElse(log.lower(lane.settled()), 0L) / 16));
                assertThat(lane.settled())
                        .as("seed %d", seed)
                        .isBetween(before, undelivered.isEmpty() ? 80 : undelivered.first());
            }
            assertThat(settled).as("seed %d", seed).containsExactlyElementsOf(log);
            assertThat(lane.settled()).isEqualTo(80);
            assertThat(lane.bytes()).isZero();
        }
    }

    private static void act(
            Random random, Lane lane, NavigableSet<Long> log, List<Transfer> inFlight, Set<Long> undelivered) {
        int choice = random.nextInt(32);
        Long next = log.ceiling(lane.readUpTo());
        if (choice < 10 && next == null) {
            lane.readUpTo(80);
        } else if (choice < 10) {
            lane.epochBefore(next + 1, Optional.of((int) (next / 16)));
            lane.add(new Transfer(next, new ConsumerRecord<>("t", 0, next, null, new byte[3]), TOPIC, false, 0));
        } else if (choice < 20 && lane.head() != null) {
            lane.head().begin();
            inFlight.add(lane.head());
            lane.headSent(0);
        } else if (choice < 30 && !inFlight.isEmpty()) {
            undelivered.remove(inFlight.remove(random.nextInt(inFlight.size())).offset);
        } else if (choice == 30) {
            inFlight.clear();
            lane.recallSent();
        } else if (choice == 31) {
            lane.dropUnstarted();
        }
    }
}
