package dev.twinkafka.internal.operations;

import dev.twinkafka.internal.order.Order;
import dev.twinkafka.internal.problem.Subject;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * One route's page of the console.
 *
 * @param fleet null while the source has not told of it lately
 * @param ownMembers this instance's ids in its group
 */
public record RoutePage(
        @Nullable Fleet fleet, List<String> ownMembers, List<Trend.Point> fleetTrend, List<Trend.Point> ownTrend) {

    /** @param history the latest order first */
    public record Fleet(List<Partition> partitions, List<Member> members, List<Given> history) {

        static Fleet of(FleetRoute fleet) {
            Map<TopicPartition, String> holders = fleet.members().holders();
            Set<TopicPartition> blocked = fleet.backlog().blocking().stream()
                    .map(Subject.OfRecord::partition)
                    .collect(Collectors.toSet());
            List<Partition> partitions = new ArrayList<>();
            Map<String, Long> lags = new HashMap<>();
            fleet.backlog().partitions().forEach((partition, lag) -> {
                partitions.add(new Partition(
                        partition.topic(),
                        partition.partition(),
                        lag.position(),
                        lag.offsets(),
                        blocked.contains(partition),
                        holders.get(partition)));
                lags.merge(holders.getOrDefault(partition, ""), lag.offsets(), Long::sum);
            });
            List<Given> history = new ArrayList<>();
            fleet.orders().history().forEach(order -> history.add(0, Given.of(order)));
            return new Fleet(
                    partitions,
                    fleet.members().all().stream()
                            .map(member -> new Member(
                                    RouteMembers.label(member),
                                    member.consumerId(),
                                    member.assignment().topicPartitions().size(),
                                    lags.getOrDefault(RouteMembers.label(member), 0L)))
                            .toList(),
                    history);
        }
    }

    /** @param member the consumer that holds it */
    public record Partition(
            String topic,
            int partition,
            long position,
            long lag,
            boolean blocked,
            @Nullable String member) {}

    /** A consumer in the route's group. */
    public record Member(String name, String id, int partitions, long lag) {}

    /** An order in the history. */
    public record Given(Instant time, String by, String order) {
        public static Given of(Order order) {
            return new Given(order.time(), order.by(), order.describe());
        }
    }
}
