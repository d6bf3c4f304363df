package dev.twinkafka.internal.sync.place;

import dev.twinkafka.internal.cluster.admin.TopicInfo;
import dev.twinkafka.internal.control.ControlRecord;
import dev.twinkafka.internal.provenance.TopicLocation;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.apache.kafka.common.TopicPartition;

/**
 * Where one move put one group in one topic, as the control topic holds it. The layout is in docs/formats.md.
 *
 * @param cluster the hash of the identity of the cluster that the move was to
 * @param topicId the topic's short id there
 */
public record TopicPlaces(
        String move, String group, String topic, long cluster, long topicId, Map<Integer, Place> partitions) {

    public static final String KIND = "place";

    public static Optional<TopicPlaces> of(ControlRecord record) {
        return record.read((key, value) -> {
            Map<Integer, Place> partitions = new TreeMap<>();
            for (int i = 2; i < value.size(); i += 2) {
                partitions.put(Integer.valueOf(value.get(i)), Place.parse(value.get(i + 1)));
            }
            return new TopicPlaces(
                    key.get(1),
                    key.get(2),
                    key.get(3),
                    Long.parseUnsignedLong(value.get(0), 16),
                    Long.parseUnsignedLong(value.get(1), 16),
                    partitions);
        });
    }

    public ControlRecord toRecord(String name) {
        List<Object> fields = new ArrayList<>(List.of(Long.toHexString(cluster), Long.toHexString(topicId)));
        partitions.forEach((partition, place) -> fields.addAll(List.of(partition, place.format())));
        return ControlRecord.of(KIND, List.of(name, move, group, topic), fields);
    }

    /** Whether the places are in that very topic, and not in another of its name. */
    public boolean areIn(TopicLocation location, TopicInfo current) {
        return cluster == location.cluster() && topic.equals(current.name()) && topicId == current.shortId();
    }

    public TopicPlaces withoutSkipsIn(Predicate<TopicPartition> passed) {
        Map<Integer, Place> left = new TreeMap<>(partitions);
        left.replaceAll(
                (number, place) -> passed.test(new TopicPartition(topic, number)) ? place.withoutSkips() : place);
        return new TopicPlaces(move, group, topic, cluster, topicId, left);
    }

    /** With the places in further partitions. */
    public TopicPlaces and(TopicPlaces other) {
        Map<Integer, Place> all = new TreeMap<>(partitions);
        all.putAll(other.partitions);
        return new TopicPlaces(move, group, topic, cluster, topicId, all);
    }
}
