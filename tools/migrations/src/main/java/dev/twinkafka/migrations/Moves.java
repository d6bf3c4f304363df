package dev.twinkafka.migrations;

import static java.util.Objects.requireNonNull;

import dev.twinkafka.faults.lab.Time;
import dev.twinkafka.migrations.witness.Findings;
import dev.twinkafka.migrations.witness.Timeline;
import dev.twinkafka.migrations.witness.Topics;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.util.Assert;

/** Gives moves as an operator does, again and again until one is made, and notes what the lights said. */
final class Moves {

    private static final Logger LOG = LoggerFactory.getLogger(Moves.class);

    /** After so long the storm holds off, to tell a move that is unlucky from one that is stuck. */
    private static final Duration UNLUCKY = Duration.ofSeconds(40);

    private static final Pattern OLD_PRICES =
            Pattern.compile("group '([^']+)' is not ready. The source has lost the originals of the copies before "
                    + Topics.PRICES + "-(\\d+)@(\\d+)");

    /** Where a service is. Only the thread that has its lock moves it. */
    private static final class Place {
        private final Lock lock = new ReentrantLock(true);
        private volatile String cluster = "primary";
        private Timeline.Span settled;

        /** How often in a row its dry run has passed and its move failed, with no fault at work. */
        private int misled;

        /** Since a command without a clear outcome. */
        private final List<Timeline.Span> unsure = new ArrayList<>();

        Place(Timeline.Span settled) {
            this.settled = settled;
        }
    }

    private final Estate estate;
    private final Storm storm;
    private final Map<Service, Place> places = new LinkedHashMap<>();

    Moves(Estate estate, Storm storm) {
        this.estate = estate;
        this.storm = storm;
        estate.draw
                .services()
                .forEach(service -> places.put(
                        service,
                        new Place(estate.timeline.begin(
                                Timeline.Kind.SETTLED, Timeline.on(service.name(), "primary"), 0))));
    }

    private Place placeOf(Service service) {
        return requireNonNull(places.get(service));
    }

    String clusterOf(Service service) {
        return placeOf(service).cluster;
    }

    List<Service> on(String cluster) {
        return places.keySet().stream()
                .filter(service -> clusterOf(service).equals(cluster))
                .toList();
    }

    /** No other thread moves them meanwhile. */
    void holding(List<Service> services, Runnable action) {
        List<Lock> locks = places.keySet().stream()
                .filter(services::contains)
                .map(service -> placeOf(service).lock)
                .toList();
        locks.forEach(Lock::lock);
        try {
            action.run();
        } finally {
            locks.forEach(Lock::unlock);
        }
    }

    /** Takes a service that no one else has, at times with another on its cluster, to the other cluster. */
    void wave(Random random) {
        List<Service> wave = new ArrayList<>();
        for (int draws = random.nextInt(4) == 0 ? 2 : 1; draws > 0; draws--) {
            Service service = Storm.any(estate.draw.services(), random);
            if (!wave.contains(service) && tryLock(service)) {
                wave.add(service);
            }
        }
        try {
            if (wave.isEmpty()) {
                Time.pause(Duration.ofMillis(200));
            } else {
                String to = Topics.other(clusterOf(wave.get(0)));
                move(
                        wave.stream()
                                .filter(service -> !clusterOf(service).equals(to))
                                .toList(),
                        to,
                        random.nextInt(4) == 0 || storm.isLulled());
            }
        } finally {
            wave.forEach(service -> placeOf(service).lock.unlock());
        }
    }

    /** Behind a thread that already waits for it. */
    private boolean tryLock(Service service) {
        try {
            return placeOf(service).lock.tryLock(0, TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
    }

    /** A planned move, of services that the caller holds. */
    void move(List<Service> wave, String to, boolean dryRunFirst) {
        if (!wave.isEmpty()) {
            insist("the move of " + names(wave) + " to the " + to, () -> attempt(wave, to, dryRunFirst));
        }
    }

    void force(List<Service> wave, String to) {
        insist(
                "the force of " + names(wave) + " to the " + to,
                () -> note(wave, to, true, () -> ask(wave, to, "force")));
    }

    /** Repeats a step until it says that it is done. */
    void insist(String what, BooleanSupplier step) {
        if (!Estate.within(UNLUCKY, step)) {
            estate.findings.count("Lulls: the storm held off for a step that kept failing");
            Assert.state(storm.inALull(() -> Estate.within(Estate.PATIENCE, step)), () -> "It never came to " + what);
        }
    }

    private boolean attempt(List<Service> wave, String to, boolean dryRunFirst) {
        long rehearsedAt = System.currentTimeMillis();
        boolean rehearsed = dryRunFirst && placeOf(wave.get(0)).unsure.isEmpty();
        if (rehearsed && !dryRun(wave, to).outcome().equals("POSSIBLE")) {
            return false;
        }
        long began = System.currentTimeMillis();
        Runners.Answer answer = ask(wave, to, "");
        boolean moved = note(wave, to, false, began, answer);
        Place place = placeOf(wave.get(0));
        boolean calm = rehearsed && !estate.timeline.any(Timeline.Kind.FAULT, rehearsedAt, System.currentTimeMillis());
        place.misled = calm && !moved ? place.misled + 1 : 0;
        if (calm) {
            estate.findings.count("Lights: dry runs that passed with no fault at work");
        }
        // A busy machine can fail one move.
        if (place.misled > 1) {
            estate.findings.add(
                    Findings.Wrong.FALSE_LIGHT,
                    "a dry run",
                    "It passed twice for " + names(wave) + ", and then: " + answer);
        }
        return moved;
    }

    Runners.Answer dryRun(List<Service> wave, String to) {
        return ask(wave, to, "dryRun");
    }

    /**
     * For a move that cannot be made.
     *
     * @param reason a regex, without which the answer may be a fault's doing, and it asks again
     */
    void expectRefusal(List<Service> wave, String because, String reason) {
        insist("a dry run with " + because, () -> {
            Runners.Answer answer = dryRun(wave, Topics.other(clusterOf(wave.get(0))));
            if (answer.outcome().equals("POSSIBLE")) {
                estate.findings.add(
                        Findings.Wrong.FALSE_LIGHT, "a dry run", "It passed with " + because + ": " + answer);
                return true;
            }
            return answer.find("(" + reason + ")").isPresent();
        });
        estate.findings.count("Lights: dry runs that had to be refused");
    }

    private Runners.Answer ask(List<Service> wave, String to, String flag) {
        Map<String, Object> request = new HashMap<>(Map.of("name", names(wave), "to", to));
        if (!flag.isEmpty()) {
            request.put(flag, true);
        }
        long began = System.nanoTime();
        Runners.Answer answer = estate.runners.post("switchover", request);
        LOG.info(
                "{} took {} s: {} {}",
                request,
                Math.round(Time.secondsSince(began)),
                answer.outcome(),
                answer.find("(\"reasons\".*)").orElse(answer.text()));
        OLD_PRICES.matcher(answer.text()).results().forEach(refusal -> passOldPrices(refusal, to));
        return answer;
    }

    /** The cure for a group whose offset has expired since the prices were made again. The operator saw that it had read the old ones. */
    private void passOldPrices(MatchResult refusal, String to) {
        estate.findings.count("Cures: an offset was committed by hand, as a refusal said");
        Time.result(estate.site(to)
                .brokers()
                .admin()
                .alterConsumerGroupOffsets(
                        refusal.group(1),
                        Map.of(
                                new TopicPartition(Topics.PRICES, Integer.parseInt(refusal.group(2))),
                                new OffsetAndMetadata(Long.parseLong(refusal.group(3)))))
                .all()
                .toCompletionStage()
                // The next refusal has it tried again.
                .exceptionally(error -> null)
                .toCompletableFuture());
    }

    /** Gives a command, and returns whether the wave is then known to be on that cluster. */
    boolean note(List<Service> wave, String to, boolean forced, Supplier<Runners.Answer> command) {
        long began = System.currentTimeMillis();
        return note(wave, to, forced, began, command.get());
    }

    private boolean note(List<Service> wave, String to, boolean forced, long began, Runners.Answer answer) {
        String outcome = answer.outcome();
        boolean wasUnsure = !placeOf(wave.get(0)).unsure.isEmpty();
        boolean arrived = outcome.equals("MOVED") || outcome.equals("ALREADY_ACTIVE");
        if ((outcome.equals("ALREADY_ACTIVE") && !wasUnsure)
                || (answer.exitCode() >= 0 && arrived != (answer.exitCode() == 0))) {
            estate.findings.add(
                    Findings.Wrong.FALSE_LIGHT, "the outcome of a move", names(wave) + " to the " + to + ": " + answer);
        }
        estate.findings.count(
                arrived
                        ? "Moves: " + (forced ? "forced" : "planned") + ", to the " + to
                        : "Commands that made no known move: " + outcome);
        if (outcome.equals("REFUSED") || outcome.equals("CALLED_OFF")) {
            return false;
        }
        for (Service service : wave) {
            Place place = placeOf(service);
            if (place.unsure.isEmpty()) {
                place.settled.endAt(began);
                place.unsure.add(estate.timeline.begin(Timeline.Kind.MOVING, service.name(), began));
            }
            if (forced) {
                place.unsure.add(estate.timeline.begin(Timeline.Kind.FORCED, service.name(), began));
            }
            if (arrived) {
                place.unsure.forEach(Timeline.Span::end);
                place.unsure.clear();
                place.cluster = to;
                place.settled = estate.timeline.begin(Timeline.Kind.SETTLED, Timeline.on(service.name(), to));
            }
        }
        return arrived;
    }

    static String names(List<Service> wave) {
        return wave.stream().map(Service::name).collect(Collectors.joining(","));
    }
}
