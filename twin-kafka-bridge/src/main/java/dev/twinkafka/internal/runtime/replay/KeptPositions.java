package dev.twinkafka.internal.runtime.replay;

import dev.twinkafka.internal.cluster.admin.TopicInfo;
import dev.twinkafka.internal.control.ControlRecord;
import dev.twinkafka.internal.control.ControlTopic;
import dev.twinkafka.internal.route.Route;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;

/**
 * A copy of a route's replay position in the control topic. Kafka drops the offsets of a group that has been empty for a
 * week, and the letters stay for good, so the next replay would send them all again.
 */
record KeptPositions(ControlTopic control, Route route, TopicInfo topic) {

    private static final String KIND = "letters";

    /** None where the control topic may not be read. */
    Map<TopicPartition, Long> read() {
        control.refresh();
        Map<TopicPartition, Long> positions = new HashMap<>();
        control.entries(KIND).stream()
                .flatMap(record -> record
                        .read((key, value) -> new Entry(
                                key.subList(0, 3),
                                Integer.parseInt(key.get(3)),
                                value.get(0),
                                Long.parseLong(value.get(1))))
                        .stream())
                .filter(entry ->
                        entry.owner().equals(owner()) && entry.topicId().equals(topicId()))
                .forEach(entry -> positions.put(new TopicPartition(topic.name(), entry.partition()), entry.offset()));
        return positions;
    }

    /** @throws KafkaException unless they are stored, and can be read back */
    void write(Map<TopicPartition, Long> positions) {
        if (topic.shortId() == 0) {
            throw new KafkaException("the cluster has no topic ids, which would show that the topic was made again");
        }
        control.refreshOrFail();
        Map<TopicPartition, Long> kept = read();
        control.write(positions.entrySet().stream()
                .filter(position -> !position.getValue().equals(kept.get(position.getKey())))
                .map(position -> ControlRecord.of(
                        KIND,
                        List.of(
                                route.source().group(),
                                route.id(),
                                topic.name(),
                                position.getKey().partition()),
                        List.of(topicId(), position.getValue())))
                .toList());
    }

    private List<String> owner() {
        return List.of(route.source().group(), route.id(), topic.name());
    }

    private String topicId() {
        return Long.toHexString(topic.shortId());
    }

    private record Entry(List<String> owner, int partition, String topicId, long offset) {}
}
