package dev.twinkafka.internal.runtime;

import static java.util.Objects.requireNonNullElse;

import dev.twinkafka.bridge.Bridges;
import dev.twinkafka.bridge.RouteStatus;
import dev.twinkafka.internal.config.InvalidSettingException;
import dev.twinkafka.internal.control.ControlTopic;
import dev.twinkafka.internal.order.Acknowledgement;
import dev.twinkafka.internal.order.Order;
import dev.twinkafka.internal.order.RouteOrders;
import dev.twinkafka.internal.path.buffer.Lane;
import dev.twinkafka.internal.path.failure.Skips;
import dev.twinkafka.internal.path.intake.Throttle;
import dev.twinkafka.internal.problem.Problem;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.runtime.replay.Replay;
import dev.twinkafka.internal.status.Notices;
import dev.twinkafka.internal.support.Printable;
import dev.twinkafka.internal.worker.Worker;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.InterruptException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Has one running route obey its orders, and acknowledges them. Any thread may use it. */
final class OrderFollower {

    /** The key of the notice that says which orders stand. */
    static final String STANDING = "orders";

    private static final Logger LOG = LoggerFactory.getLogger(Bridges.class);
    private static final long AFTER_FAILURE_NANOS = TimeUnit.SECONDS.toNanos(10);
    private static final int MAX_BLOCKED = 20;
    private static final int MAX_EARLIER_REPLAYS = 20;

    private final Route route;
    private final List<Worker> workers;
    private final RouteReplays replays;
    private final ControlTopic control;
    private final Throttle throttle;
    private final Skips skips;
    private final Notices notices;
    private final String instance = Uuid.randomUuid().toString();
    private final Deque<Order> dueReplays = new ArrayDeque<>();
    private final Deque<String> earlierReplays = new ArrayDeque<>();
    private volatile RouteOrders orders = RouteOrders.NONE;
    private @Nullable Set<String> seen;
    private String replayOrder = "";
    private @Nullable Replay replay;
    private @Nullable Long failedAt;

    OrderFollower(
            Route route,
            List<Worker> workers,
            RouteReplays replays,
            ControlTopic control,
            Throttle throttle,
            Skips skips,
            Notices notices) {
        this.route = route;
        this.workers = workers;
        this.replays = replays;
        this.control = control;
        this.throttle = throttle;
        this.skips = skips;
        this.notices = notices;
    }

    RouteOrders orders() {
        return orders;
    }

    /** @throws KafkaException if the source does not answer */
    void read() {
        control.refresh();
        obey();
    }

    /** Takes up the orders as the topic was last read. */
    synchronized void obey() {
        RouteOrders before = orders;
        orders = RouteOrders.in(control, route);
        throttle.order(
                orders.pause().isPresent(),
                orders.throttle()
                        .map(order -> Long.valueOf(order.arguments().get(0)))
                        .orElse(0L));
        skips.standing(orders.skips(Instant.now()), orders.history());
        if (!orders.standing().equals(before.standing())) {
            notices.show(STANDING, orders.standing());
            if (orders.standing().isEmpty()) {
                LOG.info("Route {} has no standing order any more", route.id());
            }
        }
        for (Order order : orders.history()) {
            // A replay is carried out once, by the member that was there when it was ordered.
            if (seen != null
                    && !seen.contains(order.id())
                    && order.action() == Order.Action.REPLAY
                    && route.failures().deadLetterTopic() != null
                    && members().contains(order.arguments().get(0))) {
                dueReplays.add(order);
            }
        }
        seen = orders.history().stream().map(Order::id).collect(Collectors.toSet());
        if (!dueReplays.isEmpty() && (replay == null || replay.finished())) {
            begin(dueReplays.remove());
        }
    }

    /** Replays take turns, and the outcome of one is still told while the next runs. */
    private void begin(Order order) {
        if (!replayOrder.isEmpty()) {
            earlierReplays.add(acknowledgement().replayLine());
        }
        if (earlierReplays.size() > MAX_EARLIER_REPLAYS) {
            earlierReplays.remove();
        }
        replayOrder = order.id();
        Set<String> only =
                Set.copyOf(order.arguments().subList(1, order.arguments().size()));
        Replay begun = replays.begin(only);
        replay = begun.only().equals(only) ? begun : null;
    }

    /** This instance's ids in the route's group. */
    List<String> members() {
        return workers.stream().flatMap(worker -> worker.memberId().stream()).toList();
    }

    private Acknowledgement acknowledgement() {
        RouteStatus.ReplayStatus status = replay == null
                ? new RouteStatus.ReplayStatus(
                        false,
                        0,
                        replayOrder.isEmpty() ? null : "Another replay is under way. Wait for it, and ask again",
                        0)
                : replay.status();
        List<String> blocked = workers.stream()
                .flatMap(Worker::lanes)
                .flatMap(Lane::problems)
                .filter(problem -> problem.offset() >= 0)
                .map(Problem::message)
                .sorted()
                .limit(MAX_BLOCKED)
                .toList();
        return new Acknowledgement(
                instance,
                members(),
                orders.history().stream()
                        .filter(order -> !order.withdrawn())
                        .map(Order::id)
                        .toList(),
                skips.carriedOut(),
                replayOrder,
                status.running(),
                status.read(),
                status.heldBack(),
                Printable.of(requireNonNullElse(status.problem(), ""), 2_000),
                blocked.stream().map(line -> Printable.of(line, 2_000)).toList(),
                List.copyOf(earlierReplays));
    }

    /** Writes only what has changed, and nothing for a route with no orders and no blocking record. */
    synchronized void acknowledge() {
        Acknowledgement own = acknowledgement();
        boolean wanted = !orders.history().isEmpty()
                || !own.blocked().isEmpty()
                || orders.acknowledgements().stream()
                        .anyMatch(each -> each.instance().equals(instance));
        if (!wanted
                || orders.acknowledgements().contains(own)
                || (failedAt != null && System.nanoTime() - failedAt < AFTER_FAILURE_NANOS)) {
            return;
        }
        try {
            control.write(List.of(own.toRecord(route)));
            notices.show("acknowledging", List.of());
        } catch (KafkaException | InvalidSettingException e) {
            failedAt = System.nanoTime();
            if (!orders.history().isEmpty() && !(e instanceof InterruptException)) {
                notices.warn(
                        "acknowledging",
                        "it obeys its orders, and cannot acknowledge them: "
                                + control.cluster().describe(e));
            }
        }
    }
}
