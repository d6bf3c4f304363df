package dev.twinkafka.faults;

import dev.twinkafka.faults.lab.Brokers;
import dev.twinkafka.faults.lab.Child;
import dev.twinkafka.faults.lab.Time;
import dev.twinkafka.faults.lab.Wire;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;

/** A cluster, and the network between it and the bridges. */
record Site(Brokers brokers, Wire requests, Wire answers) implements AutoCloseable {

    /** A lost broker is noticed in 4 s, not 9, and a killed one may register again as soon. */
    private static final Map<String, String> SETTINGS = Map.of(
            "broker.session.timeout.ms",
            "4000",
            "broker.heartbeat.interval.ms",
            "500",
            "initial.broker.registration.timeout.ms",
            "180000",
            "auto.create.topics.enable",
            "false",
            "group.consumer.min.session.timeout.ms",
            "10000",
            "group.consumer.session.timeout.ms",
            "10000",
            "log.cleaner.backoff.ms",
            "2000",
            "num.io.threads",
            "2",
            "log.index.size.max.bytes",
            "1048576",
            "log.segment.bytes",
            "16777216");

    static Site of(String name, Path directory, int size, Map<String, String> ownSettings) {
        Map<String, String> settings = new HashMap<>(SETTINGS);
        settings.putAll(ownSettings);
        settings.putAll(Rights.BROKER_SETTINGS);
        settings.putAll(Map.of(
                "group.consumer.min.heartbeat.interval.ms", "1000", "group.consumer.heartbeat.interval.ms", "1000"));
        settings.put("num.network.threads", "1");
        Wire requests = new Wire();
        Wire answers = new Wire();
        return new Site(
                new Brokers(name, directory, size, Child.LIGHT, settings, requests, answers), requests, answers);
    }

    Rights rights() {
        return new Rights(brokers.admin());
    }

    /** Strikes one of the network's faults, and returns its name. */
    String disturb(Random random) {
        Duration length = Fault.between(random, 200, 1_500);
        switch (random.nextInt(3)) {
            case 0 -> {
                brokers.cutConnections();
                return "CUT_CONNECTIONS";
            }
            case 1 -> {
                swallow(answers, () -> Time.pause(length));
                return "SWALLOW_ANSWERS";
            }
            default -> {
                requests.holdFor(length);
                Time.pause(length);
                return "DELIVER_REQUESTS_LATE";
            }
        }
    }

    /** Loses all that the wire carries during the action, and then breaks the connections. */
    void swallow(Wire wire, Runnable action) {
        wire.swallowDuring(action);
        brokers.cutConnections();
    }

    @Override
    public void close() {
        brokers.close();
    }
}
