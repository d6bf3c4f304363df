package dev.twinkafka.faults;

import dev.twinkafka.faults.lab.Brokers;
import dev.twinkafka.faults.lab.Child;
import dev.twinkafka.faults.lab.Replicas;
import dev.twinkafka.faults.lab.Time;
import dev.twinkafka.internal.operations.Orders;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.function.BiConsumer;
import org.apache.kafka.common.acl.AclOperation;

/** What can go wrong. Each one has undone its damage by the time it returns. */
enum Fault {
    KILL_BRIDGE(Layer.BRIDGES, (trial, random) -> {
        Fleet.Instance victim = trial.fleet().any(random);
        trial.fleet().kill(victim);
        replace(trial, victim);
    }),
    KILL_BRIDGE_WITH_WRITES_LOST(Layer.BRIDGES, (trial, random) -> {
        Fleet.Instance victim = trial.fleet().any(random);
        trial.target().swallow(trial.target().requests(), () -> {
            Time.pause(between(random, 1_000, 2_000));
            trial.fleet().kill(victim);
        });
        replace(trial, victim);
    }),
    FREEZE_BRIDGE(
            Layer.BRIDGES, (trial, random) -> freeze(trial, random, () -> Time.pause(between(random, 300, 4_000)))),
    FREEZE_BRIDGE_PAST_TAKEOVER(
            Layer.BRIDGES,
            (trial, random) -> freeze(trial, random, () -> {
                Time.pause(Duration.ofSeconds(1));
                // Shorter than a transaction's timeout, so that only fencing stops the instance when it wakes.
                trial.awaitCommitted(trial.traffic().ends(), Duration.ofSeconds(40));
            })),
    JOIN(Layer.BRIDGES, (trial, random) -> {
        trial.fleet().launch(random.nextBoolean() ? "instance-" + random.nextInt(Integer.MAX_VALUE) : null);
        trial.fleet().awaitReady();
    }),
    LEAVE(Layer.BRIDGES, (trial, random) -> trial.fleet().stop(trial.fleet().any(random))),

    CUT_SOURCE_CONNECTIONS(
            Layer.NETWORK, (trial, random) -> trial.source().brokers().cutConnections()),
    CUT_TARGET_CONNECTIONS(
            Layer.NETWORK, (trial, random) -> trial.target().brokers().cutConnections()),
    SWALLOW_SOURCE_ANSWERS(Layer.NETWORK, (trial, random) -> swallowAnswers(trial.source(), random)),
    SWALLOW_TARGET_ACKNOWLEDGEMENTS(Layer.NETWORK, (trial, random) -> swallowAnswers(trial.target(), random)),
    DELIVER_WRITES_LATE(Layer.NETWORK, (trial, random) -> {
        Duration delay = between(random, 200, 2_500);
        trial.target().requests().holdFor(delay);
        Time.pause(delay);
    }),

    THROTTLE_WRITES(
            Layer.OPERATORS,
            (trial, random) -> trial.operator()
                    .withQuota(trial.target().brokers(), "producer_byte_rate", between(random, 1_000, 4_000))),
    THROTTLE_READS(
            Layer.OPERATORS,
            (trial, random) -> trial.operator()
                    .withQuota(trial.source().brokers(), "consumer_byte_rate", between(random, 1_000, 4_000))),
    WITHDRAW_RIGHT(
            Layer.OPERATORS,
            (trial, random) -> (random.nextBoolean() ? trial.source() : trial.target())
                    .rights()
                    .withdraw(
                            List.of(AclOperation.READ, AclOperation.WRITE, AclOperation.DESCRIBE)
                                    .get(random.nextInt(3)),
                            between(random, 500, 3_000))),
    DISTURB_REGISTRY(
            Layer.REGISTRIES, (trial, random) -> trial.registries().disturb(random, between(random, 1_000, 6_000))),
    ORDER_PAUSE(
            Layer.OPERATORS,
            (trial, random) ->
                    trial.operator().order(anyKind(random), Orders::pause, between(random, 0, 2_000), Orders::resume)),
    ORDER_THROTTLE(
            Layer.OPERATORS,
            (trial, random) -> trial.operator()
                    .order(
                            anyKind(random),
                            orders -> orders.throttle("20KB"),
                            between(random, 0, 2_000),
                            orders -> orders.throttle("off"))),

    RESTART_SOURCE(Layer.BROKERS, (trial, random) -> {
        Brokers source = trial.source().brokers();
        if (random.nextBoolean()) {
            source.kill(random.nextInt(source.size()));
        } else {
            source.stop(random.nextInt(source.size()));
        }
        source.launch().awaitReady();
    }),
    RESTART_TARGET(Layer.BROKERS, (trial, random) -> {
        trial.target().brokers().killAll();
        trial.target().brokers().launch().awaitReady();
    }),
    LOSE_BROKER(Layer.BROKERS, (trial, random) -> {
        Brokers replicated = trial.replicated();
        replicated.kill(random.nextInt(replicated.size()));
        Time.pause(between(random, 5_000, 15_000));
        replicated.launch().awaitReady();
    }),
    LOSE_DISK(Layer.BROKERS, (trial, random) -> {
        Brokers replicated = trial.replicated();
        int id = random.nextInt(replicated.size());
        new Replicas(replicated.admin()).awaitInSync();
        replicated.kill(id);
        replicated.eraseDisk(id);
        replicated.launch().awaitReady();
        new Replicas(replicated.admin()).awaitInSync();
    }),
    MOVE_LEADERS(Layer.BROKERS, (trial, random) -> {
        Replicas replicas = new Replicas(trial.replicated().admin());
        replicas.awaitInSync();
        replicas.moveLeaders();
    });

    private final Layer layer;

    private final BiConsumer<Trial, Random> action;

    Fault(Layer layer, BiConsumer<Trial, Random> action) {
        this.layer = layer;
        this.action = action;
    }

    Layer layer() {
        return layer;
    }

    void strike(Trial trial, Random random) {
        action.accept(trial, random);
    }

    private static Kind anyKind(Random random) {
        return Kind.values()[random.nextInt(Kind.values().length)];
    }

    private static void replace(Trial trial, Fleet.Instance dead) {
        trial.fleet().launch(dead.id());
        trial.fleet().awaitReady();
    }

    private static void freeze(Trial trial, Random random, Runnable meanwhile) {
        Child victim = trial.fleet().any(random).process();
        trial.commits().duringFreeze(() -> {
            victim.freeze();
            meanwhile.run();
            victim.thaw();
        });
    }

    private static void swallowAnswers(Site site, Random random) {
        site.swallow(site.answers(), () -> Time.pause(between(random, 200, 1_500)));
    }

    static Duration between(Random random, int leastMillis, int mostMillis) {
        return Duration.ofMillis(random.nextInt(leastMillis, mostMillis + 1));
    }

    /** Faults of one layer follow each other, and the layers overlap. Each rests for up to so long between two. */
    enum Layer {
        BRIDGES(4_000),
        NETWORK(3_000),
        OPERATORS(6_000),
        REGISTRIES(20_000),
        BROKERS(30_000);

        final int longestRestMillis;

        Layer(int longestRestMillis) {
            this.longestRestMillis = longestRestMillis;
        }
    }
}
