package dev.twinkafka.internal.switchover;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.control.ControlRecord;
import dev.twinkafka.internal.control.ControlTopic;
import dev.twinkafka.internal.support.Printable;
import dev.twinkafka.internal.switchover.protocol.Activation;
import dev.twinkafka.internal.switchover.protocol.CoordinatorProtocol;
import dev.twinkafka.internal.switchover.protocol.Ending;
import dev.twinkafka.internal.switchover.protocol.Move;
import dev.twinkafka.internal.switchover.protocol.MoveLog;
import dev.twinkafka.internal.switchover.protocol.Step;
import dev.twinkafka.switchover.Switchover;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Gives the records by which one request is listed among the last moves, and reads that list. A dry run has none. */
public final class MoveJournal {

    /** For each name, or set of names that moved as one. */
    private static final int KEPT = 10;

    private final SwitchoverSettings settings;
    private final CoordinatorProtocol.Request request;
    private final MoveEntry entry;
    private final Set<Boolean> opened = new HashSet<>();

    MoveJournal(
            SwitchoverSettings settings,
            List<String> names,
            CoordinatorProtocol.Request request,
            String moveId,
            String by) {
        Instant now = Instant.now();
        this.settings = settings;
        this.request = request;
        // A forced move's entry follows the record that makes it.
        this.entry = new MoveEntry(
                names,
                moveId,
                settings.cluster(request.toStandby()).alias(),
                now,
                now.plus(settings.timeout().multipliedBy(2)).plus(MoveLog.LEASE.multipliedBy(8)),
                by,
                request.force(),
                Step.NONE,
                request.force(),
                null,
                null,
                0,
                List.of(),
                List.of());
    }

    /** The entry goes with the first write to a cluster, so that it costs the move no time. */
    List<ControlRecord> opening(boolean onStandby, List<ControlRecord> records) {
        return request.dryRun() || !opened.add(onStandby)
                ? records
                : Stream.concat(records.stream(), Stream.of(entry.toRecord())).toList();
    }

    /** An outcome that the command could not read is left for {@link #read} to find. */
    List<ControlRecord> closing(boolean onStandby, Ending ending, Switchover.Result result) {
        boolean made = ending instanceof Ending.Arrived || ending instanceof Ending.Straggling;
        if (request.dryRun()
                || ending instanceof Ending.Unread
                || (made && opened.isEmpty())
                || (request.force() && onStandby != request.toStandby())) {
            return List.of();
        }
        Step reached = request.force()
                ? Step.NONE
                : ending instanceof Ending.Stopped stopped ? stopped.step() : made ? Step.HOLD : Step.NONE;
        List<ControlRecord> earlier = ControlTopic.of(settings.cluster(onStandby)).entries(MoveEntry.KIND).stream()
                .filter(record -> record.key().indexOf(entry.key().get(0)) == 0
                        && !record.key().equals(entry.key()))
                .toList();
        return Stream.concat(
                        Stream.of(entry.at(reached, made).endedBy(result).toRecord()),
                        earlier.stream()
                                .limit(Math.max(0, earlier.size() - KEPT + 1))
                                .map(record -> ControlRecord.of(MoveEntry.KIND, record.key(), null)))
                .toList();
    }

    /**
     * The latest first. It writes nothing.
     *
     * @throws org.apache.kafka.common.KafkaException if a cluster does not answer, or its control topic may not be read
     */
    public static List<MoveEntry> read(List<Cluster> clusters) {
        List<ControlTopic> topics = clusters.stream().map(ControlTopic::of).toList();
        topics.forEach(ControlTopic::refreshOrFail);
        return of(topics.stream()
                .map(topic -> Stream.of(MoveEntry.KIND, Move.KIND, Activation.KIND)
                        .flatMap(kind -> topic.entries(kind).stream())
                        .toList())
                .toList());
    }

    /** @param topics the records of each cluster */
    static List<MoveEntry> of(List<List<ControlRecord>> topics) {
        Map<String, MoveEntry> all = new HashMap<>();
        topics.forEach(records -> ofKind(records, MoveEntry.KIND)
                .flatMap(record -> MoveEntry.of(record).stream())
                .forEach(entry -> all.merge(entry.id(), entry, (one, other) -> one.outcome() == null ? other : one)));
        return all.values().stream()
                .map(entry -> entry.outcome() == null && !entry.forced() ? followed(entry, topics) : entry)
                .sorted(Comparator.comparing(MoveEntry::time).reversed())
                .toList();
    }

    /** The move's own records say how far it has come, whatever has become of its command. */
    private static MoveEntry followed(MoveEntry entry, List<List<ControlRecord>> topics) {
        if (topics.stream()
                .flatMap(records -> ofKind(records, Activation.KIND))
                .flatMap(record -> Activation.of(record).stream())
                .anyMatch(
                        activation -> !activation.forced() && activation.move().equals(entry.id()))) {
            return entry.at(Step.HOLD, true);
        }
        // A name that was there already takes no part.
        for (String name : entry.names()) {
            for (List<ControlRecord> records : topics) {
                MoveLog log = new MoveLog(name);
                ofKind(records, Move.KIND).forEach(record -> log.apply(record, false, 0));
                Move move = log.move(entry.id());
                if (move != null) {
                    MoveEntry known = entry.at(move.step(), move.committed());
                    return move.callOff() == null
                            ? known
                            : known.ended(
                                    move.step() == Step.CHECK
                                            ? Switchover.Outcome.REFUSED
                                            : Switchover.Outcome.CALLED_OFF,
                                    0,
                                    List.of(Printable.of(move.callOff(), 2_000)));
                }
            }
        }
        return entry;
    }

    private static Stream<ControlRecord> ofKind(List<ControlRecord> records, String kind) {
        return records.stream().filter(record -> record.kind().equals(kind));
    }
}
