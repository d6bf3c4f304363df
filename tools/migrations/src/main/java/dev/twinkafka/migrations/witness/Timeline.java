package dev.twinkafka.migrations.witness;

import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Queue;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.stream.Stream;

/** What the operators did and were told, and what the faults did, as spans of time. Any thread may use it. */
public final class Timeline {

    public static final String RUNNERS = "runner";
    public static final String BROKERS = "brokers";

    /** The brokers keep offsets for two minutes, and an interrupted group may stay empty for some time. */
    private static final long OLD_COMMIT = 80_000;

    public enum Kind {
        /** A fault struck a service, the {@link #RUNNERS} or the {@link #BROKERS}. */
        FAULT,
        /** A life was killed, or was frozen or cut off for long enough to be given up. */
        INTERRUPTED,
        /** A service may have changed its cluster. */
        MOVING,
        /** The same, by force. */
        FORCED,
        /** The lights said that a service is on a cluster. The subject is both, as {@link #on} gives it. */
        SETTLED,
        /** A whole cluster was dead. */
        DEAD,
        /** A service's group had a member on its standby. */
        SPLIT
    }

    /** It lasts for good, until it is ended. */
    public static final class Span {
        private final Kind kind;
        private final String subject;
        private final long from;
        private volatile long to = Long.MAX_VALUE;

        private Span(Kind kind, String subject, long from) {
            this.kind = kind;
            this.subject = subject;
            this.from = from;
        }

        public void end() {
            endAt(System.currentTimeMillis());
        }

        public void endAt(long time) {
            to = time;
        }

        String subject() {
            return subject;
        }

        long from() {
            return from;
        }

        long to() {
            return to;
        }

        @Override
        public String toString() {
            return from + " " + to + " " + kind + " " + subject;
        }
    }

    private final Map<Kind, Queue<Span>> spans = new ConcurrentHashMap<>();
    private final Map<String, NavigableMap<Long, Long>> announced = new ConcurrentHashMap<>();

    /** A handover that has just ended has said that its group will read so many records again, at most. */
    public void announceRepeats(String service, long records) {
        announced
                .computeIfAbsent(service, absent -> new ConcurrentSkipListMap<>())
                .put(System.currentTimeMillis(), records);
    }

    /** By the time of each handover. */
    NavigableMap<Long, Long> announcedRepeats(String service) {
        return new TreeMap<>(announced.getOrDefault(service, new TreeMap<>()));
    }

    public Span begin(Kind kind, String subject) {
        return begin(kind, subject, System.currentTimeMillis());
    }

    public Span begin(Kind kind, String subject, long time) {
        Span span = new Span(kind, subject, time);
        all(kind).add(span);
        return span;
    }

    public void during(Kind kind, String subject, Runnable action) {
        Span span = begin(kind, subject);
        try {
            action.run();
        } finally {
            span.end();
        }
    }

    public static String on(String service, String cluster) {
        return service + " " + cluster;
    }

    private Queue<Span> all(Kind kind) {
        return spans.computeIfAbsent(kind, absent -> new ConcurrentLinkedQueue<>());
    }

    /** Those that touch that time, in the order in which they were noted. */
    Stream<Span> between(Kind kind, long from, long to) {
        return all(kind).stream().filter(span -> span.from <= to && span.to >= from);
    }

    Stream<Span> between(Kind kind, String subject, long from, long to) {
        return between(kind, from, to).filter(span -> span.subject.equals(subject));
    }

    public boolean any(Kind kind, long from, long to) {
        return between(kind, from, to).findAny().isPresent();
    }

    boolean any(Kind kind, String subject, long from, long to) {
        return between(kind, subject, from, to).findAny().isPresent();
    }

    /** Whether a fault was at work on a service's own processes or links, or on brokers. */
    boolean struck(String service, long from, long to) {
        return any(Kind.FAULT, service, from, to) || any(Kind.FAULT, BROKERS, from, to);
    }

    /**
     * Whether Kafka may have let a quiet partition's offset expire between two times. Under the consumer protocol it does as
     * soon as the group is empty, if the commit is older than the retention. A move commits it anew.
     */
    boolean mayHaveExpired(Reader reader, String id, long from, long to) {
        return reader.group().endsWith(".consumer")
                && Journal.writerOf(id).equals(Topics.EARLY_WRITER)
                && between(Kind.INTERRUPTED, from + OLD_COMMIT, to)
                        .filter(span -> Journal.serviceOf(span.subject).equals(reader.service()))
                        .anyMatch(span -> between(Kind.SETTLED, span.from, span.from)
                                .noneMatch(settled -> settled.subject.startsWith(reader.service())
                                        && span.from - settled.from < OLD_COMMIT));
    }

    /** The cluster that the lights gave for a service throughout that time. */
    Optional<String> settledOn(String service, long from, long to) {
        return Topics.CLUSTERS.stream()
                .filter(cluster ->
                        between(Kind.SETTLED, on(service, cluster), from, from).anyMatch(span -> span.to >= to))
                .findFirst();
    }

    /** Notes a fault for as long as it lasts, and then for as long as its effects may take to show. */
    public void strike(String subject, Duration aftermath, Runnable fault) {
        Span span = begin(Kind.FAULT, subject);
        try {
            fault.run();
        } finally {
            span.endAt(System.currentTimeMillis() + aftermath.toMillis());
        }
    }

    public List<String> lines() {
        return spans.values().stream()
                .flatMap(Queue::stream)
                .sorted(Comparator.comparingLong(Span::from))
                .map(Span::toString)
                .toList();
    }
}
