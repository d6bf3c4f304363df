package dev.twinkafka.migrations.witness;

import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Holds what the product has shown against what the journals and the logs say. It does no I/O. */
record Lights(List<Journal.Entry> entries, Logs logs, Timeline timeline, Findings findings) {

    /** An answer of health may be this old, with the time that it takes to give a cluster up. */
    private static final long FRESH = 20_000;

    private static final long ALARM = 30_000;

    void judge() {
        for (String cluster : Topics.CLUSTERS) {
            judgeMoves(cluster);
        }
        entries.stream().filter(entry -> entry.kind() == Journal.Kind.HEALTH).forEach(this::judgeHealth);
    }

    /** After MOVED a service writes to the new cluster, and after a refusal or a call-off to the same as before. */
    private void judgeMoves(String cluster) {
        Set<String> writtenHere = logs.now(cluster, Topics.ORDERS).stream()
                .filter(Logs.Stored::original)
                .map(Logs.Stored::value)
                .collect(Collectors.toSet());
        for (Journal.Entry sent : entries) {
            if (sent.kind() != Journal.Kind.ACKNOWLEDGED
                    || !sent.subject().equals(Topics.ORDERS)
                    || !writtenHere.contains(sent.value())) {
                continue;
            }
            String service = Journal.serviceOf(sent.life());
            if (isSettled(service, Topics.other(cluster), sent)) {
                findings.add(Findings.Wrong.FALSE_LIGHT, "the outcome of a move", sent + " went to the " + cluster);
            } else if (isSettled(service, cluster, sent)) {
                findings.count("Lights: sends that went where the last move said");
            }
        }
    }

    /** A send that a fault holds up may rightly go out after the next move. */
    private boolean isSettled(String service, String cluster, Journal.Entry sent) {
        return timeline.between(Timeline.Kind.SETTLED, Timeline.on(service, cluster), sent.time(), sent.time())
                .anyMatch(span -> span.to() >= Long.parseLong(sent.detail()));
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
