package dev.twinkafka.internal.operations.move;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.control.ControlRecord;
import dev.twinkafka.internal.place.TopicPlaces;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.support.Printable;
import dev.twinkafka.internal.switchover.Presence;
import dev.twinkafka.internal.switchover.SwitchoverSettings;
import dev.twinkafka.internal.switchover.protocol.Activation;
import dev.twinkafka.internal.switchover.protocol.Member;
import dev.twinkafka.internal.switchover.protocol.Move;
import dev.twinkafka.internal.switchover.protocol.MoveLog;
import dev.twinkafka.internal.switchover.protocol.MoveLogs;
import dev.twinkafka.internal.switchover.protocol.MovePhases;
import dev.twinkafka.internal.switchover.protocol.Step;
import dev.twinkafka.internal.switchover.protocol.Uses;
import dev.twinkafka.switchover.Switchover;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.InterruptException;
import org.jspecify.annotations.Nullable;

/** Carries out one request to move. It has links of its own to both clusters, so it needs no running instance beside it. */
public final class Coordinator implements AutoCloseable {

    private static final Duration LOOK = Duration.ofMillis(20);

    /** How long after its timeout the outcome of a move may still be read. */
    private static final Duration LAST_WORD = MoveLog.LEASE.multipliedBy(2);

    private final SwitchoverSettings settings;
    private final List<Route> routes;
    private final boolean toStandby;
    private final String id = "command-" + Uuid.randomUuid();
    private final Presence presence;
    private final MoveLogs logs;
    private final List<String> warnings = new ArrayList<>();

    private Coordinator(SwitchoverSettings settings, List<Route> routes, boolean toStandby) {
        this.settings = settings;
        this.routes = routes;
        this.toStandby = toStandby;
        Thread caller = Thread.currentThread();
        this.presence = new Presence(
                settings, id, "switchover", true, () -> Presence.Report.NOTHING, () -> LockSupport.unpark(caller));
        this.logs = presence.logs();
    }

    /** Blocks until the request has an outcome. */
    public static Switchover.Result run(
            SwitchoverSettings settings, List<Route> routes, boolean toStandby, boolean dryRun, boolean force) {
        try (Coordinator coordinator = new Coordinator(settings, routes, toStandby)) {
            coordinator.presence.start();
            long until = System.nanoTime()
                    + settings.patience().plus(MoveLog.LEASE).plus(MoveLog.BEAT).toNanos();
            while (coordinator.presence.participant().decide(System.nanoTime()).learning()
                    && (System.nanoTime() - until < 0 || coordinator.logs.isCatchingUp())) {
                LockSupport.parkNanos(LOOK.toNanos());
            }
            return force ? coordinator.force(dryRun) : coordinator.plan(dryRun);
        }
    }

    private Switchover.Result plan(boolean dryRun) {
        List<String> silences = new ArrayList<>(presence.uncertainties());
        if (!silences.isEmpty()) {
            silences.add(
                    "Nothing was moved. A planned move needs both clusters; --force is for when the active one is dead.");
            return result(Switchover.Outcome.INCOMPLETE, silences, null);
        }
        MoveLogs.Active from = logs.active();
        if (from.onStandby() == toStandby) {
            if (logs.instances(toStandby, System.nanoTime()).isEmpty()) {
                warnings.add("No instance with twin-kafka.switchover.name=" + settings.name() + " is running.");
            }
            return awaitInstances(Switchover.Outcome.ALREADY_ACTIVE, null);
        }
        String moveId = Uuid.randomUuid().toString();
        MoveLog source = logs.of(!toStandby);
        MovePhases phases = new MovePhases(moveId, presence.participant(), logs, from, settings.timeout(), dryRun);
        try (MoveWork work = new MoveWork(
                settings.cluster(!toStandby),
                settings.cluster(toStandby),
                routes,
                (left, entered) -> new GroupPlacement(left, entered, moveId, logs.arrival(), this::record),
                () -> Optional.ofNullable(source.move(moveId))
                        .filter(Move::ended)
                        .isPresent())) {
            Stream.of(false, true).forEach(side -> write(side, logs.leftovers(side, System.nanoTime())));
            return drive(phases, work);
        }
    }

    private Switchover.Result drive(MovePhases phases, MoveWork work) {
        long giveUpAt = System.nanoTime()
                + settings.timeout().multipliedBy(2).plus(LAST_WORD).toNanos();
        long heldAt = 0;
        while (System.nanoTime() - giveUpAt < 0) {
            MovePhases.Next next = phases.next(System.nanoTime(), System.currentTimeMillis());
            if (next instanceof MovePhases.Append append) {
                heldAt = append.record().key().contains(Step.HOLD.name()) ? System.nanoTime() : heldAt;
                write(!toStandby, List.of(append.record()));
            } else if (next instanceof MovePhases.RollCall) {
                presence.nudge();
            } else if (next instanceof MovePhases.Work step) {
                phases.worked(step.step(), attempt(work, step), work.lastCopies());
            } else if (next instanceof MovePhases.Ended ended) {
                warnings.addAll(work.warnings());
                return ended.move().committed() ? committed(heldAt) : calledOff(ended.move(), phases.reasons());
            } else {
                LockSupport.parkNanos(LOOK.toNanos());
            }
        }
        return result(
                Switchover.Outcome.INCOMPLETE,
                List.of(
                        "The outcome could not be read from the "
                                + settings.cluster(!toStandby).alias()
                                + " cluster. The move is whole or called off: ask again to see which, or use --force if that cluster is dead."),
                null);
    }

    private List<String> attempt(MoveWork work, MovePhases.Work step) {
        try {
            return switch (step.step()) {
                case CHECK -> work.check(step.uses(), step.deadline());
                case PAUSE -> work.placeGroups(step.uses(), step.deadline());
                default -> work.drain(step.uses(), step.deadline());
            };
        } catch (KafkaException e) {
            return List.of("A cluster did not answer, or refused: "
                    + settings.primary().describe(e, settings.standby()));
        }
    }

    private void record(List<TopicPlaces> places) {
        List<ControlRecord> records =
                places.stream().map(each -> each.toRecord(settings.name())).toList();
        Stream.of(false, true).forEach(side -> presence.link(side).write(records));
    }

    private Switchover.Result committed(long heldAt) {
        presence.nudge();
        Switchover.Result result = awaitInstances(Switchover.Outcome.MOVED, heldAt);
        Stream.of(false, true).forEach(side -> write(side, logs.missingOn(side)));
        return result;
    }

    private Switchover.Result calledOff(Move move, List<String> reasons) {
        if (move.dryRun() && reasons.isEmpty() && MovePhases.isDryRunsEnd(move)) {
            return result(Switchover.Outcome.POSSIBLE, List.of(), null);
        }
        return result(
                move.step() == Step.CHECK ? Switchover.Outcome.REFUSED : Switchover.Outcome.CALLED_OFF,
                reasons.isEmpty()
                        ? List.of(Printable.of(String.valueOf(move.callOff()), 2_000))
                        : reasons.stream().distinct().toList(),
                null);
    }

    private Switchover.Result force(boolean dryRun) {
        String silence = presence.silence(toStandby);
        if (silence != null) {
            return result(Switchover.Outcome.INCOMPLETE, List.of(silence, "Nothing was moved."), null);
        }
        boolean otherAnswers = presence.silence(!toStandby) == null;
        MoveLogs.Active from = logs.active();
        boolean known = presence.participant().doubt() == null;
        if (from.onStandby() == toStandby && otherAnswers && known) {
            return awaitInstances(Switchover.Outcome.ALREADY_ACTIVE, null);
        }
        if (otherAnswers && known) {
            warnings.add("The " + settings.cluster(!toStandby).alias()
                    + " cluster answers. Try the move without --force, which strands and repeats nothing.");
        }
        MoveLog survivor = logs.of(toStandby);
        List<Member> instances = survivor.instances(System.nanoTime());
        if (instances.isEmpty()) {
            warnings.add("No instance with twin-kafka.switchover.name=" + settings.name()
                    + " is running. Those that start will follow.");
        }
        Cluster cluster = settings.cluster(toStandby);
        Uses uses = logs.uses(toStandby, System.nanoTime());
        boolean staying = from.onStandby() == toStandby && known;
        warnings.addAll(Stranded.describe(settings.cluster(!toStandby), cluster, uses));
        try {
            warnings.addAll(staying ? List.of() : UnsyncedPartitions.place(cluster, uses, logs.arrival(), dryRun));
        } catch (KafkaException e) {
            return result(
                    Switchover.Outcome.INCOMPLETE,
                    List.of(
                            "The groups' offsets on the " + cluster.alias() + " cluster could not be made sure of: "
                                    + cluster.describe(e),
                            "Nothing was moved."),
                    null);
        }
        if (dryRun) {
            return result(Switchover.Outcome.POSSIBLE, List.of(), null);
        }
        Activation forced = new Activation(
                Math.max(from.epoch(), logs.highestReported()) + 1,
                true,
                true,
                System.currentTimeMillis(),
                Map.of(),
                staying ? from.move() : "");
        write(toStandby, List.of(forced.toRecord(settings.name())));
        if (!await(() -> !survivor.lacks(forced))) {
            return result(
                    Switchover.Outcome.INCOMPLETE,
                    List.of("The order could not be read back, so it may or may not stand. Ask again."),
                    null);
        }
        presence.nudge();
        return awaitInstances(Switchover.Outcome.MOVED, null);
    }

    /** The move is whole once every instance sends to the new cluster, and has started its listeners there. */
    private Switchover.Result awaitInstances(Switchover.Outcome outcome, @Nullable Long heldAt) {
        long epoch = logs.active().epoch();
        Supplier<List<String>> behind = () -> logs.instances(toStandby, System.nanoTime()).stream()
                .filter(member -> member.epoch() < epoch)
                .map(member -> member.label() + " did not acknowledge that. See its log.")
                .toList();
        Supplier<List<String>> restarting = () -> logs.instances(toStandby, System.nanoTime()).stream()
                .filter(member -> member.move().isEmpty())
                .flatMap(member -> member.problems().stream().map(problem -> member.label() + ": " + problem))
                .toList();
        boolean sending = await(() -> behind.get().isEmpty());
        Duration held = heldAt == null ? null : Duration.ofNanos(System.nanoTime() - heldAt);
        return sending && await(() -> restarting.get().isEmpty())
                ? result(outcome, List.of(), held)
                : result(
                        Switchover.Outcome.INCOMPLETE,
                        List.of("The " + settings.label(toStandby) + " cluster is active, but "
                                + Printable.list((sending ? restarting : behind).get(), " ", 10)),
                        null);
    }

    private static boolean await(BooleanSupplier done) {
        for (long until = System.nanoTime() + LAST_WORD.toNanos();
                !done.getAsBoolean();
                LockSupport.parkNanos(LOOK.toNanos())) {
            if (System.nanoTime() - until >= 0) {
                return false;
            }
        }
        return true;
    }

    /** What counts is what is read back, and what does not show is written again. */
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

    private Switchover.Result result(Switchover.Outcome outcome, List<String> reasons, @Nullable Duration held) {
        MoveLogs.Active active = logs.active();
        return new Switchover.Result(
                outcome,
                settings.label(toStandby),
                active.epoch(),
                logs.instances(active.onStandby(), System.nanoTime()).stream()
                        .map(Member::describe)
                        .toList(),
                List.copyOf(reasons),
                warnings.stream().distinct().toList(),
                held);
    }

    @Override
    public void close() {
        presence.close();
    }
}
