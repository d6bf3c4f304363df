package dev.twinkafka.internal.operations.move;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.control.ControlTopic;
import dev.twinkafka.internal.place.Arrival;
import dev.twinkafka.internal.place.TopicPlaces;
import java.util.List;

/**
 * The places that handovers have stored for one group. Each cluster has those of the last handover to it, so a second
 * run can tell that its work is done, and a handover back knows what the group had processed before it left.
 */
record HandedPlaces(List<TopicPlaces> places) {

    /** Stands for both the name and the move. No switchover can have it. */
    static final String KEY = "(handover)";

    static HandedPlaces on(Cluster cluster, String group) {
        ControlTopic topic = ControlTopic.of(cluster);
        topic.refreshOrFail();
        return new HandedPlaces(topic.entries(TopicPlaces.KIND).stream()
                .flatMap(entry -> TopicPlaces.of(entry).stream())
                .filter(each -> each.move().equals(KEY) && each.group().equals(group))
                .toList());
    }

    Arrival asArrival() {
        return new Arrival(false, places);
    }

    /** Keeps the places in the other partitions of the same topics. */
    void store(Cluster cluster, List<TopicPlaces> later) {
        ControlTopic.of(cluster)
                .write(later.stream()
                        .map(each -> places.stream()
                                .filter(earlier -> earlier.topic().equals(each.topic())
                                        && earlier.left().equals(each.left())
                                        && earlier.entered().equals(each.entered()))
                                .findFirst()
                                .map(earlier -> earlier.and(each))
                                .orElse(each)
                                .toRecord(KEY))
                        .toList());
    }
}
