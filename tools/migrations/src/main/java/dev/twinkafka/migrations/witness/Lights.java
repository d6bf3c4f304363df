package dev.twinkafka.migrations.witness;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Holds what the product has shown against what the journals and the logs say. It does no I/O. */
record Lights(List<Journal.Entry> entries, Logs logs, Timeline timeline, Findings findings) {

    /** An answer of health may be this old, with the time that it takes to give a cluster up. */
    private static final long FRESH = 20_000;

    private static final long ALARM = 30_000;

    void judge() {
        Map<String, String> origins = new HashMap<>();
        Topics.CLUSTERS.forEach(cluster -> logs.now(cluster, Topics.ORDERS).stream()
                .filter(Logs.Stored::original)
                .forEach(order -> origins.put(order.value(), cluster)));
        for (Journal.Entry entry : entries) {
            String origin = origins.get(entry.value());
            if (entry.kind() == Journal.Kind.HEALTH) {
                judgeHealth(entry);
            } else if (origin != null && entry.subject().startsWith(Topics.ORDERS)) {
                judgeCluster(entry, origin);
            }
        }
    }

    /** After MOVED a service uses the new cluster, and after a refusal or a call-off the same as before. */
    private void judgeCluster(Journal.Entry entry, String origin) {
        String service = Journal.serviceOf(entry.life());
        if (entry.kind() == Journal.Kind.ACKNOWLEDGED) {
            // A send that a fault holds up may rightly go out after the next move.
            compare(timeline.settledOn(service, entry.time(), Long.parseLong(entry.detail())), origin, "sends", entry);
        } else if (entry.kind() == Journal.Kind.PROCESSED && !mayFinishOldRecords(entry)) {
            compare(
                    timeline.settledOn(service, entry.time(), entry.time()),
                    entry.detail().equals(Journal.ORIGINAL) ? origin : Topics.other(origin),
                    "reads",
                    entry);
        }
    }

    private boolean mayFinishOldRecords(Journal.Entry entry) {
        long from = entry.time() - Deliveries.WAKING;
        return timeline.any(Timeline.Kind.INTERRUPTED, entry.life(), from, entry.time())
                || timeline.any(Timeline.Kind.FORCED, Journal.serviceOf(entry.life()), from, entry.time());
    }

    private void compare(Optional<String> said, String used, String what, Journal.Entry entry) {
        said.ifPresent(cluster -> {
            findings.count("Lights: " + what + " held against the outcome of the last move");
            if (!cluster.equals(used)) {
                findings.add(Findings.Wrong.FALSE_LIGHT, "the outcome of a move", entry + " was on the " + used);
            }
        });
    }

    private void judgeHealth(Journal.Entry health) {
        boolean outage = timeline.between(Timeline.Kind.DEAD, health.time(), health.time())
                .anyMatch(span -> health.time() - span.from() > FRESH);
        boolean split = timeline.between(
                        Timeline.Kind.SPLIT, Journal.serviceOf(health.life()), health.time(), health.time())
                .anyMatch(span -> health.time() - span.from() > ALARM);
        if (outage || split) {
            findings.count("Lights: health, while it must not be UP");
            if (health.subject().equals("UP")) {
                findings.add(
                        Findings.Wrong.FALSE_LIGHT,
                        outage ? "health in an outage" : "health of a split group",
                        health.toString());
            }
        }
    }
}
