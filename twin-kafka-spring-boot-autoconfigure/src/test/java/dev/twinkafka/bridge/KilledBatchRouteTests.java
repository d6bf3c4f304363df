package dev.twinkafka.bridge;

/** The same where most copies have no header. */
class KilledBatchRouteTests extends KilledRouteTests {
    @Override
    String copy() {
        return "batches";
    }
}
