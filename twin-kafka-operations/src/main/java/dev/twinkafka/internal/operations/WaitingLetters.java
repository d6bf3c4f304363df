package dev.twinkafka.internal.operations;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.admin.AdminCalls;
import dev.twinkafka.internal.cluster.admin.Answers;
import dev.twinkafka.internal.cluster.admin.TopicInfo;
import dev.twinkafka.internal.control.ControlTopic;
import dev.twinkafka.internal.log.PartitionReader;
import dev.twinkafka.internal.order.RouteOrders;
import dev.twinkafka.internal.path.failure.DeadLetterFormat;
import dev.twinkafka.internal.route.RecordFault;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.runtime.replay.ReplayGroup;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;

/**
 * A route's dead letters that no replay has read.
 *
 * @param letters the first of them
 */
public record WaitingLetters(String route, String topic, long count, List<Letter> letters) {

    /**
     * @param record its place in the dead-letter topic
     * @param origin the place of the record that failed
     * @param cause free of record content
     */
    public record Letter(String record, String origin, Instant time, String cause) {}

    /** @throws KafkaException if the source does not answer, or they may not be read */
    public static WaitingLetters of(Route route, Cluster source, int most) {
        return of(route, ControlTopic.of(source), most, letter -> true);
    }

    /** Tells the letters that these become if they fail again. Beyond those that are listed, any new letter is taken for one. */
    Predicate<Letter> successors(Cluster source) {
        AdminCalls admin = source.readingAdmin();
        Map<TopicPartition, Long> ends =
                admin.stableEnds(partitionsOf(admin, topic)).all();
        Set<String> origins = letters.stream().map(Letter::origin).collect(Collectors.toSet());
        return letter -> {
            RecordName place = RecordName.parse(letter.record());
            return place.offset() >= ends.getOrDefault(place.topicPartition(), 0L)
                    && (count > letters.size() || origins.contains(letter.origin()));
        };
    }

    /** It changes whenever the waiting letters do, and reads none of them. */
    static List<Object> stampOf(Route route, ControlTopic control) {
        AdminCalls admin = control.cluster().readingAdmin();
        String name = String.valueOf(route.failures().deadLetterTopic());
        TopicInfo topic = admin.describe(List.of(name)).all().get(name);
        return topic == null
                ? List.of()
                : List.of(
                        topic,
                        admin.beginnings(topic.partitions(List.of())).all(),
                        admin.stableEnds(topic.partitions(List.of())).all(),
                        ReplayGroup.positions(control, route, topic),
                        RouteOrders.read(control, route).replayedAlone());
    }

    private static List<TopicPartition> partitionsOf(AdminCalls admin, String name) {
        return admin.describe(List.of(name)).all().values().stream()
                .flatMap(found -> found.partitions(List.of()).stream())
                .toList();
    }

    /** Only the wanted ones are counted. */
    static WaitingLetters of(Route route, ControlTopic control, int most, Predicate<Letter> wanted) {
        Cluster source = control.cluster();
        String name = route.failures().deadLetterTopic();
        if (name == null) {
            throw new WrongRequestException("Route " + route.id() + " has no dlq-topic.");
        }
        AdminCalls admin = source.readingAdmin();
        TopicInfo topic = admin.describe(List.of(name)).all().get(name);
        List<Letter> letters = new ArrayList<>();
        long count = 0;
        if (topic != null) {
            Set<String> replayedAlone = RouteOrders.read(control, route).replayedAlone();
            Map<TopicPartition, Long> positions = ReplayGroup.positions(control, route, topic);
            Answers<TopicPartition, Long> ends = admin.stableEnds(topic.partitions(List.of()));
            try (PartitionReader reader = new PartitionReader(
                    source,
                    "twin-kafka-dead-letters-" + Uuid.randomUuid(),
                    IsolationLevel.READ_COMMITTED,
                    route.limits())) {
                for (TopicPartition partition : topic.partitions(List.of())) {
                    PartitionReader.Cursor cursor =
                            reader.cursor(partition, positions.getOrDefault(partition, 0L), ends.get(partition));
                    for (ConsumerRecord<byte[], byte[]> letter = cursor.next();
                            letter != null;
                            letter = cursor.next()) {
                        ConsumerRecord<byte[], byte[]> original = DeadLetterFormat.unwrap(letter, route.id());
                        String place = RecordName.of(letter).toString();
                        Letter found = original == null || replayedAlone.contains(RouteOrders.letter(topic, place))
                                ? null
                                : new Letter(
                                        place,
                                        RecordName.of(original).toString(),
                                        Instant.ofEpochMilli(letter.timestamp()),
                                        RecordFault.withoutContent(DeadLetterFormat.causeOf(letter)));
                        if (found != null && wanted.test(found) && count++ < most) {
                            letters.add(found);
                        }
                    }
                }
            }
        }
        return new WaitingLetters(route.id(), name, count, letters);
    }
}
