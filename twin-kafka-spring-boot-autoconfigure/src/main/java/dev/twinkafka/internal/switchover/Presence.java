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
import java.util.ArrayList;
import java.util.List;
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

    private final SwitchoverSettings settings;
    private final String id;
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
        this.logs = new MoveLogs(settings.name());
        this.participant = new Participant(id, logs, settings.timeout(), settings.patience(), System.nanoTime());
        this.links = Stream.of(false, true)
                .map(side -> new ControlLink(settings.cluster(side), MoveLog.BEAT, new ControlLink.Owner() {
                    @Override
                    public void read(ControlRecord record, boolean old) {
                        logs.of(side).apply(record, old, System.nanoTime());
                        onRead.run();
                    }

                    @Override
                    public List<ControlRecord> due() {
                        Report report = reports.get();
                        List<ControlRecord> records = new ArrayList<>(logs.missingOn(side));
                        if (!report.uses().equals(logs.of(side).usesOf(id))) {
                            records.add(report.uses().toRecord(settings.name(), id));
                        }
                        if (report.callOff() != null && logs.of(side).move(report.move()) != null) {
                            records.add(Move.callOff(settings.name(), report.move(), report.callOff()));
                        }
                        records.add(new Member(
                                        id,
                                        participant.nextBeat(),
                                        application,
                                        observer,
                                        report.epoch(),
                                        report.move(),
                                        report.step(),
                                        report.problems())
                                .toRecord(settings.name()));
                        return records;
                    }
                }))
                .toList();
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
                        + ") does not answer on the topic " + cluster.settings().controlTopic()
                        + Optional.ofNullable(link(onStandby).error())
                                .map(error -> ": " + error)
                                .orElse(".");
    }

    @Override
    public void close() {
        links.forEach(link -> link.close(Member.farewell(settings.name(), id)));
    }
}
