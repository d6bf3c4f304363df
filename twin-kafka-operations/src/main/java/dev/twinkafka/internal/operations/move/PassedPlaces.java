package dev.twinkafka.internal.operations.move;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.admin.TopicInfo;
import dev.twinkafka.internal.place.Place;
import dev.twinkafka.internal.place.SyncMark;
import dev.twinkafka.internal.place.TopicPlaces;
import dev.twinkafka.internal.switchover.Follower;
import dev.twinkafka.internal.switchover.protocol.MoveLogs;
import dev.twinkafka.internal.sync.Job;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/** Ends a group's skips once it has committed past them, so that it gets every record if it is ever sent back. */
record PassedPlaces(Follower follower) implements Job {

    @Override
    public Duration run() {
        MoveLogs.Active active = follower.active();
        if (active == null) {
            return SOON;
        }
        Cluster cluster = follower.settings().cluster(active.onStandby());
        for (TopicPlaces places : follower.logs().arrival().places()) {
            if (places.move().equals(active.move())
                    && places.partitions().values().stream().anyMatch(Place::skipsAny)) {
                look(cluster, places);
            }
        }
        return Duration.ofSeconds(2);
    }

    private void look(Cluster cluster, TopicPlaces places) {
        TopicInfo topic =
                cluster.readingAdmin().describe(List.of(places.topic())).all().get(places.topic());
        boolean gone = topic == null || !places.areIn(cluster, topic);
        Map<TopicPartition, OffsetAndMetadata> committed =
                cluster.readingAdmin().groups().committed(places.group());
        places.partitions().forEach((number, place) -> {
            TopicPartition partition = new TopicPartition(places.topic(), number);
            OffsetAndMetadata commit = committed.get(partition);
            if (place.skipsAny()
                    && (gone || (commit != null && SyncMark.of(commit) == null && commit.offset() >= place.end()))) {
                follower.logs().pass(places.move(), places.group(), partition, System.nanoTime());
            }
        });
    }
}
