package dev.twinkafka.internal.autoconfigure.route;

import dev.twinkafka.internal.autoconfigure.properties.KeyChecks;
import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.settings.ClientRole;
import dev.twinkafka.internal.route.CopyMode;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.support.KafkaLine;
import dev.twinkafka.internal.topic.BatchFit;
import dev.twinkafka.internal.topic.BatchModule;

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
        String conflict = BatchFit.conflict(route, source, target).orElse(null);
        if (conflict != null) {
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
}
