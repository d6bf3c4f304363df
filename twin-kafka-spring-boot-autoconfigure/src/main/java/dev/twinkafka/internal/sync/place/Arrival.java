package dev.twinkafka.internal.sync.place;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;

/**
 * How the applications came to the active cluster.
 *
 * @param places where that move put their groups, without the skips that those have passed
 */
public record Arrival(boolean forced, List<TopicPlaces> places) {

    public Map<TopicPartition, Place> placesOf(String group) {
        Map<TopicPartition, Place> found = new HashMap<>();
        places.stream()
                .filter(each -> each.group().equals(group))
                .forEach(each -> each.partitions()
                        .forEach((number, place) -> found.put(new TopicPartition(each.topic(), number), place)));
        return found;
    }
}
