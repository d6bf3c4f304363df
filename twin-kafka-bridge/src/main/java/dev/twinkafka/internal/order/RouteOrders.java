package dev.twinkafka.internal.order;

import dev.twinkafka.internal.cluster.admin.TopicInfo;
import dev.twinkafka.internal.control.ControlRecord;
import dev.twinkafka.internal.control.ControlTopic;
import dev.twinkafka.internal.problem.Problem;
import dev.twinkafka.internal.problem.Subject;
import dev.twinkafka.internal.route.Route;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What a control topic holds for one route. It does no I/O.
 *
 * @param history oldest first
 * @param replayedAlone the dead letters that were replayed ahead of the others, each as its topic's short id, a space and its place
 */
public record RouteOrders(List<Order> history, List<Acknowledgement> acknowledgements, Set<String> replayedAlone) {

    public static final RouteOrders NONE = new RouteOrders(List.of(), List.of(), Set.of());

    private static final int HISTORY = 20;
    private static final String REPLAYED = "replayed";

    /** A skip is for the record that blocks now, and not for whatever has its offset after a restore. */
    private static final Duration SKIP_LIFE = Duration.ofMinutes(2);

    /** As the topic was last read. */
    public static RouteOrders in(ControlTopic control, Route route) {
        Function<String, Stream<ControlRecord>> own = kind -> control.entries(kind).stream()
                .filter(record -> record.key().size() >= 3
                        && record.key()
                                .subList(0, 2)
                                .equals(List.of(route.source().group(), route.id())));
        return new RouteOrders(
                own.apply(Order.KIND)
                        .flatMap(record -> Order.of(record).stream())
                        .toList(),
                own.apply(Acknowledgement.KIND)
                        .flatMap(record -> Acknowledgement.of(record).stream())
                        .toList(),
                own.apply(REPLAYED).map(record -> record.key().get(2)).collect(Collectors.toSet()));
    }

    /** None where the topic may not be read. */
    public static RouteOrders read(ControlTopic control, Route route) {
        control.refresh();
        return in(control, route);
    }

    public static String letter(TopicInfo topic, String place) {
        return Long.toHexString(topic.shortId()) + " " + place;
    }

    public static ControlRecord replayed(Route route, String letter, boolean stands) {
        return ControlRecord.of(
                REPLAYED, List.of(route.source().group(), route.id(), letter), stands ? List.of("") : null);
    }

    private Optional<Order> latest(Order.Action... actions) {
        return history.stream()
                .filter(order -> List.of(actions).contains(order.action()))
                .reduce((first, second) -> second);
    }

    public Optional<Order> pause() {
        return latest(Order.Action.PAUSE, Order.Action.RESUME).filter(order -> order.action() == Order.Action.PAUSE);
    }

    public Optional<Order> throttle() {
        return latest(Order.Action.THROTTLE)
                .filter(order -> Long.parseLong(order.arguments().get(0)) > 0);
    }

    public List<Order> skips(Instant now) {
        return history.stream()
                .filter(order -> order.action() == Order.Action.SKIP && !order.withdrawn())
                .filter(order -> Duration.between(order.time(), now).abs().compareTo(SKIP_LIFE) < 0)
                .toList();
    }

    /** A standing pause, and a standing throttle. The cause of each completes "it is". */
    public List<Problem> inForce() {
        return Stream.concat(
                        pause().map(order -> inForce(Problem.Kind.PAUSED, "paused", order, "resume")).stream(),
                        throttle()
                                .map(order -> inForce(
                                        Problem.Kind.THROTTLED,
                                        "throttled to "
                                                + Order.rateInWords(Long.parseLong(
                                                        order.arguments().get(0))) + " on each instance",
                                        order,
                                        "throttle off"))
                                .stream())
                .toList();
    }

    private static Problem inForce(Problem.Kind kind, String state, Order order, String end) {
        return new Problem(
                kind, Subject.REPORTER, state + " by " + order.by() + " at " + order.time() + ", until " + end, "");
    }

    /** The same in words. */
    public List<String> standing() {
        return inForce().stream().map(Problem::cause).toList();
    }

    /** The orders that neither stand nor belong to the short history. */
    public List<Order> outdated() {
        List<Order> standing =
                Stream.concat(pause().stream(), throttle().stream()).toList();
        return history.stream()
                .limit(Math.max(0, history.size() - HISTORY))
                .filter(order -> !standing.contains(order))
                .toList();
    }
}
