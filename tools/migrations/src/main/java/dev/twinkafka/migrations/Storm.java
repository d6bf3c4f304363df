package dev.twinkafka.migrations;

import dev.twinkafka.faults.lab.Time;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;

/** Layers of faults that overlap: two of brief ones, and one of heavy ones. */
final class Storm implements AutoCloseable {

    private final Estate estate;

    /** Whoever has it may kill or freeze brokers. */
    private final Lock brokers = new ReentrantLock(true);

    /** Is held while a heavy fault lasts. */
    private final Lock heavy = new ReentrantLock(true);

    private final AtomicInteger lulls = new AtomicInteger();
    private final List<Outsiders.Running> layers = new ArrayList<>();

    Storm(Estate estate) {
        this.estate = estate;
    }

    static <T> T any(List<T> all, Random random) {
        return all.get(random.nextInt(all.size()));
    }

    void begin(Random seeds) {
        for (boolean isHeavy : List.of(false, false, true)) {
            Random random = new Random(seeds.nextLong());
            layers.add(Outsiders.Running.of(
                    isHeavy ? "heavy faults" : "brief faults", goesOn -> rage(isHeavy, random, goesOn)));
        }
    }

    private void rage(boolean isHeavy, Random random, BooleanSupplier goesOn) {
        Deque<Fault> deck = new ArrayDeque<>();
        while (goesOn.getAsBoolean()) {
            if (deck.isEmpty()) {
                List<Fault> all = new ArrayList<>(Fault.all(isHeavy, estate));
                Collections.shuffle(all, random);
                deck.addAll(all);
            }
            BooleanSupplier strike = () -> lulls.get() == 0 && deck.element().strike(estate, brokers, random);
            if (!(isHeavy ? holding(heavy, strike) : strike.getAsBoolean())) {
                // A brief fault makes way for the next, since a heavy one may have its victims for long.
                if (!isHeavy && lulls.get() == 0) {
                    deck.remove();
                }
                Time.pause(Duration.ofMillis(100));
            } else {
                deck.remove();
                long until = System.nanoTime()
                        + Duration.ofMillis(isHeavy ? random.nextInt(6_000, 16_000) : random.nextInt(100, 1_200))
                                .toNanos();
                Time.within(Estate.PATIENCE, () -> System.nanoTime() - until > 0 || !goesOn.getAsBoolean());
            }
        }
    }

    private static boolean holding(Lock lock, BooleanSupplier action) {
        lock.lock();
        try {
            return action.getAsBoolean();
        } finally {
            lock.unlock();
        }
    }

    /** Only brief faults strike meanwhile. */
    void withoutHeavyFaults(Runnable action) {
        holding(heavy, () -> {
            action.run();
            return true;
        });
    }

    /** No fault strikes a broker meanwhile, so that the action may kill them. */
    void withTheBrokers(Runnable action) {
        holding(brokers, () -> {
            action.run();
            return true;
        });
    }

    boolean isLulled() {
        return lulls.get() > 0;
    }

    /** No fault begins meanwhile. */
    boolean inALull(BooleanSupplier action) {
        lulls.incrementAndGet();
        try {
            return action.getAsBoolean();
        } finally {
            lulls.decrementAndGet();
        }
    }

    /** Throws what has ended a layer, such as a process that has died by itself. */
    void check() {
        layers.stream().map(Outsiders.Running::thread).filter(Future::isDone).forEach(Time::result);
    }

    @Override
    public void close() {
        layers.forEach(layer -> layer.goesOn().set(false));
        layers.forEach(Outsiders.Running::stop);
        layers.clear();
    }
}
