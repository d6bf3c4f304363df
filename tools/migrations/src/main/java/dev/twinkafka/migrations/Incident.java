package dev.twinkafka.migrations;

import java.util.function.Consumer;

/** What happens to a migration beside its waves: an outage, a step for an outsider, an operator's mistake, or a lull. */
enum Incident {
    FAILOVER(Incidents::failOver),
    HANDOVER(Incidents::handOver),
    KILLED_COMMAND(Incidents::killCommand),
    EXPIRED_OFFSETS(Incidents::expireOffsets),
    DELETED_CONTROL_TOPIC(Incidents::deleteControlTopic),
    DELETED_COPY(Incidents::deleteCopy),
    RECREATED_SOURCE(Incidents::recreateSource),
    STRAY_MEMBER(Incidents::joinOnStandby),
    PAUSED_ROUTE(Incidents::pauseRoute),
    EARLY_RETIRE(Incidents::retireTooEarly),
    LULL(Incidents::lull);

    private final Consumer<Incidents> steps;

    Incident(Consumer<Incidents> steps) {
        this.steps = steps;
    }

    void happenTo(Incidents incidents) {
        steps.accept(incidents);
    }
}
