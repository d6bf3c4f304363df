package dev.twinkafka.internal.log;

import static java.util.Objects.requireNonNull;

import dev.twinkafka.internal.log.OffsetRanges.Range;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Reads short stretches of many partitions together, ahead of the cursors that are expected to ask for them. One at a
 * time, each would cost a round trip. One thread uses it.
 */
final class ShortStretches {

    /** A longer one is worth its own round trip. */
    private static final long MAX_LENGTH = 1_000;

    private static final long MAX_OFFSETS_AT_ONCE = 5_000;

    /** What has not come by then is left to its cursor, so that one silent partition holds up no other. */
    private static final Duration PATIENCE = Duration.ofSeconds(3);

    /** All the records that some offsets have. */
    record Read(Range offsets, List<ConsumerRecord<byte[], byte[]>> records) {}

    private final PollBudget budget;
    private final long maxBytes;
    private final Map<TopicPartition, Range> expected = new LinkedHashMap<>();
    private final Map<TopicPartition, Read> read = new HashMap<>();

    ShortStretches(PollBudget budget, long maxBytes) {
        this.budget = budget;
        this.maxBytes = maxBytes;
    }

    void expect(Map<TopicPartition, Range> stretches) {
        read.clear();
        expected.clear();
        expected.putAll(stretches);
        expected.values().removeIf(stretch -> stretch.length() <= 0 || stretch.length() > MAX_LENGTH);
    }

    boolean isExpected(TopicPartition partition, long offset) {
        return expected.size() > 1 && holds(expected.get(partition), offset);
    }

    /** Null unless that offset has been read. */
    @Nullable
    Read at(TopicPartition partition, long offset) {
        Read found = read.get(partition);
        return found != null && holds(found.offsets(), offset) ? found : null;
    }

    private static boolean holds(@Nullable Range stretch, long offset) {
        return stretch != null && offset >= stretch.from() && offset < stretch.to();
    }

    /** Reads one stretch and those that follow it, in place of the last ones, as far as memory allows. */
    void readFrom(TopicPartition first, Consumer<byte[], byte[]> consumer) {
        Map<TopicPartition, Range> open = takeFrom(first);
        Map<TopicPartition, List<ConsumerRecord<byte[], byte[]>>> records = new HashMap<>();
        read.clear();
        consumer.assign(open.keySet());
        open.forEach((partition, stretch) -> consumer.seek(partition, stretch.from()));
        long room = maxBytes;
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        while (!open.isEmpty() && room > 0 && System.nanoTime() - deadline < 0) {
            budget.allow(room);
            for (ConsumerRecord<byte[], byte[]> record : consumer.poll(Duration.ofMillis(100))) {
                TopicPartition partition = new TopicPartition(record.topic(), record.partition());
                if (holds(open.get(partition), record.offset())) {
                    records.computeIfAbsent(partition, key -> new ArrayList<>()).add(record);
                    room -= PartitionReader.weightOf(record);
                }
            }
            List<TopicPartition> done = open.entrySet().stream()
                    .filter(each -> consumer.position(each.getKey(), PATIENCE)
                            >= each.getValue().to())
                    .map(Map.Entry::getKey)
                    .toList();
            done.forEach(partition -> read.put(
                    partition,
                    new Read(requireNonNull(open.remove(partition)), records.getOrDefault(partition, List.of()))));
            consumer.pause(done);
            deadline = done.isEmpty() ? deadline : System.nanoTime() + PATIENCE.toNanos();
        }
        consumer.resume(consumer.paused());
    }

    private Map<TopicPartition, Range> takeFrom(TopicPartition first) {
        Map<TopicPartition, Range> taken = new HashMap<>();
        long offsets = 0;
        for (Iterator<Map.Entry<TopicPartition, Range>> all =
                        expected.entrySet().iterator();
                all.hasNext() && offsets < MAX_OFFSETS_AT_ONCE; ) {
            Map.Entry<TopicPartition, Range> next = all.next();
            if (!taken.isEmpty() || next.getKey().equals(first)) {
                taken.put(next.getKey(), next.getValue());
                offsets += next.getValue().length();
            }
            all.remove();
        }
        return taken;
    }
}
