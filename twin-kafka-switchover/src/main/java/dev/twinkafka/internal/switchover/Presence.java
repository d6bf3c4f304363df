package dev.twinkafka.internal.switchover;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.control.ControlLink;
import dev.twinkafka.internal.control.ControlRecord;
import dev.twinkafka.internal.switchover.protocol.Member;
import dev.twinkafka.internal.switchover.protocol.Move;
import dev.twinkafka.internal.switchover.protocol.MoveLog;
import dev.twinkafka.internal.switchover.protocol.MoveLogs;
import dev.twinkafka.internal.switchover.protocol.Participant;
import dev.twinkafka.internal.switchover.protocol.Step;
import dev.twinkafka.internal.switchover.protocol.Uses;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One member's links to both control topics: it reads them, reports on both, and tells each what only the other has. */
public final class Presence implements AutoCloseable {

    /** What the member has to say now. */
    public record Report(
            long epoch,
            String move,
            Step step,
            List<String> problems,
            Uses uses,
            @Nullable String callOff) {
        public static final Report NOTHING = new Report(0, "", Step.NONE, List.of(), Uses.NOTHING, null);
    }

    /** Well within the minute of heartbeats that a new member reads. */
    private static final Duration USES_AGAIN = Duration.ofSeconds(20);

    private final SwitchoverSettings settings;
    private final String id;
    private final String application;

    private final boolean observer;

    private final Supplier<Report> reports;

    private final Runnable onRead;

    private final MoveLogs logs;
    private final Participant participant;
    private final List<ControlLink> links;

    /** @param onRead is called after each record, on a link's thread */
    public Presence(
            SwitchoverSettings settings,
            String id,
            String application,
            boolean observer,
            Supplier<Report> reports,
            Runnable onRead) {
        this.settings = settings;
        this.id = id;
        this.application = application;
        this.observer = observer;
        this.reports = reports;
        this.onRead = onRead;
        this.logs = new MoveLogs(settings.name());
        this.participant = new Participant(id, logs, settings.timeout(), settings.patience(), System.nanoTime());
        this.links = Stream.of(false, true)
                .map(side -> new ControlLink(settings.cluster(side), MoveLog.BEAT, new Side(side)))
                .toList();
    }

    /** What the member reads and writes on one cluster. */
    private final class Side implements ControlLink.Owner {

        private final boolean onStandby;

        private final MoveLog log;

        private long usesSentAt;

        Side(boolean onStandby) {
            this.onStandby = onStandby;
            this.log = logs.of(onStandby);
        }

        @Override
        public void read(ControlRecord record, boolean old) {
            log.apply(record, old, System.nanoTime());
            onRead.run();
        }

        @Override
        public List<ControlRecord> due() {
            long now = System.nanoTime();
            Report report = reports.get();
            List<ControlRecord> records = new ArrayList<>(logs.missingOn(onStandby));
            if (!observer && (!report.uses().equals(log.usesOf(id)) || now - usesSentAt >= USES_AGAIN.toNanos())) {
                usesSentAt = now;
                records.add(report.uses().toRecord(settings.name(), id));
            }
            if (report.callOff() != null && log.move(report.move()) != null) {
                records.add(Move.callOff(settings.name(), report.move(), report.callOff()));
            }
            records.add(new Member(
                            id,
                            participant.nextBeat(now),
                            application,
                            observer,
                            report.epoch(),
                            report.move(),
                            report.step(),
                            report.problems(),
                            false)
                    .toRecord(settings.name()));
            return records;
        }

        @Override
        public boolean isHeartbeat(ControlRecord record) {
            return record.kind().equals(Member.KIND) || record.kind().equals(Uses.KIND);
        }

        @Override
        public boolean isOwnHeartbeat(ControlRecord record) {
            return record.kind().equals(Member.KIND) && record.key().equals(List.of(settings.name(), id));
        }

        @Override
        public void catchingUp(boolean behind) {
            log.catchingUp(behind);
        }

        @Override
        public void established() {
            log.established();
        }

        @Override
        public void lost() {
            log.lost();
        }
    }

    public void start() {
        links.forEach(ControlLink::start);
    }

    public MoveLogs logs() {
        return logs;
    }

    public Participant participant() {
        return participant;
    }

    public ControlLink link(boolean onStandby) {
        return links.get(onStandby ? 1 : 0);
    }

    /** Reports now. */
    public void nudge() {
        links.forEach(ControlLink::nudge);
    }

    /** Why a cluster has not answered lately; null if it has. */
    public @Nullable String silence(boolean onStandby) {
        Cluster cluster = settings.cluster(onStandby);
        return participant.hasAnswered(onStandby, System.nanoTime())
                ? null
                : "The " + cluster.alias() + " cluster (" + cluster.bootstrapServers()
                        + (logs.of(onStandby).isCatchingUp() ? ") is still being read, in" : ") does not answer on")
                        + " the topics " + cluster.settings().controlTopic() + " and "
                        + cluster.settings().heartbeatTopic()
                        + Optional.ofNullable(link(onStandby).error())
                                .map(error -> ": " + error)
                                .orElse(".");
    }

    /** Why the active cluster is not confirmed. */
    public List<String> uncertainties() {
        return Stream.of(silence(false), silence(true), participant.doubt())
                .filter(Objects::nonNull)
                .toList();
    }

    @Override
    public void close() {
        links.forEach(link -> link.close(Member.farewell(settings.name(), id)));
    }
}
