package dev.twinkafka.internal.operations;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.control.ControlTopic;
import dev.twinkafka.internal.order.Order;
import dev.twinkafka.internal.order.RouteOrders;
import dev.twinkafka.internal.route.Route;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * One route over all its instances, as its source tells it at one moment.
 *
 * @param blocked the records that block it, each with its cause where an instance has told that
 * @param standing its pause and its throttle, if it has them
 * @param ordersOff why it takes no orders, if it does not
 */
public record FleetRoute(
        List<Partition> partitions,
        List<Member> members,
        Map<String, String> blocked,
        boolean paused,
        List<String> standing,
        List<Given> history,
        @Nullable String ordersOff,
        List<String> absences) {

    /**
     * @param beyondEnd whether the position is past the end, as after a truncation, so that its lag says nothing
     * @param member the consumer that holds it
     */
    public record Partition(
            String topic,
            int partition,
            long position,
            long lag,
            boolean beyondEnd,
            @Nullable String member) {}

    /** A consumer in the route's group. */
    public record Member(String name, String id, int partitions, long lag) {}

    /** An order in the history. */
    public record Given(Instant time, String by, String order) {
        public static Given of(Order order) {
            return new Given(order.time(), order.by(), order.describe());
        }
    }

    /** @throws KafkaException if the source does not answer */
    static FleetRoute of(Route route, ControlTopic control, ControlTopic.Access access) {
        Cluster source = control.cluster();
        Backlog backlog = new Backlog(route, source);
        RouteMembers members = RouteMembers.of(route, source);
        Map<TopicPartition, String> holders = new HashMap<>();
        members.all()
                .forEach(member -> member.assignment()
                        .topicPartitions()
                        .forEach(partition -> holders.put(partition, RouteMembers.label(member))));
        List<Partition> partitions = backlog.positions().entrySet().stream()
                .map(position -> new Partition(
                        position.getKey().topic(),
                        position.getKey().partition(),
                        position.getValue(),
                        Math.max(0, backlog.ends().getOrDefault(position.getKey(), 0L) - position.getValue()),
                        position.getValue() > backlog.ends().getOrDefault(position.getKey(), 0L),
                        holders.get(position.getKey())))
                .sorted(Comparator.comparing(Partition::topic).thenComparing(Partition::partition))
                .toList();
        RouteOrders orders = RouteOrders.in(control, route);
        Map<String, String> blocked = new TreeMap<>();
        for (String record : Backlog.blocking(
                source.readingAdmin().groups().committed(route.source().group()), route)) {
            blocked.put(
                    record,
                    orders.acknowledgements().stream()
                            .filter(members::includes)
                            .flatMap(each -> each.blocked().stream())
                            .filter(line -> line.contains(" " + record + " "))
                            .findFirst()
                            .orElse(""));
        }
        List<Given> history =
                new ArrayList<>(orders.history().stream().map(Given::of).toList());
        Collections.reverse(history);
        return new FleetRoute(
                partitions,
                members.all().stream()
                        .map(member -> new Member(
                                RouteMembers.label(member),
                                member.consumerId(),
                                member.assignment().topicPartitions().size(),
                                partitions.stream()
                                        .filter(partition ->
                                                RouteMembers.label(member).equals(partition.member()))
                                        .mapToLong(Partition::lag)
                                        .sum()))
                        .toList(),
                blocked,
                orders.pause().isPresent(),
                orders.standing(),
                history,
                access == ControlTopic.Access.DENIED
                        ? "Grant this application Read and Write on the topic "
                                + source.settings().controlTopic() + "."
                        : null,
                Backlog.absences(route, backlog.view()));
    }

    public long lag() {
        return partitions.stream().mapToLong(Partition::lag).sum();
    }

    /** How many offsets it has moved on since an earlier look. */
    long progressSince(FleetRoute earlier) {
        Map<TopicPartition, Long> before = earlier.positions();
        return positions().entrySet().stream()
                .mapToLong(now -> Math.max(0, now.getValue() - before.getOrDefault(now.getKey(), now.getValue())))
                .sum();
    }

    private Map<TopicPartition, Long> positions() {
        return partitions.stream()
                .collect(Collectors.toMap(
                        each -> new TopicPartition(each.topic(), each.partition()), Partition::position));
    }
}
