package dev.twinkafka.internal.topic;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.route.CopyMode;
import dev.twinkafka.internal.route.DeliveryMode;
import dev.twinkafka.internal.route.Destination;
import dev.twinkafka.internal.route.Partitioning;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.support.KafkaLine;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.jspecify.annotations.Nullable;

/** What keeps a route from the path of whole batches, where no Kafka client and no user's code sees a record. */
public final class BatchFit {

    private BatchFit() {}

    /** What the route has that needs to see or change each record; empty if there is nothing. */
    public static Optional<String> conflict(Route route, Cluster source, Cluster target) {
        return Optional.ofNullable(conflictIn(route, target)).or(() -> conflictIn(source, target));
    }

    /** Whether a route that copies records may rewrite whole batches, with no difference that its user has asked for. */
    public static boolean mayRewrite(Route route, Cluster source, Cluster target) {
        // Batches come from the leader, which may be in another rack.
        return route.copy() == CopyMode.RECORDS
                && conflict(route, source, target).isEmpty()
                && !source.wrapsClients()
                && !target.wrapsClients()
                && !isSet(source.consumerSettings().get(ConsumerConfig.CLIENT_RACK_CONFIG))
                && KafkaLine.KAFKA_4
                && BatchModule.present();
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

    private static Optional<String> conflictIn(Cluster source, Cluster target) {
        Map<String, Object> producer = target.producerSettings();
        if (isSet(source.consumerSettings().get(ConsumerConfig.INTERCEPTOR_CLASSES_CONFIG))) {
            return Optional.of("interceptor.classes on the " + source.alias() + " cluster's consumer");
        }
        return Stream.of(ProducerConfig.INTERCEPTOR_CLASSES_CONFIG, ProducerConfig.PARTITIONER_CLASS_CONFIG)
                .filter(key -> isSet(producer.get(key)))
                .findFirst()
                .or(() -> Optional.of("enable.idempotence=false")
                        .filter(text -> "false"
                                .equalsIgnoreCase(String.valueOf(producer.get(ProducerConfig.ENABLE_IDEMPOTENCE_CONFIG))
                                        .strip())))
                .map(setting -> setting + " on the " + target.alias() + " cluster's producer");
    }

    private static boolean isSet(@Nullable Object value) {
        return value instanceof Collection<?> all
                ? !all.isEmpty()
                : value != null && !value.toString().isBlank();
    }
}
