package dev.twinkafka.faults;

import dev.twinkafka.faults.lab.Time;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Strikes a trial with every fault in seeded order, over and over, until there have been enough faults and records. */
final class Storm {

    private static final Logger LOG = LoggerFactory.getLogger(Storm.class);

    private final Trial trial;

    private final int leastFaults;

    private final long leastRecords;

    private final Map<Fault, Integer> struck = new ConcurrentSkipListMap<>();

    private final AtomicInteger total = new AtomicInteger();

    private final AtomicInteger whileFlowing = new AtomicInteger();

    private volatile boolean abandoned;

    Storm(Trial trial, int leastFaults, long leastRecords) {
        this.trial = trial;
        this.leastFaults = leastFaults;
        this.leastRecords = leastRecords;
    }

    void run(long seed) {
        trial.fleet().launch(null);
        trial.fleet().launch("first");
        trial.fleet().awaitReady();
        trial.awaitCaughtUp();
        Random seeds = new Random(seed);
        List<CompletableFuture<Void>> layers = new ArrayList<>();
        for (Fault.Layer layer : Fault.Layer.values()) {
            Random random = new Random(seeds.nextLong());
            layers.add(Time.background(layer.name(), () -> rage(layer, random)).whenComplete((done, error) -> {
                if (error != null) {
                    abandoned = true;
                }
            }));
        }
        Time.result(CompletableFuture.allOf(layers.toArray(CompletableFuture<?>[]::new)));
    }

    /** The first deck is always played out, so that the shortest run still has every fault. */
    private void rage(Fault.Layer layer, Random random) {
        for (boolean first = true; first || !over(); first = false) {
            for (Fault fault : deck(layer, random)) {
                if (abandoned || (!first && over())) {
                    return;
                }
                strike(fault, random);
                Time.within(Fault.between(random, 0, layer.longestRestMillis), this::over);
            }
            if (layer == Fault.Layer.BRIDGES) {
                LOG.info("So far, with lag counted as lost: {}", trial.counts());
            }
        }
    }

    private void strike(Fault fault, Random random) {
        // Most faults wait for records in flight. The rest may land in the middle of a recovery.
        if (random.nextInt(4) > 0) {
            Time.within(Duration.ofSeconds(20), trial::flowing);
        }
        boolean flowing = trial.flowing();
        whileFlowing.addAndGet(flowing ? 1 : 0);
        LOG.info("Fault {}: {}{}", total.incrementAndGet(), fault, flowing ? "" : ", on top of a standstill");
        struck.merge(fault, 1, Integer::sum);
        fault.strike(trial, random);
    }

    private static List<Fault> deck(Fault.Layer layer, Random random) {
        List<Fault> deck = new ArrayList<>(Stream.of(Fault.values())
                .filter(fault -> fault.layer() == layer)
                .toList());
        Collections.shuffle(deck, random);
        // Joining first keeps two instances or three, so that one can always take over.
        if (deck.indexOf(Fault.LEAVE) < deck.indexOf(Fault.JOIN)) {
            Collections.swap(deck, deck.indexOf(Fault.LEAVE), deck.indexOf(Fault.JOIN));
        }
        return deck;
    }

    private boolean over() {
        return abandoned || (total.get() >= leastFaults && trial.traffic().total() >= leastRecords);
    }

    @Override
    public String toString() {
        return table(struck) + "\n" + total + " faults, " + whileFlowing
                + " of them while all routes were delivering.\n";
    }

    static String table(Map<?, Integer> struck) {
        StringBuilder text = new StringBuilder("| Fault | Times |\n|---|---|\n");
        struck.forEach((fault, times) -> text.append("| `" + fault + "` | " + times + " |\n"));
        return text.toString();
    }
}
