package dev.twinkafka.internal.path.failure;

import dev.twinkafka.bridge.Bridges;
import dev.twinkafka.internal.order.Order;
import dev.twinkafka.internal.path.buffer.Lane;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** The records that an operator has ordered a route to get past. Any thread may use it. */
public final class Skips {

    private final Set<String> carriedOut = ConcurrentHashMap.newKeySet();
    private volatile List<Order> orders = List.of();

    /** @param history all orders that are known, since one may be carried out just as it is withdrawn */
    public void standing(List<Order> current, List<Order> history) {
        orders = current;
        carriedOut.retainAll(history.stream().map(Order::id).toList());
    }

    /** The order for the record that blocks a lane, if there is one. */
    public @Nullable Order forBlocking(Lane lane) {
        long offset = orders.isEmpty() ? -1 : lane.blockedAt();
        return offset < 0
                ? null
                : orders.stream()
                        .filter(order -> order.arguments()
                                .subList(0, 2)
                                .equals(List.of(
                                        lane.partition() + "@" + offset,
                                        Long.toHexString(lane.topic().shortId()))))
                        .reduce((first, second) -> second)
                        .orElse(null);
    }

    /** Null where the record is to be left out. */
    static @Nullable String deadLetterTopicOf(Order order) {
        return order.arguments().get(2).isEmpty() ? null : order.arguments().get(2);
    }

    public void done(Order order) {
        if (carriedOut.add(order.id())) {
            LoggerFactory.getLogger(Bridges.class).warn("On the order of {}: {}", order.by(), order.describe());
        }
    }

    public List<String> carriedOut() {
        return carriedOut.stream().sorted().toList();
    }
}
