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
        if (storedTwice.contains(again.value())) {
            return Optional.of("an at-least-once route copied it twice");
        }
        if (timeline.any(Timeline.Kind.FORCED, reader.service(), earlier.time(), again.time())) {
            return Optional.of("a forced move");
        }
        Long handover = announced.floorKey(again.time());
        if (handover != null && handover >= earlier.time() && announced.merge(handover, -1L, Long::sum) >= 0) {
            return Optional.of("a handover had said so");
        }
        Optional<Timeline.Span> move = timeline.between(
                        Timeline.Kind.MOVING, reader.service(), earlier.time(), again.time())
                .findFirst();
        long leftBy = Math.min(again.time(), move.map(Timeline.Span::to).orElse(again.time()));
        if (timeline.any(Timeline.Kind.INTERRUPTED, earlier.life(), earlier.time(), leftBy) || hasJustWoken(again)) {
            return Optional.of("its instance was killed or given up before its commit");
        }
        NavigableSet<Long> ofPartition =
                rewinds.computeIfAbsent(Topics.partitionOf(again.value()), partition -> new TreeSet<>());
        boolean movedBetween = move.filter(span -> span.from() > earlier.time() && span.to() < again.time())
                .isPresent();
        if (!movedBetween
                && earlier.detail().equals(again.detail())
                && timeline.any(Timeline.Kind.FAULT, earlier.time() - AFTERMATH, again.time())) {
            ofPartition.add(again.time());
            return Optional.of("Kafka delivered it again on the same cluster, after a fault");
        }
        // The group was reading the partition again when it moved.
        return Optional.ofNullable(ofPartition.ceiling(earlier.time()))
                .filter(rewind -> move.isPresent() && rewind <= leftBy)
                .map(rewind -> "Kafka delivered it again on the same cluster, after a fault");
    }

    /** An instance that wakes from a freeze finishes the records in hand. */
    private boolean hasJustWoken(Journal.Entry entry) {
        return timeline.any(Timeline.Kind.INTERRUPTED, entry.life(), entry.time() - 5_000, entry.time());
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
