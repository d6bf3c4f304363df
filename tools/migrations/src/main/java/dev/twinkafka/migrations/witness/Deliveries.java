package dev.twinkafka.migrations.witness;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** Judges what one group has processed. A repeat or a change of order needs a cause that the docs allow. It does no I/O. */
final class Deliveries {

    /** How long the effects of a fault may take to show, as through a session's timeout. */
    static final long AFTERMATH = 30_000;

    /** How long an instance may take to finish the records in hand, after a freeze or a force. */
    static final long WAKING = 10_000;

    private static final String REDELIVERED = "Kafka delivered it again on the same cluster, after a fault";

    /** The longest that any form of listener leaves a record uncommitted, with time for a fault. Kafka repeats none that is older. */
    private static final long UNCOMMITTED = 120_000;

    private final Reader reader;
    private final Timeline timeline;
    private final Set<String> storedTwice;
    private final Findings findings;

    /** How many of the repeats that each handover has announced are left. */
    private final NavigableMap<Long, Long> announced;

    /** When Kafka has had the group read a partition again, with no move. */
    private final Map<Integer, NavigableSet<Long>> rewinds = new HashMap<>();

    /** @param storedTwice the ids that an at-least-once route has copied again */
    Deliveries(Reader reader, Timeline timeline, Set<String> storedTwice, Findings findings) {
        this.reader = reader;
        this.timeline = timeline;
        this.storedTwice = storedTwice;
        this.findings = findings;
        this.announced = timeline.announcedRepeats(reader.service());
    }

    /** @param processed in the order of time */
    void judge(List<Journal.Entry> processed, Map<String, Journal.Entry> acknowledged) {
        Map<String, Journal.Entry> latest = new HashMap<>();
        Map<String, Integer> highest = new HashMap<>();
        for (Journal.Entry entry : processed) {
            String id = entry.value();
            Journal.Entry earlier = latest.put(id, entry);
            Journal.Entry sent = acknowledged.get(id);
            if (earlier != null) {
                causeOfRepeat(earlier, entry)
                        .ifPresentOrElse(
                                cause -> findings.count("Repeated: " + cause),
                                () -> findings.add(Findings.Wrong.REPEATED, reader.group(), earlier + " and " + entry));
            } else if (highest.merge(Topics.keyOf(id), Journal.numberOf(id), Math::max) > Journal.numberOf(id)
                    && reader.ordered()
                    && sent != null) {
                causeOfDelay(sent, entry)
                        .ifPresentOrElse(
                                cause -> findings.count("Late: " + cause),
                                () -> findings.add(Findings.Wrong.REORDERED, reader.group(), entry + " of " + sent));
            }
        }
        findings.count("Records: processed by a group", latest.size());
        acknowledged.values().stream()
                .filter(sent -> !latest.containsKey(sent.value()))
                .forEach(sent -> findings.add(Findings.Wrong.LOST, reader.group(), sent.toString()));
    }

    private Optional<String> causeOfRepeat(Journal.Entry earlier, Journal.Entry again) {
        List<Timeline.Span> moves = timeline.between(
                        Timeline.Kind.MOVING, reader.service(), earlier.time(), again.time())
                .toList();
        List<Timeline.Span> movesBetween = moves.stream()
                .filter(move -> move.from() > earlier.time() && move.to() < again.time())
                .toList();
        if (isSecondCopy(again, movesBetween)) {
            return Optional.of("an at-least-once route copied it twice");
        }
        Long handover = announced.floorKey(again.time());
        if (handover != null && handover >= earlier.time() && announced.merge(handover, -1L, Long::sum) >= 0) {
            return Optional.of("a handover had said so");
        }
        if (timeline.mayHaveExpired(reader, again.value(), earlier.time(), again.time())) {
            return Optional.of("Kafka let the offset expire while the group was empty");
        }
        // A planned move commits all that was processed, so only what happened up to the first move counts.
        long leftBy = Math.min(
                earlier.time() + UNCOMMITTED,
                moves.isEmpty()
                        ? again.time()
                        : Math.min(again.time(), moves.get(0).to()));
        if (timeline.any(Timeline.Kind.FORCED, reader.service(), earlier.time() - WAKING, leftBy)) {
            return Optional.of("a forced move");
        }
        if (timeline.any(Timeline.Kind.INTERRUPTED, earlier.life(), earlier.time(), leftBy)
                || hasJustWoken(earlier)
                || hasJustWoken(again)) {
            return Optional.of("its instance was stopped or given up before its commit");
        }
        NavigableSet<Long> ofPartition =
                rewinds.computeIfAbsent(Topics.partitionOf(again.value()), partition -> new TreeSet<>());
        if (movesBetween.isEmpty()
                && earlier.detail().equals(again.detail())
                && again.time() - earlier.time() < UNCOMMITTED
                && timeline.struck(reader.service(), earlier.time(), again.time())) {
            ofPartition.add(again.time());
            return Optional.of(REDELIVERED);
        }
        // The group was reading the partition again when it moved.
        return Optional.ofNullable(ofPartition.ceiling(earlier.time()))
                .filter(rewind -> !moves.isEmpty() && rewind <= leftBy)
                .map(rewind -> REDELIVERED);
    }

    /** A starter's move skips the second copies that there are, so one after it must be from a runner that was struck about then. */
    private boolean isSecondCopy(Journal.Entry again, List<Timeline.Span> movesBetween) {
        return storedTwice.contains(again.value())
                && again.detail().equals(Journal.COPY)
                && (movesBetween.isEmpty()
                        || timeline.between(
                                        Timeline.Kind.INTERRUPTED,
                                        movesBetween
                                                        .get(movesBetween.size() - 1)
                                                        .from()
                                                - AFTERMATH,
                                        again.time())
                                .anyMatch(span ->
                                        Journal.serviceOf(span.subject()).equals(Timeline.RUNNERS)));
    }

    /** An instance that wakes from a freeze finishes the records in hand. */
    private boolean hasJustWoken(Journal.Entry entry) {
        return timeline.any(Timeline.Kind.INTERRUPTED, entry.life(), entry.time() - WAKING, entry.time());
    }

    private Optional<String> causeOfDelay(Journal.Entry sent, Journal.Entry processed) {
        String writer = Journal.serviceOf(sent.life());
        if (timeline.any(Timeline.Kind.FORCED, writer, sent.time(), processed.time())) {
            return Optional.of("a forced move had stranded it");
        }
        return timeline.between(Timeline.Kind.INTERRUPTED, sent.life(), sent.time() - AFTERMATH, processed.time())
                .filter(span -> timeline.any(Timeline.Kind.MOVING, writer, span.from(), span.to()))
                .findAny()
                .map(span -> "its writer had been given up in a move");
    }
}
