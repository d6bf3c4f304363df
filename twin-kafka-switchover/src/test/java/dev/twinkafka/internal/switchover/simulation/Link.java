package dev.twinkafka.internal.switchover.simulation;

import static dev.twinkafka.internal.switchover.simulation.Scheduler.MS;
import static dev.twinkafka.internal.switchover.simulation.Scheduler.SECOND;

import dev.twinkafka.internal.cluster.ClusterIdentity;
import dev.twinkafka.internal.control.ControlRecord;
import dev.twinkafka.internal.switchover.protocol.MoveLog;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Keeps the promises of a {@code ControlLink} and no others: it reads the two topics at different paces, and its writes are late or lost. */
final class Link {

    private static final long WRITE_TIMEOUT = 5 * SECOND;

    private final Node node;
    private final World world;
    private final Scheduler time;
    private final boolean onStandby;
    private final SimulatedCluster cluster;
    private final List<MoveLog> logs;

    private List<SimulatedCluster.Entry> facts;
    private List<SimulatedCluster.Entry> heartbeats;
    private int nextFact;
    private int nextHeartbeat;
    private long began;
    private final Map<List<String>, ControlRecord> ownHeartbeats = new LinkedHashMap<>();
    private int vouchesFor;
    private boolean fetching;

    private boolean writing;
    private boolean nudged;
    private long rounds;

    Link(Node node, boolean onStandby) {
        this.node = node;
        this.world = node.world;
        this.time = node.time;
        this.onStandby = onStandby;
        this.cluster = world.cluster(onStandby);
        this.logs = node.participants.stream()
                .map(each -> each.logs().of(onStandby))
                .toList();
    }

    void start() {
        fetchSoon();
        nudge();
    }

    void fetchSoon() {
        if (!fetching) {
            fetching = true;
            node.at(onStandby, this::fetch);
        }
    }

    private void fetch() {
        fetching = false;
        if (facts != cluster.facts || heartbeats != cluster.heartbeats) {
            beginAgain();
        }
        int lagging = world.isTroubled() ? time.below(6) : 2;
        for (; lagging != 0 && nextFact < facts.size(); nextFact++) {
            apply(facts.get(nextFact).record(), false);
        }
        for (; lagging != 1 && nextHeartbeat < heartbeats.size(); nextHeartbeat++) {
            readHeartbeat(heartbeats.get(nextHeartbeat));
        }
        if (nextFact >= vouchesFor) {
            ownHeartbeats.values().forEach(own -> apply(own, false));
            ownHeartbeats.clear();
        }
        if (nextFact < facts.size() || nextHeartbeat < heartbeats.size()) {
            fetchSoon();
        }
        node.wakeWithin(time.upTo(MS));
    }

    private void apply(ControlRecord record, boolean old) {
        logs.forEach(log -> log.apply(record, old, time.now()));
    }

    private void beginAgain() {
        if (facts != null) {
            logs.forEach(MoveLog::lost);
            nudge();
        }
        facts = cluster.facts;
        heartbeats = cluster.heartbeats;
        nextFact = 0;
        nextHeartbeat = 0;
        ownHeartbeats.clear();
        began = time.now();
    }

    private void readHeartbeat(SimulatedCluster.Entry entry) {
        if (began - entry.time() > 10 * SECOND) {
            logs.forEach(MoveLog::established);
        }
        if (node.participants.stream().anyMatch(each -> each.isOwnHeartbeat(entry.record()))) {
            ownHeartbeats.put(entry.record().key(), entry.record());
            vouchesFor = facts.size();
        } else {
            apply(entry.record(), began - entry.time() > 60 * SECOND);
        }
    }

    void nudge() {
        nudged = true;
        if (!writing) {
            writing = true;
            node.after(time.upTo(MS), this::writeWhatIsDue);
        }
    }

    private void writeWhatIsDue() {
        nudged = false;
        long round = ++rounds;
        if (node.reaches(onStandby)) {
            logs.forEach(log -> log.identified(new ClusterIdentity("standby=" + onStandby, "")));
        }
        write(
                node.participants.stream()
                        .flatMap(each -> each.due(onStandby, node.report(), time.now()).stream())
                        .toList(),
                written -> {
                    writing = false;
                    node.after(!written ? 500 * MS : nudged ? 0 : MoveLog.BEAT.toNanos(), () -> {
                        if (round == rounds) {
                            nudge();
                        }
                    });
                });
    }

    /** In order, each after the one before was acknowledged. One that fails may have been written, or may be later. */
    void write(List<ControlRecord> records, Consumer<Boolean> then) {
        if (records.isEmpty()) {
            then.accept(true);
        } else if (!node.reaches(onStandby)) {
            node.after(
                    Math.min(WRITE_TIMEOUT, node.cutUntil[onStandby ? 1 : 0] - time.now()), () -> then.accept(false));
        } else if (world.isTroubled() && time.oneIn(60)) {
            if (time.oneIn(2)) {
                time.after(time.upTo(2 * WRITE_TIMEOUT), () -> world.append(onStandby, records.get(0)));
            }
            node.after(time.upTo(WRITE_TIMEOUT), () -> then.accept(false));
        } else {
            time.after(world.latency(), () -> {
                world.append(onStandby, records.get(0));
                node.after(0, () -> write(records.subList(1, records.size()), then));
            });
        }
    }
}
