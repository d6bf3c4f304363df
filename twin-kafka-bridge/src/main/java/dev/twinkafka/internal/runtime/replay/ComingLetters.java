package dev.twinkafka.internal.runtime.replay;

import dev.twinkafka.internal.log.PartitionReader;
import dev.twinkafka.internal.path.buffer.Lane;
import dev.twinkafka.internal.path.buffer.TargetRecord;
import dev.twinkafka.internal.path.failure.DeadLetterFormat;
import dev.twinkafka.internal.support.Digest;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.ToLongFunction;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;

/**
 * The letters of one lane that share a reading of each partition that may have later records of their keys.
 *
 * @param keys as digests
 * @param firstOffsets of their originals
 */
record ComingLetters(Set<Long> keys, Map<TopicPartition, Long> firstOffsets) {

    /** For all lanes together. Each takes about 200 bytes. */
    static final int MAX_KEYS = 100_000;

    /** How long reading ahead may hold up the replay's worker. */
    private static final long MAX_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** Those in memory. A handler has not yet seen every letter, and most often leaves the key as it is. */
    static ComingLetters in(Lane lane, ToLongFunction<TargetRecord> keyOf) {
        ComingLetters coming = new ComingLetters(new HashSet<>(), new HashMap<>());
        lane.records().unsent().forEach(letter -> {
            coming.add(letter.record);
            letter.outputs().forEach(output -> coming.keys.add(keyOf.applyAsLong(output)));
        });
        return coming;
    }

    /** Adds those that follow in the dead-letter topic, since a lane holds few and the target may be long. */
    void readAhead(PartitionReader.Cursor letters, String route, int maxKeys) {
        long began = System.nanoTime();
        letters.stream()
                .takeWhile(letter -> keys.size() < maxKeys && System.nanoTime() - began < MAX_NANOS)
                .map(letter -> DeadLetterFormat.unwrap(letter, route))
                .filter(Objects::nonNull)
                .forEach(this::add);
    }

    private void add(ConsumerRecord<byte[], byte[]> original) {
        keys.add(Digest.of(original.key()));
        firstOffsets.merge(new TopicPartition(original.topic(), original.partition()), original.offset(), Math::min);
    }
}
