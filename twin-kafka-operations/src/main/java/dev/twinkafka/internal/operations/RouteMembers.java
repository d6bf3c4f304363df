package dev.twinkafka.internal.operations;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.order.Acknowledgement;
import dev.twinkafka.internal.order.Order;
import dev.twinkafka.internal.order.RouteOrders;
import dev.twinkafka.internal.problem.Problem;
import dev.twinkafka.internal.problem.Subject;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.support.Printable;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.MemberDescription;
import org.apache.kafka.common.TopicPartition;

/** A route's consumers, as its group's coordinator has them. */
record RouteMembers(List<MemberDescription> all) {

    /** Routes may share a group, so they are told apart by their client ids. */
    static RouteMembers of(Route route, Cluster source) {
        String group = route.source().group();
        return new RouteMembers(source.readingAdmin().groups().members(List.of(group)).get(group).stream()
                .filter(member -> member.clientId().matches("twin-kafka-" + Pattern.quote(route.id()) + "-\\d+"))
                .sorted(Comparator.comparing(MemberDescription::consumerId))
                .toList());
    }

    /** Its name if it has one, else its address and the end of its id. */
    static String label(MemberDescription member) {
        String id = member.consumerId();
        return Printable.of(
                member.groupInstanceId()
                        .orElseGet(() ->
                                member.host().replace("/", "") + " #" + id.substring(Math.max(0, id.length() - 6))),
                200);
    }

    /** The label of the member that holds each partition. */
    Map<TopicPartition, String> holders() {
        Map<TopicPartition, String> holders = new HashMap<>();
        all.forEach(member ->
                member.assignment().topicPartitions().forEach(partition -> holders.put(partition, label(member))));
        return holders;
    }

    /** The cause that a member has told. An acknowledgement stores a problem's message, in which the record is named. */
    Optional<String> whyBlocked(Subject.OfRecord record, RouteOrders orders) {
        String cure = Problem.blockedBy(record.route(), record.partition(), record.offset(), "")
                .message();
        return orders.acknowledgements().stream()
                .filter(this::includes)
                .flatMap(each -> each.blocked().stream())
                .filter(line -> line.contains(" " + record.name() + " "))
                .findFirst()
                .map(line -> line.replace(cure, ""));
    }

    List<String> silentOn(Order order, RouteOrders orders) {
        Set<String> heard = orders.acknowledgements().stream()
                .filter(each -> each.orders().contains(order.id()))
                .flatMap(each -> each.members().stream())
                .collect(Collectors.toSet());
        return all.stream()
                .filter(member -> !heard.contains(member.consumerId()))
                .map(RouteMembers::label)
                .toList();
    }

    boolean includes(Acknowledgement acknowledgement) {
        return all.stream().anyMatch(member -> acknowledgement.members().contains(member.consumerId()));
    }
}
