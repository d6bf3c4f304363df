package dev.twinkafka.internal.switchover;

import dev.twinkafka.internal.control.ControlRecord;
import dev.twinkafka.internal.place.Arrival;
import dev.twinkafka.internal.place.TopicPlaces;
import dev.twinkafka.internal.switchover.protocol.Action;
import dev.twinkafka.internal.switchover.protocol.CoordinatorProtocol;
import dev.twinkafka.internal.switchover.protocol.Move;
import dev.twinkafka.internal.switchover.protocol.MoveLogs;
import dev.twinkafka.internal.switchover.protocol.Participant;
import dev.twinkafka.internal.switchover.protocol.Report;
import dev.twinkafka.internal.switchover.protocol.Uses;
import dev.twinkafka.switchover.Switchover;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.InterruptException;
import org.jspecify.annotations.Nullable;

/**
 * Carries out one request to move, by doing what its {@link CoordinatorProtocol} says. It has links of its own to both
 * clusters, so it needs no running instance beside it.
 */
public final class Coordinator implements AutoCloseable {

    private static final Duration LOOK = Duration.ofMillis(20);

    private final SwitchoverSettings settings;
    private final CoordinatorProtocol.Request request;
    private final String moveId = Uuid.randomUuid().toString();
    private final Presence presence;
    private final List<MoveLogs> logs;
    private final CoordinatorProtocol protocol;
    private final MoveJournal journal;
    private final Function<MoveTasks.Context, MoveTasks> taskMaker;
    private final Set<String> warnings = new LinkedHashSet<>();
    private @Nullable MoveTasks tasks;
    private Map<String, Uses> usesByName = Map.of();

    /**
     * @param names those that move as one
     * @param by who asks, for the list of moves
     */
    public Coordinator(
            SwitchoverSettings settings,
            List<String> names,
            CoordinatorProtocol.Request request,
            String by,
            Function<MoveTasks.Context, MoveTasks> taskMaker) {
        this.settings = settings;
        this.request = request;
        this.taskMaker = taskMaker;
        this.journal = new MoveJournal(settings, names, request, moveId, by);
        Thread caller = Thread.currentThread();
        this.presence = new Presence(
                settings,
                names,
                new Participant.Identity("command-" + Uuid.randomUuid(), "switchover", true),
                () -> Report.NOTHING,
                () -> LockSupport.unpark(caller));
        this.logs = presence.participants().stream().map(Participant::logs).toList();
        this.protocol = new CoordinatorProtocol(presence.participants(), request, moveId, System.nanoTime());
    }

    /** Blocks the thread that made it until the request has an outcome. */
    public Switchover.Result run() {
        presence.start();
        while (true) {
            Action action = protocol.next(System.nanoTime(), System.currentTimeMillis());
            if (action instanceof Action.Finish finish) {
                Optional.ofNullable(tasks).map(MoveTasks::warnings).ifPresent(warnings::addAll);
                Switchover.Result result = new MoveResults(settings, presence, request.toStandby())
                        .of(finish.ending(), protocol.remarks(), warnings);
                Stream.of(false, true)
                        .filter(side -> !request.dryRun() && !settings.isGone(side) && presence.silence(side) == null)
                        .forEach(side -> write(side, journal.closing(side, finish.ending(), result)));
                return result;
            } else if (action instanceof Action.Write write) {
                write(write.onStandby(), journal.opening(write.onStandby(), write.records()));
            } else if (action instanceof Action.RollCall) {
                presence.nudge();
            } else if (action instanceof Action.Work work) {
                protocol.worked(attempt(work), System.nanoTime());
            } else if (action instanceof Action.PrepareForce force) {
                protocol.worked(tasks().prepareForce(force.uses(), request.dryRun()), System.nanoTime());
            } else {
                LockSupport.parkNanos(LOOK.toNanos());
            }
        }
    }

    private MoveTasks tasks() {
        if (tasks == null) {
            boolean to = request.toStandby();
            List<MoveLogs> moving = logs.stream()
                    .filter(each -> request.force() || each.active().onStandby() != to)
                    .toList();
            tasks = taskMaker.apply(new MoveTasks.Context(
                    settings.cluster(!to),
                    settings.cluster(to),
                    moving.stream().map(each -> each.primary().name()).collect(Collectors.toSet()),
                    moveId,
                    moving.stream().map(MoveLogs::arrival).reduce(Arrival.NONE, Arrival::and),
                    this::record,
                    () -> moving.stream()
                            .flatMap(each -> Stream.ofNullable(each.of(!to).move(moveId)))
                            .anyMatch(Move::ended)));
        }
        return tasks;
    }

    private List<String> attempt(Action.Work work) {
        usesByName = work.uses();
        Uses uses = usesByName.values().stream().reduce(Uses.NOTHING, Uses::and);
        try {
            return switch (work.step()) {
                case NONE, CHECK -> tasks().check(uses, work.deadline());
                case PAUSE -> tasks().placeGroups(uses, work.deadline());
                case HOLD -> tasks().drain(uses, work.deadline());
            };
        } catch (KafkaException e) {
            return List.of("A cluster did not answer, or refused: "
                    + settings.primary().describe(e, settings.standby()));
        }
    }

    private void record(List<TopicPlaces> places) {
        List<ControlRecord> records = usesByName.entrySet().stream()
                .flatMap(name -> places.stream()
                        .filter(each -> name.getValue().groups().containsKey(each.group()))
                        .map(each -> each.toRecord(name.getKey())))
                .toList();
        Stream.of(false, true).forEach(side -> presence.link(side).write(records));
    }

    private void write(boolean onStandby, List<ControlRecord> records) {
        try {
            presence.link(onStandby).write(records);
        } catch (InterruptException e) {
            throw e;
        } catch (KafkaException e) {
            warnings.add("A write to the " + settings.cluster(onStandby).alias() + " cluster failed: "
                    + settings.cluster(onStandby).describe(e));
        }
    }

    @Override
    public void close() {
        try (presence) {
            Optional.ofNullable(tasks).ifPresent(MoveTasks::close);
        }
    }
}
