package dev.twinkafka.internal.operations.move;

import dev.twinkafka.internal.place.TopicPlaces;
import dev.twinkafka.internal.support.Printable;
import java.util.Comparator;
import java.util.List;
import org.apache.kafka.common.TopicPartition;

/**
 * What became of a handover.
 *
 * @param repeats the offsets that the group has processed and would read again on the target
 * @param partitions those that it was or would be placed in
 */
public record HandoverResult(
        String group,
        String from,
        String to,
        Outcome outcome,
        long repeats,
        List<Position> partitions,
        List<String> reasons,
        List<String> warnings) {

    public enum Outcome {
        HANDED_OVER,
        /** The group runs on the target, or has its latest offsets there. Nothing was written. */
        ALREADY_THERE,
        /** A dry run found nothing in the way. */
        POSSIBLE,
        /** Nothing was written. */
        REFUSED
    }

    public record Position(String topic, int partition, long sourceOffset, long targetOffset, long repeats) {

        static List<Position> of(List<TopicPlaces> places) {
            return places.stream()
                    .flatMap(each -> each.partitions().entrySet().stream()
                            .map(place -> new Position(
                                    each.topic(),
                                    place.getKey(),
                                    place.getValue().sourceOffset(),
                                    place.getValue().position(),
                                    place.getValue().skipped())))
                    .sorted(Comparator.comparing(Position::topic).thenComparing(Position::partition))
                    .toList();
        }

        TopicPartition where() {
            return new TopicPartition(topic, partition);
        }
    }

    public String inWords() {
        String named = "The group " + Printable.quoted(group);
        return switch (outcome) {
            case HANDED_OVER ->
                named + " is placed on the " + to + " cluster. Start it there."
                        + (repeats == 0 ? "" : " It will read up to " + repeats + " records again.");
            case ALREADY_THERE -> named + " is on the " + to + " cluster already. Nothing was changed.";
            case POSSIBLE -> named + " can be handed over to the " + to + " cluster. Nothing was changed.";
            case REFUSED -> named + " was not handed over to the " + to + " cluster. Nothing was changed.";
        };
    }
}
