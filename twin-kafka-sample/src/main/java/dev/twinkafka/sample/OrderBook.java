package dev.twinkafka.sample;

import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.stereotype.Component;
import tools.jackson.databind.json.JsonMapper;

/** Knows how each order stands. Its listener is an ordinary one, on the primary cluster. */
@Component
class OrderBook {

    private static final Logger LOG = LoggerFactory.getLogger(OrderBook.class);

    private final Map<String, Confirmation> orders = new ConcurrentHashMap<>();

    private final JsonMapper json;

    OrderBook(JsonMapper json) {
        this.json = json;
    }

    void placed(Order order) {
        orders.put(order.id(), new Confirmation(order.id(), "pending"));
    }

    Optional<Confirmation> statusOf(String id) {
        return Optional.ofNullable(orders.get(id));
    }

    @KafkaListener(topics = "confirmations.onprem", groupId = "order-book")
    void confirmed(String message) {
        Confirmation confirmation = json.readValue(message, Confirmation.class);
        LOG.info("Order {}: 4. back on the primary cluster, {}", confirmation.orderId(), confirmation.status());
        orders.put(confirmation.orderId(), confirmation);
    }
}
