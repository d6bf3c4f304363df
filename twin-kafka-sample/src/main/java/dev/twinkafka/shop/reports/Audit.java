package dev.twinkafka.shop.reports;

import static java.util.Objects.requireNonNullElse;

import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StoreQueryParameters;
import org.apache.kafka.streams.errors.InvalidStateStoreException;
import org.apache.kafka.streams.state.QueryableStoreTypes;
import org.apache.kafka.streams.state.ReadOnlyKeyValueStore;
import org.springframework.http.HttpStatus;
import org.springframework.kafka.config.StreamsBuilderFactoryBean;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

/** Asks the store whether each hundred orders has a hundred invoices. */
@RestController
final class Audit {

    record Count(long invoices, long lost, long repeated) {}

    private final StreamsBuilderFactoryBean factory;

    Audit(StreamsBuilderFactoryBean factory) {
        this.factory = factory;
    }

    /** @param placed how many orders are due. Only their full hundreds count */
    @GetMapping("/count")
    Count count(@RequestParam int placed) {
        // A move builds a new KafkaStreams, so neither it nor its store is kept.
        KafkaStreams streams = factory.getKafkaStreams();
        if (streams == null) {
            throw new InvalidStateStoreException("Kafka Streams is closed");
        }
        ReadOnlyKeyValueStore<Integer, Long> store = streams.store(
                StoreQueryParameters.fromNameAndType(ReportsService.STORE, QueryableStoreTypes.keyValueStore()));
        long invoices = 0;
        long lost = 0;
        long repeated = 0;
        for (int hundred = 0; hundred < placed / 100; hundred++) {
            long found = requireNonNullElse(store.get(hundred), 0L);
            invoices += found;
            lost += Math.max(0, 100 - found);
            repeated += Math.max(0, found - 100);
        }
        return new Count(invoices, lost, repeated);
    }

    /** Streams throws the second while it closes. */
    @ExceptionHandler({InvalidStateStoreException.class, IllegalStateException.class})
    @ResponseStatus(HttpStatus.SERVICE_UNAVAILABLE)
    String unavailable() {
        return "The store is being moved or restored. Ask again.";
    }
}
