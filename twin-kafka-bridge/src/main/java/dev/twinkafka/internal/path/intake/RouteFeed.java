package dev.twinkafka.internal.path.intake;

import dev.twinkafka.internal.path.buffer.Lane;
import dev.twinkafka.internal.topic.BatchModule;
import dev.twinkafka.internal.topic.RestoredHeaders;
import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** All of a route's records, with forwarded copies among them known for what they are. Each worker has its own. */
public record RouteFeed(RestoredHeaders headers) implements RecordFeed {
    @Override
    public void prepare(Lane lane, List<ConsumerRecord<byte[], byte[]>> records, long readAt) {
        try {
            headers.restore(records, readAt);
        } catch (BatchModule.UnavailableException e) {
            lane.hold(String.valueOf(e.getMessage()));
        }
    }

    @Override
    public void release() {
        headers.close();
    }

    @Override
    public boolean isAmongRuns(ConsumerRecord<byte[], byte[]> record, long readAt) {
        return headers.isAmongRuns(record, readAt);
    }
}
