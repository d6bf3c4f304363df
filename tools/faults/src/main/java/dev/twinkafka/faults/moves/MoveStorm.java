package dev.twinkafka.faults.moves;

import static java.util.Objects.requireNonNull;

import dev.twinkafka.faults.lab.Time;
import dev.twinkafka.switchover.Switchover;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Moves applications there and back under load, with a fault in every move: first planned, and then forced. */
public final class MoveStorm {
    private static final Logger LOG = LoggerFactory.getLogger(MoveStorm.class);

    private final Sites sites;
    private final Random random;
    private final int rate;
    private final String[] settings;
    private final Map<String, Integer> struck = new TreeMap<>();
    private final Map<String, Tally> tallies = new TreeMap<>();
    private final List<String> problems = new ArrayList<>();
    private int moves;
    private int calledOff;

    /** @param rate of all orders together */
    public MoveStorm(Sites sites, long seed, int rate, String... settings) {
        this.sites = sites;
        this.random = new Random(seed);
        this.rate = Math.max(1, rate / 2);
        this.settings = settings.clone();
    }

    /** Every drill in every phase in seeded order, and between them moves over a failing network. */
    public void planned(int faults) {
        try (Estate estate = new Estate(sites, "planned", rate, settings)) {
            Deque<BooleanSupplier> deck = new ArrayDeque<>();
            while (faults() < faults) {
                if (deck.isEmpty()) {
                    deck.addAll(deck(estate));
                }
                boolean moved = deck.remove().getAsBoolean();
                moves += moved ? 1 : 0;
                calledOff += moved ? 0 : 1;
            }
            // Some defects show only in a move that is made.
            estate.move();
            moves++;
            judge("planned", estate.finish(), Tally::exact);
            if (estate.failedSends() > 0) {
                problems.add(estate.failedSends() + " sends failed.");
            }
        }
    }

    private List<BooleanSupplier> deck(Estate estate) {
        List<BooleanSupplier> deck = new ArrayList<>();
        for (Switchover.Phase phase : Drill.PHASES) {
            for (Drill drill : Drill.values()) {
                deck.add(() -> {
                    count(drill + " in " + phase);
                    return drill.run(estate, phase, random.nextBoolean() ? "front" : "billing");
                });
                deck.add(() -> moveWithConnectionsCut(estate));
            }
        }
        Collections.shuffle(deck, random);
        return deck;
    }

    private boolean moveWithConnectionsCut(Estate estate) {
        estate.awaitPossible();
        String to = estate.standby();
        Duration delay = Duration.ofMillis(random.nextInt(2_500));
        String cluster = random.nextBoolean() ? "primary" : "secondary";
        count("CUT_CONNECTIONS to the " + (cluster.equals(to) ? "standby" : "active") + " cluster");
        CompletableFuture<Switchover.Result> result = estate.switchover().moveTo(to);
        Time.pause(delay);
        sites.cluster(cluster).cutConnections();
        return estate.awaitOutcome(to, Time.result(result).outcome());
    }

    /** Kills the active cluster, forces a move, and brings the cluster back. Its stranded records must then cross. */
    public void forced(int times) {
        try (Estate estate = new Estate(sites, "forced", rate, settings)) {
            for (int i = 0; i < times; i++) {
                estate.awaitPossible();
                String from = requireNonNull(estate.switchover().status().activeCluster());
                String to = estate.standby();
                Time.pause(Duration.ofMillis(random.nextInt(3_000)));
                count("KILL_ACTIVE_CLUSTER");
                estate.killCluster(from);
                Switchover.Result result = Time.result(estate.switchover().force(to));
                if (!estate.awaitOutcome(to, result.outcome())) {
                    problems.add("A forced move failed: " + result + ".");
                }
                sites.cluster(from).launch().awaitReady();
                estate.require(
                        "the " + from + " answers",
                        () -> estate.switchover().status().confirmed());
                moves++;
            }
            estate.move();
            moves++;
            judge("forced", estate.finish(), tally -> tally.lost() + tally.foreignIds() == 0);
        }
    }

    private void judge(String kind, Map<String, Tally> found, Predicate<Tally> promise) {
        if (found.values().stream().map(Tally::records).distinct().count() > 1) {
            problems.add("After the " + kind + " moves, the topics do not all hold the same orders.");
        }
        found.forEach((topic, tally) -> {
            tallies.put(kind + ", " + topic, tally);
            if (!promise.test(tally)) {
                problems.add("After the " + kind + " moves, the " + topic + " are wrong.");
            }
        });
    }

    private void count(String fault) {
        struck.merge(fault, 1, Integer::sum);
        LOG.info("Fault {}: {}", faults(), fault);
    }

    private int faults() {
        return struck.values().stream().mapToInt(Integer::intValue).sum();
    }

    public boolean passed() {
        return problems.isEmpty();
    }

    @Override
    public String toString() {
        StringBuilder text = new StringBuilder(
                struck + "\n\n" + faults() + " faults, " + moves + " moves made and " + calledOff + " called off.\n\n"
                        + "| Topic | Records | Lost | Repeated | Reordered | With the other registry's id |\n|---|---|---|---|---|---|\n");
        tallies.forEach((topic, tally) -> text.append(String.format(
                Locale.ROOT,
                "| %s | %,d | %,d | %,d | %,d | %,d |%n",
                topic,
                tally.records(),
                tally.lost(),
                tally.repeated(),
                tally.reordered(),
                tally.foreignIds())));
        return text + "\n" + String.join("\n", problems);
    }
}
