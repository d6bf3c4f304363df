package dev.twinkafka.internal.autoconfigure.route;

import static java.util.Objects.requireNonNullElse;

import dev.twinkafka.internal.autoconfigure.properties.KeyChecks;
import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.settings.ClientRole;
import dev.twinkafka.internal.route.CopyMode;
import dev.twinkafka.internal.route.DeliveryMode;
import dev.twinkafka.internal.route.Destination;
import dev.twinkafka.internal.route.Partitioning;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.support.KafkaLine;
import dev.twinkafka.internal.topic.BatchModule;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ObjectUtils;

/** Refuses {@code copy: batches} beside whatever needs to see or change each record. */
final class BatchKeys {
    private BatchKeys() {}

    static void requireFit(KeyChecks checks, Route route, Cluster source, Cluster target) {
        if (route.copy() != CopyMode.BATCHES) {
            return;
        }
        if (!KafkaLine.KAFKA_4) {
            throw checks.wrong(
                    "copy",
                    "batches",
                    "it needs the client of Kafka 4.4, and this application has that of Kafka 3",
                    "Set it to records, or run this route in the runner or on Spring Boot 4.2.");
        }
        if (!BatchModule.present()) {
            throw checks.wrong(
                    "copy",
                    "batches",
                    "the module that forwards batches is missing",
                    "Add the dependency dev.twinkafka:twin-kafka-batches, or set it to records.");
        }
        String conflict = requireNonNullElse(conflictIn(route, target), conflictIn(source, target));
        if (!conflict.isEmpty()) {
            throw checks.wrong(
                    "copy",
                    "batches",
                    "a batch is forwarded unopened, and the route has " + conflict,
                    "Remove that, or set it to records.");
        }
        if (route.writesRuns()) {
            target.settings().require(ClientRole.CONSUMER, route.key("copy") + "=batches");
        }
    }

    private static @Nullable String conflictIn(Route route, Cluster target) {
        Destination only = route.fixedDestination();
        if (route.rules().conditional() || !(route.rules().otherwise() instanceof Destination destination)) {
            return "rules";
        }
        if (destination.handler() != null) {
            return "a handler";
        }
        if (route.schema().any() || destination.subject() != null) {
            return "schema settings";
        }
        if (only == null) {
            return "a target-topic that depends on each record";
        }
        if (only.key() != null) {
            return "a target-key";
        }
        if (only.partitioning() == Partitioning.KEY) {
            return "partitioning: key";
        }
        if (route.delivery() == DeliveryMode.EXACTLY_ONCE) {
            return "delivery: exactly-once";
        }
        return route.headerNames().equals(target.headerNames())
                ? null
                : "other names for the context headers on its target";
    }

    /** Empty if there is none. */
    private static String conflictIn(Cluster source, Cluster target) {
        Map<String, Object> producer = target.producerSettings();
        if (isSet(source.consumerSettings().get(ConsumerConfig.INTERCEPTOR_CLASSES_CONFIG))) {
            return "interceptor.classes on the " + source.alias() + " cluster's consumer";
        }
        return Stream.of(ProducerConfig.INTERCEPTOR_CLASSES_CONFIG, ProducerConfig.PARTITIONER_CLASS_CONFIG)
                .filter(key -> isSet(producer.get(key)))
                .findFirst()
                .or(() -> Optional.of("enable.idempotence=false")
                        .filter(text -> "false"
                                .equalsIgnoreCase(String.valueOf(producer.get(ProducerConfig.ENABLE_IDEMPOTENCE_CONFIG))
                                        .strip())))
                .map(setting -> setting + " on the " + target.alias() + " cluster's producer")
                .orElse("");
    }

    private static boolean isSet(@Nullable Object value) {
        return !ObjectUtils.isEmpty(value) && !String.valueOf(value).isBlank();
    }
}
