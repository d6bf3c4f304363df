package dev.twinkafka.sample;

import dev.twinkafka.publish.KafkaPublisher;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

/** Takes orders over HTTP and puts them on the primary cluster. */
@RestController
class OrderController {

    private static final Logger LOG = LoggerFactory.getLogger(OrderController.class);

    record OrderRequest(@Nullable String item, @Nullable Integer quantity) {}

    private final KafkaPublisher publisher;

    private final OrderBook book;

    OrderController(KafkaPublisher publisher, OrderBook book) {
        this.publisher = publisher;
        this.book = book;
    }

    @PostMapping("/orders")
    @ResponseStatus(HttpStatus.ACCEPTED)
    CompletableFuture<Order> place(@RequestBody OrderRequest request) {
        if (request.item() == null
                || !request.item().matches("[\\p{L}\\p{N} -]{1,40}")
                || request.quantity() == null
                || request.quantity() < 1) {
            throw new ResponseStatusException(
                    HttpStatus.BAD_REQUEST,
                    "An order needs an item (letters, digits and spaces) and a quantity of 1 or more");
        }
        Order order = new Order(UUID.randomUUID().toString().substring(0, 8), request.item(), request.quantity());
        LOG.info(
                "Order {}: 1. placed over HTTP on the primary cluster ({} x {})",
                order.id(),
                order.quantity(),
                order.item());
        book.placed(order);
        return publisher.send("orders.onprem", order.id(), order).thenApply(acknowledged -> order);
    }

    @GetMapping("/orders/{id}")
    ResponseEntity<Confirmation> status(@PathVariable String id) {
        return ResponseEntity.of(book.statusOf(id));
    }
}
