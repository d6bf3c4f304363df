package dev.twinkafka.internal.path.forward;

import dev.twinkafka.internal.batches.Batch;
import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.path.transform.SchemaIdWarning;
import dev.twinkafka.internal.route.Route;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicIdPartition;

/** Decides what becomes of each fetched batch. */
interface BatchRules {

    enum Verdict {
        FORWARD,
        REWRITE,
        /** All its records have come from the target, or have used up their hops. */
        LOOPED,
        /** The record path takes it, and explains whatever is wrong with it. */
        DECODE
    }

    /** @param fetchedAt a {@link System#nanoTime} after the batch arrived */
    Verdict judge(TopicIdPartition source, Batch batch, long fetchedAt);

    /**
     * Opens a batch for the warning, while that still looks for a schema id.
     *
     * @throws KafkaException if it cannot be read
     */
    static void showTo(SchemaIdWarning schemaIds, Route route, Cluster source, String topic, Batch batch) {
        if (schemaIds.pending()) {
            String target = String.valueOf(route.fixedTarget(topic, source.alias()));
            batch.forEachRecord(route.limits().maxRecordBytes(), (key, value, headers) -> {
                schemaIds.key(topic, target, key, headers);
                schemaIds.value(topic, target, value, headers);
            });
        }
    }
}
