package dev.twinkafka.internal.runtime;

import dev.twinkafka.internal.control.ControlTopic;
import dev.twinkafka.internal.order.RouteOrders;
import dev.twinkafka.internal.sync.Job;
import java.time.Duration;
import java.util.List;
import org.apache.kafka.common.KafkaException;

/** Looks at one cluster's control topic for all the routes that read that cluster. Until an order makes the topic, that is one small request. */
record OrderWatch(ControlTopic control, List<OrderFollower> routes) implements Job {

    @Override
    public Duration run() {
        try {
            if (control.refresh() != ControlTopic.Access.READ) {
                routes.stream()
                        .filter(route -> !route.orders().equals(RouteOrders.NONE))
                        .forEach(OrderFollower::obey);
                return Duration.ofSeconds(2);
            }
            routes.forEach(OrderFollower::obey);
            routes.forEach(OrderFollower::acknowledge);
            return Duration.ofMillis(500L + 20L * routes.size());
        } catch (KafkaException outage) {
            // The routes report their source's outage themselves, and the orders that stand go on standing.
            return Duration.ofSeconds(2);
        }
    }
}
