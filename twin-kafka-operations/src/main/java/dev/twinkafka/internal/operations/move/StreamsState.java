package dev.twinkafka.internal.operations.move;

import static java.util.Objects.requireNonNull;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.admin.AdminCalls;
import dev.twinkafka.internal.place.Place;
import dev.twinkafka.internal.place.TopicPlaces;
import dev.twinkafka.internal.problem.Problem;
import dev.twinkafka.internal.switchover.protocol.Uses;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.common.TopicPartition;

/** What a move has to say of the state of Kafka Streams applications. */
record StreamsState(Uses uses) {

    /** An assumption, which the message states. */
    private static final long RECORDS_PER_SECOND = 20_000;

    /** What to add to a route for an internal topic; empty for any other topic. */
    Optional<String> patternFor(String topic) {
        Uses.State kind = uses.state().get(topic);
        return uses.groups().keySet().stream()
                .filter(group -> (kind == Uses.State.CHANGELOG || kind == Uses.State.REPARTITION)
                        && topic.startsWith(group + "-"))
                .max(Comparator.comparingInt(String::length))
                .map(group -> group.replace(".", "\\.") + "-.*");
    }

    /** A table that is restored up to its group's offset would lack the records that the group skips after it. */
    List<Problem> obstaclesIn(List<TopicPlaces> places) {
        return places.stream()
                .filter(each -> uses.state().get(each.topic()) == Uses.State.TABLE
                        && each.partitions().values().stream().anyMatch(Place::skipsAny))
                .map(each -> Problem.ofGroup(
                        each.group(),
                        "restores a table from " + each.topic() + ", whose records lie in another order on the target.",
                        "Let it catch up while that topic is written on one cluster only."))
                .toList();
    }

    /** How long processing will pause. */
    Optional<String> restoreOn(Cluster target) {
        AdminCalls admin = target.readingAdmin();
        List<TopicPartition> partitions = admin
                .describe(uses.state().keySet().stream()
                        .filter(topic -> uses.state().get(topic) != Uses.State.REPARTITION)
                        .toList())
                .found()
                .values()
                .stream()
                .flatMap(topic -> topic.partitions(List.of()).stream())
                .toList();
        Map<TopicPartition, Long> beginnings = admin.beginnings(partitions).all();
        long records = admin.stableEnds(partitions).all().entrySet().stream()
                .mapToLong(end -> end.getValue() - requireNonNull(beginnings.get(end.getKey())))
                .sum();
        return Optional.of(String.format(
                        Locale.ROOT,
                        "Kafka Streams pauses until it has restored its state from up to %,d records, which takes one instance about %,d s at %,d a second."
                                + " State that it still has from this cluster shortens that. Sends do not wait for it.",
                        records,
                        1 + records / RECORDS_PER_SECOND,
                        RECORDS_PER_SECOND))
                .filter(text -> !partitions.isEmpty());
    }

    Optional<String> costOfForce() {
        return Optional.of(
                        "Kafka Streams' input, state and output were each copied up to another point, also under exactly_once_v2. So counts, windows and joins can be too high or too low."
                                + " Changelog records that cross when the old cluster returns can then overwrite newer state. For exact results, reset the application and let it read its input again.")
                .filter(text -> uses.state().containsValue(Uses.State.CHANGELOG)
                        || uses.state().containsValue(Uses.State.REPARTITION));
    }
}
