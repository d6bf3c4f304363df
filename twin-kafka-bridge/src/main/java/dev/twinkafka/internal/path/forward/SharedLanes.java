package dev.twinkafka.internal.path.forward;

import dev.twinkafka.internal.path.buffer.Lane;
import dev.twinkafka.internal.path.intake.RecordFeed;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;

/** Tells the record path which records of each lane are its own. */
final class SharedLanes implements RecordFeed {
    private final Map<TopicPartition, BatchLane> lanes = new HashMap<>();
    private final RecordFeed route;

    SharedLanes(RecordFeed route) {
        this.route = route;
    }

    Map<TopicPartition, BatchLane> all() {
        return lanes;
    }

    @Override
    public long limit(TopicPartition partition) {
        BatchLane lane = lanes.get(partition);
        return lane == null ? Long.MAX_VALUE : lane.limit();
    }

    @Override
    public void prepare(Lane lane, List<ConsumerRecord<byte[], byte[]>> records, long readAt) {
        route.prepare(lane, records, readAt);
        BatchLane own = lanes.get(lane.partition());
        records.stream()
                .filter(record -> own != null && own.cameBack(record))
                .findFirst()
                .ifPresent(record -> lane.hold("The record at " + lane.partition() + "@" + record.offset()
                        + " is one that this route forwarded, and a route"
                        + " has brought it back. That route takes forwarded copies for new records. Upgrade it, and give it twin-kafka-batches"
                        + " and the right to read __twin-runs. Then restart this one."));
    }

    @Override
    public void release() {
        route.release();
    }
}
