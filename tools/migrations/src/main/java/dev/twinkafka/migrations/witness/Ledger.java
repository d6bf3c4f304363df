package dev.twinkafka.migrations.witness;

import static java.util.Objects.requireNonNull;

import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Judges a whole run, from the journals and the logs. It does no I/O.
 *
 * @param exactRoutes whether the routes promise to copy no record twice
 * @param exactTotals whether Kafka Streams promises to count none twice
 */
public record Ledger(List<Reader> readers, Timeline timeline, boolean exactRoutes, boolean exactTotals) {

    private static final String LAST_CLUSTER = "secondary";

    /** A send may wait this long for its cluster before it fails. */
    private static final long DELIVERY = 120_000;

    /** For a run that was broken off, in which a record that is missing may yet have come. */
    public Findings judgeSoFar(List<Journal.Entry> entries, Logs logs) {
        Findings findings = judge(entries, logs);
        findings.forget(Findings.Wrong.LOST);
        return findings;
    }

    public Findings judge(List<Journal.Entry> entries, Logs logs) {
        Findings findings = new Findings();
        Map<String, Map<String, Journal.Entry>> acknowledged = new HashMap<>();
        Map<String, Set<String>> storedTwice = new HashMap<>();
        for (String topic : Topics.INPUTS) {
            acknowledged.put(
                    topic,
                    of(entries, Journal.Kind.ACKNOWLEDGED, topic)
                            .collect(Collectors.toMap(
                                    Journal.Entry::value,
                                    entry -> entry,
                                    (first, second) -> first,
                                    LinkedHashMap::new)));
            storedTwice.put(topic, storedTwice(logs, topic, findings));
            logs.lacking(LAST_CLUSTER, topic, entries, Long.MAX_VALUE)
                    .forEach(id -> findings.add(Findings.Wrong.LOST, topic, id));
        }
        acknowledged.values().forEach(sent -> findings.count("Records: acknowledged", sent.size()));
        for (Reader reader : readers) {
            Map<String, Journal.Entry> sent = requireNonNull(acknowledged.get(reader.topic()));
            Set<String> twice = requireNonNull(storedTwice.get(reader.topic()));
            new Deliveries(reader, timeline, twice, findings)
                    .judge(of(entries, Journal.Kind.PROCESSED, reader.group()).toList(), sent);
            if (reader.output() != Reader.Output.NONE) {
                judgeResults(reader, logs, sent.keySet(), twice, findings);
            }
        }
        judgeTotals(logs, requireNonNull(acknowledged.get(Topics.ORDERS)).keySet(), findings);
        judgeSends(entries, findings);
        new Lights(entries, logs, timeline, findings).judge();
        return findings;
    }

    private static Stream<Journal.Entry> of(List<Journal.Entry> entries, Journal.Kind kind, String subject) {
        return entries.stream()
                .filter(entry -> entry.kind() == kind && entry.subject().equals(subject));
    }

    /** No record may come back to the cluster where it was written. */
    private Set<String> storedTwice(Logs logs, String topic, Findings findings) {
        Set<String> twice = new HashSet<>();
        for (String cluster : Topics.CLUSTERS) {
            logs.now(cluster, topic).stream()
                    .collect(Collectors.groupingBy(Logs.Stored::value))
                    .forEach((id, stored) -> {
                        if (stored.size() > 1 && (exactRoutes || stored.stream().anyMatch(Logs.Stored::original))) {
                            findings.add(Findings.Wrong.REPEATED, topic + " on the " + cluster, stored.toString());
                        } else if (stored.size() > 1) {
                            findings.count("Records: copied twice by an at-least-once route");
                            twice.add(id);
                        }
                    });
        }
        return twice;
    }

    private void judgeResults(Reader reader, Logs logs, Set<String> ids, Set<String> storedTwice, Findings findings) {
        Set<String> arrived = logs.now(LAST_CLUSTER, Topics.RESULTS).stream()
                .filter(result -> result.key().equals(reader.group()))
                .map(Logs.Stored::value)
                .collect(Collectors.toSet());
        ids.stream()
                .filter(id -> !arrived.contains(id))
                .forEach(id -> findings.add(Findings.Wrong.LOST, "the results of " + reader.group(), id));
        if (reader.output() != Reader.Output.EXACTLY_ONCE) {
            return;
        }
        Map<String, Long> writtenAt = new HashMap<>();
        Topics.CLUSTERS.stream()
                .flatMap(cluster -> logs.now(cluster, Topics.RESULTS).stream())
                .filter(result -> result.original()
                        && result.key().equals(reader.group())
                        && !storedTwice.contains(result.value()))
                .sorted(Comparator.comparingLong(Logs.Stored::time))
                .forEach(result -> {
                    Long earlier = writtenAt.put(result.value(), result.time());
                    if (earlier != null
                            && !timeline.mayHaveExpired(reader, result.value(), earlier, result.time())
                            && !timeline.any(
                                    Timeline.Kind.FORCED,
                                    reader.service(),
                                    earlier,
                                    Math.min(result.time(), earlier + DELIVERY))) {
                        findings.add(
                                Findings.Wrong.REPEATED,
                                "the results of " + reader.group(),
                                result + ", first at " + earlier);
                    }
                });
    }

    private void judgeTotals(Logs logs, Set<String> ids, Findings findings) {
        Map<String, Seen> totals = new HashMap<>();
        logs.now(LAST_CLUSTER, Topics.TOTALS)
                .forEach(total -> totals.merge(
                        total.key(),
                        Seen.parse(total.value()),
                        // A route's second copy of an older total may come last.
                        (earlier, later) -> exactRoutes
                                        || later.numbers().cardinality()
                                                >= earlier.numbers().cardinality()
                                ? later
                                : earlier));
        for (String id : ids) {
            Seen seen = totals.get(Journal.writerOf(id));
            if (seen == null || !seen.numbers().get(Journal.numberOf(id))) {
                findings.add(Findings.Wrong.LOST, Topics.TOTALS, id);
            }
        }
        totals.forEach((writer, seen) -> {
            if (seen.repeats() > 0 && exactRoutes && exactTotals) {
                findings.add(Findings.Wrong.REPEATED, Topics.TOTALS, seen.repeats() + " of " + writer);
            } else if (seen.repeats() > 0) {
                findings.count(
                        "Repeated: in Kafka Streams, with its guarantee or the routes at least once", seen.repeats());
            }
        });
    }

    /** Kafka itself fails a transaction that a fault has outlasted. */
    private void judgeSends(List<Journal.Entry> entries, Findings findings) {
        Set<String> aborted = of(entries, Journal.Kind.ABORTED, Topics.ORDERS)
                .map(Journal.Entry::value)
                .collect(Collectors.toSet());
        for (Journal.Entry entry : entries) {
            if (entry.kind() == Journal.Kind.PROCESSED && aborted.contains(entry.value())) {
                findings.add(Findings.Wrong.ABORTED_BUT_SEEN, entry.subject(), entry.toString());
            } else if (entry.kind() == Journal.Kind.FAILED) {
                String service = Journal.serviceOf(entry.life());
                if (timeline.between(Timeline.Kind.DEAD, entry.time() - DELIVERY, entry.time())
                                .anyMatch(outage -> !timeline.settledOn(service, outage.from(), outage.from())
                                        .equals(Optional.of(Topics.other(outage.subject()))))
                        || timeline.any(
                                Timeline.Kind.INTERRUPTED,
                                entry.life(),
                                entry.time() - Deliveries.AFTERMATH,
                                entry.time())
                        || (entry.detail().startsWith("transaction")
                                && timeline.struck(service, entry.time() - Deliveries.WAKING, entry.time()))) {
                    findings.count("Records: failed in an outage, an interruption or a struck transaction");
                } else {
                    findings.add(Findings.Wrong.FAILED_SEND, Journal.serviceOf(entry.life()), entry.toString());
                }
            }
        }
    }
}
