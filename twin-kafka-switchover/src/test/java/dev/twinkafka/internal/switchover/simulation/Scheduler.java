package dev.twinkafka.internal.switchover.simulation;

import java.util.PriorityQueue;
import java.util.SplittableRandom;

/** Simulated time, and what happens in it. One seed gives one order of events. */
final class Scheduler {

    static final long MS = 1_000_000;
    static final long SECOND = 1_000 * MS;

    private record Event(long at, long number, Runnable action) implements Comparable<Event> {

        @Override
        public int compareTo(Event other) {
            return at != other.at ? Long.compare(at, other.at) : Long.compare(number, other.number);
        }
    }

    private final PriorityQueue<Event> events = new PriorityQueue<>();
    private final SplittableRandom random;
    private long now;
    private long scheduled;

    Scheduler(long seed) {
        random = new SplittableRandom(seed);
    }

    long now() {
        return now;
    }

    boolean oneIn(int tries) {
        return random.nextInt(tries) == 0;
    }

    int below(int bound) {
        return random.nextInt(bound);
    }

    long upTo(long nanos) {
        return 1 + random.nextLong(nanos);
    }

    void after(long delay, Runnable action) {
        events.add(new Event(now + delay, scheduled++, action));
    }

    void step() {
        Event event = events.remove();
        now = event.at();
        event.action().run();
    }
}
