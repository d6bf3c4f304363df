package dev.twinkafka.internal.place;

import dev.twinkafka.internal.cluster.Cluster;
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
 * Where one move put one group in one topic, as the control topic holds it. The layout is in docs/internals/formats.md.
 *
 * @param left the topic on the cluster that the move was from
 * @param entered the topic on the cluster that it was to
 */
public record TopicPlaces(
        String move,
        String group,
        String topic,
        Incarnation left,
        Incarnation entered,
        Map<Integer, Place> partitions) {

    /** Tells a topic from those of its name on other clusters and at other times, by the cluster's hash and its short id. */
    public record Incarnation(long cluster, long topicId) {

        public static Incarnation of(Cluster cluster, TopicInfo topic) {
            return new Incarnation(TopicLocation.hash(cluster), topic.shortId());
        }

        static Incarnation parse(String text) {
            String[] parts = text.split(":");
            return new Incarnation(Long.parseUnsignedLong(parts[0], 16), Long.parseUnsignedLong(parts[1], 16));
        }

        String format() {
            return Long.toHexString(cluster) + ":" + Long.toHexString(topicId);
        }
    }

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
                    Incarnation.parse(value.get(0)),
                    Incarnation.parse(value.get(1)),
                    partitions);
        });
    }

    public ControlRecord toRecord(String name) {
        List<Object> fields = new ArrayList<>(List.of(left.format(), entered.format()));
        partitions.forEach((partition, place) -> fields.addAll(List.of(partition, place.format())));
        return ControlRecord.of(KIND, List.of(name, move, group, topic), fields);
    }

    /** Whether the places are in that very topic. */
    public boolean areIn(Cluster cluster, TopicInfo current) {
        return topic.equals(current.name()) && entered.equals(Incarnation.of(cluster, current));
    }

    public boolean areFrom(Cluster cluster, TopicInfo current) {
        return topic.equals(current.name()) && left.equals(Incarnation.of(cluster, current));
    }

    public TopicPlaces withoutSkipsIn(Predicate<TopicPartition> passed) {
        Map<Integer, Place> standing = new TreeMap<>(partitions);
        standing.replaceAll(
                (number, place) -> passed.test(new TopicPartition(topic, number)) ? place.withoutSkips() : place);
        return new TopicPlaces(move, group, topic, left, entered, standing);
    }

    /** With the places in further partitions. */
    public TopicPlaces and(TopicPlaces other) {
        Map<Integer, Place> all = new TreeMap<>(partitions);
        all.putAll(other.partitions);
        return new TopicPlaces(move, group, topic, left, entered, all);
    }
}
