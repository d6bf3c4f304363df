package dev.twinkafka.internal.switchover;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.ClusterIdentity;
import dev.twinkafka.internal.control.ControlLink;
import dev.twinkafka.internal.control.ControlRecord;
import dev.twinkafka.internal.problem.Problem;
import dev.twinkafka.internal.problem.Subject;
import dev.twinkafka.internal.switchover.protocol.MoveLog;
import dev.twinkafka.internal.switchover.protocol.MoveLogs;
import dev.twinkafka.internal.switchover.protocol.Participant;
import dev.twinkafka.internal.switchover.protocol.Report;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One member's links to both control topics, which read for its {@link Participant} in each name, and write what those have due. */
final class Presence implements AutoCloseable {

    private final SwitchoverSettings settings;
    private final Supplier<Report> reports;
    private final Runnable onRead;
    private final List<Participant> participants;
    private final List<ControlLink> links;

    /** @param onRead is called after each record, on a link's thread */
    Presence(
            SwitchoverSettings settings,
            List<String> names,
            Participant.Identity identity,
            Supplier<Report> reports,
            Runnable onRead) {
        this.settings = settings;
        this.reports = reports;
        this.onRead = onRead;
        this.participants = names.stream()
                .map(name -> new Participant(
                        identity, new MoveLogs(name), settings.timeout(), settings.patience(), System.nanoTime()))
                .toList();
        this.links = Stream.of(false, true)
                .map(side -> new ControlLink(settings.cluster(side), MoveLog.BEAT, new Side(side)))
                .toList();
    }

    /** What the member reads and writes on one cluster. */
    private final class Side implements ControlLink.Owner {

        private final boolean onStandby;
        private final Cluster cluster;
        private final List<MoveLog> logs;

        Side(boolean onStandby) {
            this.onStandby = onStandby;
            this.cluster = settings.cluster(onStandby);
            this.logs =
                    participants.stream().map(each -> each.logs().of(onStandby)).toList();
        }

        @Override
        public void read(ControlRecord record, boolean old) {
            logs.forEach(log -> log.apply(record, old, System.nanoTime()));
            onRead.run();
        }

        @Override
        public List<ControlRecord> due() {
            // First, so that a cluster which has returned a heartbeat is known by its identity.
            ClusterIdentity identity = ClusterIdentity.ask(cluster);
            logs.forEach(log -> log.identified(identity));
            return participants.stream()
                    .flatMap(each -> each.due(onStandby, reports.get(), System.nanoTime()).stream())
                    .toList();
        }

        @Override
        public boolean isHeartbeat(ControlRecord record) {
            return Participant.isHeartbeat(record);
        }

        @Override
        public boolean isOwnHeartbeat(ControlRecord record) {
            return participants.stream().anyMatch(each -> each.isOwnHeartbeat(record));
        }

        @Override
        public void catchingUp(boolean behind) {
            logs.forEach(log -> log.catchingUp(behind));
        }

        @Override
        public void established() {
            logs.forEach(MoveLog::established);
        }

        @Override
        public void lost() {
            logs.forEach(MoveLog::lost);
        }

        @Override
        public boolean paused() {
            boolean gone = settings.isGone(onStandby);
            logs.forEach(log -> log.gone(gone));
            return gone;
        }
    }

    void start() {
        links.forEach(ControlLink::start);
    }

    List<Participant> participants() {
        return participants;
    }

    /** An instance has one name. */
    Participant participant() {
        return participants.get(0);
    }

    ControlLink link(boolean onStandby) {
        return links.get(onStandby ? 1 : 0);
    }

    /** Reports now. */
    void nudge() {
        links.forEach(ControlLink::nudge);
    }

    /** Why a cluster has not answered lately; null if it has. */
    @Nullable
    String silence(boolean onStandby) {
        Cluster cluster = settings.cluster(onStandby);
        return participant().hasAnswered(onStandby, System.nanoTime()) || settings.isGone(onStandby)
                ? null
                : "The " + cluster.alias() + " cluster (" + cluster.bootstrapServers()
                        + (participant().logs().of(onStandby).isCatchingUp()
                                ? ") is still being read, in"
                                : ") does not answer on")
                        + " the topics " + cluster.settings().controlTopic() + " and "
                        + cluster.settings().heartbeatTopic()
                        + Optional.ofNullable(link(onStandby).error())
                                .map(error -> ": " + error)
                                .orElse(".");
    }

    /** Why the active cluster is not confirmed. */
    List<Problem> doubts() {
        List<Problem> doubts = new ArrayList<>();
        for (boolean onStandby : List.of(false, true)) {
            Optional.ofNullable(silence(onStandby))
                    .ifPresent(
                            silence -> doubts.add(Problem.unknown(Subject.of(settings.cluster(onStandby)), silence)));
        }
        participants.stream()
                .flatMap(each -> Stream.ofNullable(each.doubt(System.nanoTime())))
                .forEach(doubt -> doubts.add(Problem.unknown(Subject.REPORTER, doubt)));
        return doubts;
    }

    List<String> uncertainties() {
        return Problem.messages(doubts());
    }

    @Override
    public void close() {
        links.forEach(link -> link.close(
                participants.stream().flatMap(each -> each.farewell().stream()).toList()));
    }
}
