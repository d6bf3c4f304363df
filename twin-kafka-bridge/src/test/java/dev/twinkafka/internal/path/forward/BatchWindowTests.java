package dev.twinkafka.internal.path.forward;

import static org.assertj.core.api.Assertions.assertThat;

import dev.twinkafka.internal.batches.Batch;
import dev.twinkafka.internal.batches.BatchWriter;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.kafka.common.InvalidRecordException;
import org.apache.kafka.common.errors.DisconnectException;
import org.apache.kafka.common.errors.NotEnoughReplicasException;
import org.apache.kafka.common.errors.NotLeaderOrFollowerException;
import org.apache.kafka.common.errors.OutOfOrderSequenceException;
import org.junit.jupiter.api.Test;

/** A window against a model of a broker that refuses, loses answers and forgets producers as a real one may. */
class BatchWindowTests {
    private static final long NOW_MS = TimeUnit.DAYS.toMillis(100);
    private static final int COUNT = 3;

    private static final class Broker {
        final List<Long> log = new ArrayList<>();
        final Deque<long[]> remembered = new ArrayDeque<>();
        boolean forgettable;

        BatchWriter.Answer write(Batch batch) {
            for (long[] earlier : remembered) {
                if (earlier[0] == batch.baseOffset()) {
                    return new BatchWriter.Answer(earlier[1], null);
                }
            }
            if (!remembered.isEmpty() && remembered.getLast()[0] + COUNT != batch.baseOffset()) {
                return new BatchWriter.Answer(-1, new OutOfOrderSequenceException("Out of order"));
            }
            remembered.addLast(new long[] {batch.baseOffset(), (long) log.size() * COUNT});
            if (remembered.size() > 5) {
                remembered.removeFirst();
            }
            log.add(batch.baseOffset());
            forgettable = batch.maxTimestamp() < NOW_MS;
            return new BatchWriter.Answer(remembered.getLast()[1], null);
        }
    }

    @Test
    void nothingIsSettledThatTheBrokerLacksAndNothingOvertakes() {
        int whole = 0;
        int deepest = 0;
        for (int seed = 0; seed < 2_000; seed++) {
            Random random = new Random(seed);
            Broker broker = new Broker();
            BatchWindow window = new BatchWindow();
            boolean mixed = seed % 2 == 0;
            IntStream.range(0, 40)
                    .forEach(index -> window.add(
                            PlainBatch.of((long) index * COUNT, COUNT, mixed && random.nextInt(4) == 0 ? 1 : NOW_MS),
                            0));
            Deque<BatchWindow.Entry> wire = new ArrayDeque<>();
            List<Long> settled = new ArrayList<>();
            boolean cut = false;
            while (!window.isEmpty() && window.recover(0, NOW_MS) != BatchWindow.Recovery.GIVE_UP) {
                BatchWindow.Entry next = window.next(0, NOW_MS);
                if (next != null && (wire.isEmpty() || random.nextInt(4) > 0)) {
                    window.send(0, NOW_MS);
                    wire.add(next);
                    deepest = Math.max(deepest, wire.size());
                    continue;
                }
                if (broker.forgettable && random.nextBoolean()) {
                    broker.remembered.clear();
                }
                BatchWindow.Entry entry = wire.remove();
                int luck = random.nextInt(60);
                BatchWriter.Answer answer = luck < 3
                        ? new BatchWriter.Answer(
                                -1,
                                luck == 0 && mixed
                                        ? new InvalidRecordException("No")
                                        : new NotEnoughReplicasException("Later"))
                        : broker.write(entry.batch);
                cut |= luck == 3;
                window.answered(
                        entry, cut ? new BatchWriter.Answer(-1, new DisconnectException()) : answer, (done, offset) -> {
                            assertThat(broker.log).contains(done.batch.baseOffset());
                            settled.add(done.batch.baseOffset());
                        });
                cut &= !wire.isEmpty();
            }

            List<Long> firstArrivals = broker.log.stream().distinct().toList();
            assertThat(firstArrivals)
                    .as("seed %d", seed)
                    .isEqualTo(LongStream.range(0, firstArrivals.size())
                            .map(index -> index * COUNT)
                            .boxed()
                            .toList());
            assertThat(settled).as("seed %d", seed).isEqualTo(firstArrivals.subList(0, settled.size()));
            if (!mixed) {
                assertThat(broker.log).as("seed %d", seed).hasSize(40);
                whole += window.isEmpty() ? 1 : 0;
            }
        }
        assertThat(whole).isEqualTo(1_000);
        assertThat(deepest).isGreaterThan(5);
    }

    @Test
    void successOfABrokerThatLostItsLogSettlesNoEarlierBatch() {
        BatchWindow window = new BatchWindow();
        IntStream.range(0, 3).forEach(index -> window.add(PlainBatch.of((long) index * COUNT, COUNT, NOW_MS), 0));
        List<Long> settled = new ArrayList<>();
        BatchWindow.Settlement note = (entry, offset) -> settled.add(entry.batch.baseOffset());
        window.answered(send(window), new BatchWriter.Answer(100, null), note);
        BatchWindow.Entry second = send(window);
        BatchWindow.Entry third = send(window);

        window.answered(second, new BatchWriter.Answer(-1, new NotLeaderOrFollowerException("Not yet")), note);
        window.answered(third, new BatchWriter.Answer(0, null), note);

        assertThat(settled).containsExactly(0L);
        assertThat(window.recover(0, NOW_MS)).isEqualTo(BatchWindow.Recovery.GIVE_UP);
    }

    private static BatchWindow.Entry send(BatchWindow window) {
        BatchWindow.Entry entry = window.next(0, NOW_MS);
        window.send(0, NOW_MS);
        return entry;
    }
}
