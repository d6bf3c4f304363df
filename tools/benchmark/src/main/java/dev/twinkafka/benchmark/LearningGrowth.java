package dev.twinkafka.benchmark;

import dev.twinkafka.faults.lab.Brokers;
import dev.twinkafka.faults.lab.Time;
import dev.twinkafka.switchover.Switchover;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.util.Assert;

/** How long an instance takes to learn the active cluster from control topics that are a year old, and a day old. */
final class LearningGrowth {

    /** The heartbeat topic's open segment, which the cleaner never touches. */
    private static final Duration SEGMENT = Duration.ofMinutes(10);

    private final TwoClusters clusters;
    private final String topic;
    private final ControlHistory history;
    private long beatenUntil;

    /** @param uncleaned for how long the cleaner has not been through the control topic */
    private LearningGrowth(TwoClusters clusters, String topic, ControlHistory history, long now, Duration uncleaned) {
        this.clusters = clusters;
        this.topic = topic;
        this.history = history;
        this.beatenUntil = now - SEGMENT.toMillis();
        for (int number = 0; number < 2; number++) {
            Brokers cluster = clusters.both().get(number);
            // In one segment, so that the broker's own cleaner leaves them as they are.
            Stream.of(topic, heartbeats())
                    .forEach(name -> cluster.createTopic(
                            new NewTopic(name, 1, (short) 1)
                                    .configs(Map.of(
                                            "cleanup.policy",
                                            "compact",
                                            "segment.ms",
                                            "" + Duration.ofDays(1_000).toMillis())),
                            1));
            write(cluster, topic, ControlHistory.cleaned(history.facts(number), now - uncleaned.toMillis()));
            write(cluster, heartbeats(), history.lastWords());
        }
    }

    static String run(TwoClusters clusters, int rounds) {
        List<String> ids = clusters.both().stream()
                .map(cluster -> Time.result(cluster.admin().describeCluster().clusterId()))
                .toList();
        long now = System.currentTimeMillis();
        ControlHistory year = new ControlHistory(ids, 365, now);
        Turns turns = Turns.take(
                2,
                4 * rounds,
                List.of(
                        new LearningGrowth(clusters, "day", new ControlHistory(ids, 1, now), now, Duration.ZERO)::learn,
                        new LearningGrowth(clusters, "year", year, now, Duration.ZERO)::learn,
                        new LearningGrowth(clusters, "year-due", year, now, Duration.ofDays(14))::learn,
                        new LearningGrowth(clusters, "year-uncleaned", year, now, Duration.ofDays(366))::learn));
        return turns.row(
                        1,
                        "Learning the active cluster after a simulated year of 100 instances, to the first day",
                        "At most 1.5")
                + turns.row(2, "The same before the cleaner, with two weeks yet to be cleaned", "At most 1.5")
                + turns.row(3, "The same where the cleaner has never run", "");
    }

    private String heartbeats() {
        return topic + "-heartbeats";
    }

    private static void write(Brokers cluster, String topic, List<ControlHistory.Entry> entries) {
        // Uncompressed, as they are by default.
        try (Producer<byte[], byte[]> producer = new KafkaProducer<>(
                Map.of("bootstrap.servers", cluster.direct(), "max.in.flight.requests.per.connection", 1),
                new ByteArraySerializer(),
                new ByteArraySerializer())) {
            entries.stream()
                    .map(entry -> producer.send(entry.in(topic)))
                    .toList()
                    .forEach(Time::result);
        }
    }

    private double learn() {
        List<ControlHistory.Entry> beats = new ArrayList<>();
        for (; beatenUntil + 2_000 < System.currentTimeMillis(); beatenUntil += 2_000) {
            beats.addAll(history.heartbeats(beatenUntil));
        }
        clusters.both().forEach(cluster -> write(cluster, heartbeats(), beats));
        try (ConfigurableApplicationContext instance = clusters.start(List.of(
                "--twin-kafka.control-topic=" + topic, "--twin-kafka.switchover.name=" + ControlHistory.NAME))) {
            Switchover switchover = instance.getBean(Switchover.class);
            TwoClusters.await("the active cluster", () -> switchover.status().phase() == Switchover.Phase.IDLE);
            double seconds = Time.secondsSince(instance.getBean(TwoClusters.Application.class).madeAt);
            Switchover.Status status = switchover.status();
            Assert.state(
                    status.confirmed()
                            && status.epoch() == history.epoch()
                            && (history.epoch() % 2 == 0 ? "primary" : "secondary").equals(status.activeCluster()),
                    status::toString);
            return seconds;
        }
    }
}
