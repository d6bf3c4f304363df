package dev.twinkafka.internal.worker;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/**
 * Cuts a commit of thousands of partitions into some that a broker can store. It writes each as one batch, of at most
 * 1 MB by default, and answers a larger one only with an unknown error.
 */
final class CommitSlices {

    private static final int MAX_BYTES = 900_000;

    /** What a broker stores for an offset, beside the names and the note. */
    private static final int OVERHEAD_BYTES = 80;

    private CommitSlices() {}

    static List<Map<TopicPartition, OffsetAndMetadata>> of(
            String group, Map<TopicPartition, OffsetAndMetadata> offsets) {
        List<Map<TopicPartition, OffsetAndMetadata>> slices = new ArrayList<>();
        int room = 0;
        for (Map.Entry<TopicPartition, OffsetAndMetadata> offset : offsets.entrySet()) {
            int bytes = OVERHEAD_BYTES
                    + group.length()
                    + offset.getKey().topic().length()
                    + offset.getValue().metadata().length();
            if (bytes > room) {
                slices.add(new HashMap<>());
                room = MAX_BYTES;
            }
            slices.get(slices.size() - 1).put(offset.getKey(), offset.getValue());
            room -= bytes;
        }
        return slices;
    }
}
