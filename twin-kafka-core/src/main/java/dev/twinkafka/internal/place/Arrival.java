package dev.twinkafka.internal.place;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.admin.TopicInfo;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;

/**
 * How the applications came to the active cluster.
 *
 * @param places where that move put their groups, without the skips that those have passed
 */
public record Arrival(boolean forced, List<TopicPlaces> places) {

    public static final Arrival NONE = new Arrival(false, List.of());

    /** With that of another name. */
    public Arrival and(Arrival other) {
        return new Arrival(
                forced || other.forced,
                Stream.concat(places.stream(), other.places.stream()).toList());
    }

    public Map<TopicPartition, Place> placesOf(String group) {
        Map<TopicPartition, Place> found = new HashMap<>();
        places.stream()
                .filter(each -> each.group().equals(group))
                .forEach(each -> each.partitions()
                        .forEach((number, place) -> found.put(new TopicPartition(each.topic(), number), place)));
        return found;
    }

    /** The group's place, if it is in that very topic. */
    public Optional<Place> placeIn(Cluster cluster, TopicInfo topic, int partition, String group) {
        return find(each -> each.areIn(cluster, topic), partition, group);
    }

    /** Where the group stood when it left that very topic. */
    public Optional<Long> leftAt(Cluster cluster, TopicInfo topic, int partition, String group) {
        return find(each -> each.areFrom(cluster, topic), partition, group).map(Place::sourceOffset);
    }

    private Optional<Place> find(Predicate<TopicPlaces> topic, int partition, String group) {
        return places.stream()
                .filter(each -> each.group().equals(group) && topic.test(each))
                .flatMap(each -> Stream.ofNullable(each.partitions().get(partition)))
                .findFirst();
    }
}
