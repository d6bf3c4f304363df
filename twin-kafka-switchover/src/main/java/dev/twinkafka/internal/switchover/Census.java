package dev.twinkafka.internal.switchover;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.ClusterIdentity;
import dev.twinkafka.internal.control.ControlRecord;
import dev.twinkafka.internal.control.ControlTopic;
import dev.twinkafka.internal.control.Heartbeats;
import dev.twinkafka.internal.place.Arrival;
import dev.twinkafka.internal.place.TopicPlaces;
import dev.twinkafka.internal.support.Waits;
import dev.twinkafka.internal.switchover.protocol.Activation;
import dev.twinkafka.internal.switchover.protocol.ActiveCluster;
import dev.twinkafka.internal.switchover.protocol.Member;
import dev.twinkafka.internal.switchover.protocol.Move;
import dev.twinkafka.internal.switchover.protocol.MoveLog;
import dev.twinkafka.internal.switchover.protocol.MoveLogs;
import dev.twinkafka.internal.switchover.protocol.Placements;
import dev.twinkafka.internal.switchover.protocol.Uses;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Every switchover name that some clusters know of, from one reading of their control topics. */
public record Census(List<Name> names) {

    /**
     * @param active null where it is none of the clusters that were read
     * @param uses what its running instances read and write
     */
    public record Name(
            String name,
            @Nullable Cluster active,
            long epoch,
            boolean moving,
            List<Member> instances,
            Uses uses,
            Arrival arrival) {}

    private static final List<String> KINDS = List.of(Activation.KIND, Move.KIND, TopicPlaces.KIND, Placements.PASSED);

    /**
     * It writes nothing, and creates no topic.
     *
     * @param clusters in the order of the configuration
     * @throws org.apache.kafka.common.KafkaException if one does not answer, or its control topics may not be read
     */
    public static Census take(List<Cluster> clusters) {
        Reading reading = new Reading(clusters);
        reading.readHeartbeats(true);
        // Its clock may be behind, and then only a new heartbeat shows that it runs.
        Waits.until(MoveLog.BEAT.plusMillis(400), Duration.ofMillis(500), () -> {
            if (reading.hasSilentInstance()) {
                reading.readHeartbeats(false);
            }
            return !reading.hasSilentInstance();
        });
        reading.readFacts();
        return new Census(reading.logs.values().stream()
                .map(reading::describe)
                .flatMap(Optional::stream)
                .toList());
    }

    public Optional<Name> find(String name) {
        return names.stream().filter(each -> each.name().equals(name)).findFirst();
    }

    /** Lets the parts of one command share a census, since each may wait for a heartbeat. One thread uses it. */
    public static final class Once {

        private final Map<List<Cluster>, Census> taken = new HashMap<>();

        /** As {@link Census#take}. */
        public Census take(List<Cluster> clusters) {
            return taken.computeIfAbsent(clusters, Census::take);
        }
    }

    private static final class Reading {

        private final List<Cluster> clusters;
        private final List<ClusterIdentity> identities;
        private final List<Heartbeats> heartbeats;
        private final Map<String, List<MoveLog>> logs = new TreeMap<>();
        private final long began = System.nanoTime();
        private final long beganAt = System.currentTimeMillis();

        Reading(List<Cluster> clusters) {
            this.clusters = clusters;
            this.identities = clusters.stream().map(ClusterIdentity::ask).toList();
            this.heartbeats = clusters.stream().map(Heartbeats::new).toList();
        }

        void readHeartbeats(boolean byTheirTimes) {
            IntStream.range(0, clusters.size())
                    .forEach(at -> heartbeats
                            .get(at)
                            .readOn(entry -> apply(
                                    at,
                                    entry.record(),
                                    byTheirTimes && beganAt - entry.time() > MoveLog.LEASE.toMillis())));
        }

        boolean hasSilentInstance() {
            return logs.values().stream().flatMap(List::stream).anyMatch(log -> log.hasSilentInstance(began));
        }

        void readFacts() {
            IntStream.range(0, clusters.size()).forEach(at -> {
                ControlTopic topic = ControlTopic.of(clusters.get(at));
                topic.refreshOrFail();
                KINDS.stream()
                        .flatMap(kind -> topic.entries(kind).stream())
                        .sorted(Comparator.comparingLong(ControlRecord::offset))
                        .forEach(record -> apply(at, record, false));
            });
        }

        private void apply(int cluster, ControlRecord record, boolean old) {
            if (!record.key().isEmpty()) {
                Move.namesIn(record.key())
                        .forEach(name -> logs.computeIfAbsent(name, this::newLogs)
                                .get(cluster)
                                .apply(record, old, began));
            }
        }

        private List<MoveLog> newLogs(String name) {
            List<MoveLog> made = Stream.generate(() -> new MoveLog(name))
                    .limit(clusters.size())
                    .toList();
            IntStream.range(0, made.size()).forEach(at -> made.get(at).identified(identities.get(at)));
            return made;
        }

        /** Empty for a name that only a command or a runner has used. */
        Optional<Name> describe(List<MoveLog> ofName) {
            ActiveCluster found = ActiveCluster.among(ofName);
            Activation last = found.activation();
            MoveLog log = ofName.get(found.index());
            Map<String, Member> instances = new TreeMap<>();
            Map<String, Uses> uses = new HashMap<>();
            Stream.concat(ofName.stream(), Stream.of(log))
                    .forEach(each -> each.instances(began).forEach(member -> {
                        instances.put(member.id(), member);
                        uses.put(member.id(), each.usesOf(member.id()));
                    }));
            long epoch = last == null ? 0 : last.epoch();
            Move open = log.open(epoch);
            return last == null && instances.isEmpty()
                    ? Optional.empty()
                    : Optional.of(new Name(
                            log.name(),
                            found.certainty() == ActiveCluster.Certainty.KNOWN ? clusters.get(found.index()) : null,
                            epoch,
                            open != null && !open.dryRun() && log.isAlive(open.coordinator(), began),
                            List.copyOf(instances.values()),
                            uses.values().stream().reduce(Uses.NOTHING, Uses::and),
                            new MoveLogs(log, log).arrival()));
        }
    }
}
