package dev.twinkafka.internal.operations;

import dev.twinkafka.internal.control.ControlTopic;
import dev.twinkafka.internal.order.RouteOrders;
import dev.twinkafka.internal.problem.Problem;
import dev.twinkafka.internal.problem.Subject;
import dev.twinkafka.internal.route.Route;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One route over all its instances, as its source tells it at one moment.
 *
 * @param ordersOff why it takes no orders, if it does not
 */
record FleetRoute(
        Backlog backlog,
        RouteMembers members,
        RouteOrders orders,
        @Nullable String ordersOff) {

    /**
     * @param access what the latest look at the control topic came to
     * @throws org.apache.kafka.common.KafkaException if the source does not answer
     */
    static FleetRoute ask(Route route, ControlTopic control, ControlTopic.Access access) {
        return new FleetRoute(
                Backlog.ask(route, control.cluster()),
                RouteMembers.of(route, control.cluster()),
                RouteOrders.in(control, route),
                access == ControlTopic.Access.DENIED
                        ? "Grant this application Read and Write on the topic "
                                + control.cluster().settings().controlTopic() + "."
                        : null);
    }

    FleetRoute with(Backlog other) {
        return new FleetRoute(other, members, orders, ordersOff);
    }

    boolean paused() {
        return orders.pause().isPresent();
    }

    List<Problem> problems() {
        Route route = backlog.route();
        return Stream.of(
                        Backlog.absences(route, backlog.view()).stream(),
                        backlog.overrun().stream(),
                        backlog.blocking().stream().map(this::blockedBy),
                        standing(route, orders).stream(),
                        backlog.behind().stream())
                .flatMap(Function.identity())
                .toList();
    }

    static List<Problem> standing(Route route, RouteOrders orders) {
        return orders.inForce().stream()
                .map(order -> Problem.ofRoute(route.id(), order.kind(), "it is " + order.cause() + ".", ""))
                .toList();
    }

    private Problem blockedBy(Subject.OfRecord record) {
        Optional<String> holder = Optional.ofNullable(members.holders().get(record.partition()));
        String cause = members.whyBlocked(record, orders)
                .map(told ->
                        told + holder.map(name -> " It fails on " + name + ".").orElse(""))
                .orElseGet(() -> holder.map(name -> "It fails on " + name + ", whose log has the cause.")
                        .orElse("It failed on an instance that no longer holds it, whose log has the cause."));
        return Problem.blockedBy(record.route(), record.partition(), record.offset(), cause);
    }
}
