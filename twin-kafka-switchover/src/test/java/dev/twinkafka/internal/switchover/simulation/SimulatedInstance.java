package dev.twinkafka.internal.switchover.simulation;

import static dev.twinkafka.internal.switchover.simulation.Scheduler.MS;
import static dev.twinkafka.internal.switchover.simulation.Scheduler.SECOND;

import dev.twinkafka.internal.switchover.clients.Gate;
import dev.twinkafka.internal.switchover.protocol.InstanceClients;
import dev.twinkafka.internal.switchover.protocol.InstanceProtocol;
import dev.twinkafka.internal.switchover.protocol.InstanceState;
import dev.twinkafka.internal.switchover.protocol.Participant;
import dev.twinkafka.internal.switchover.protocol.Report;
import dev.twinkafka.internal.switchover.protocol.Step;
import dev.twinkafka.internal.switchover.protocol.Uses;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.function.BooleanSupplier;
import org.apache.kafka.clients.producer.KafkaProducer;

/** The real {@link InstanceProtocol} and {@link Gate}, around an application that sends, runs transactions and listens. */
final class SimulatedInstance extends Node implements InstanceClients {

    /** A record in a producer's buffer. */
    private record Send(boolean onStandby, long epoch, long admittedAt, boolean sendsAgain) {}

    final String name;
    final Participant participant = participants.get(0);
    final InstanceProtocol protocol = new InstanceProtocol(participant, this);
    private final Gate gate = new Gate(protocol::state, time::now, Duration.ZERO, Duration.ZERO, () -> {});
    private final List<Send> unacknowledged = new ArrayList<>();
    private final long startedAt;
    private Report reported = Report.NOTHING;
    private long unsureAt;
    private boolean inTransaction;

    /** The cluster of its consumer; null while it has none. */
    private Boolean listensOn;

    private Send inHand;
    private String restsIn = "";

    SimulatedInstance(World world, String id, String name) {
        super(world, id, List.of(name), false);
        this.name = name;
        startedAt = time.now() + time.upTo(2 * SECOND);
    }

    @Override
    void start() {
        super.start();
        keepWorking();
    }

    InstanceState state() {
        return protocol.state();
    }

    boolean maySend() {
        return state().maySend(time.now());
    }

    @Override
    Report report() {
        return protocol.report(() -> Uses.NOTHING, List::of);
    }

    @Override
    void turn() {
        InstanceState before = state();
        noteLapse();
        protocol.advance(time.now());
        Report report = report();
        if (!report.equals(reported) || before.getClass() != state().getClass()) {
            nudge();
        }
        if (before.getClass() != state().getClass()) {
            world.trace(() -> id + " is " + state().getClass().getSimpleName() + " in epoch " + report.epoch());
        }
        reported = report;
        world.witness.sees(this);
        restIfHeld();
        wakeWithin(Math.max(
                protocol.nextLookWithin().toNanos(), state() instanceof InstanceState.Moving ? 100 * MS : 500 * MS));
    }

    private void noteLapse() {
        unsureAt = state().isSure(time.now()) ? unsureAt : time.now();
    }

    /** Whether the others may have moved without it since it began something. */
    private boolean mayBeGivenUpSince(Send send) {
        noteLapse();
        return unsureAt >= send.admittedAt();
    }

    /** It is busiest when that matters. */
    private void keepWorking() {
        if (!inTransaction && maySend() && time.oneIn(6)) {
            runTransaction();
        }
        send(time.oneIn(4));
        listen();
        after(
                time.upTo(
                        state() instanceof InstanceState.Moving moving && !moving.holds(Step.HOLD)
                                ? 150 * MS
                                : 2 * SECOND),
                this::keepWorking);
    }

    private void runTransaction() {
        gate.enterTransaction(this);
        inTransaction = true;
        Send send = admitted(false);
        after(time.upTo(300 * MS), () -> {
            unacknowledged.add(send);
            at(send.onStandby(), () -> {
                acknowledge(send);
                inTransaction = false;
                gate.exitTransaction(this);
                wakeWithin(5 * MS);
            });
        });
    }

    private Send admitted(boolean sendsAgain) {
        return new Send(gate.onStandby(), state().active().epoch(), time.now(), sendsAgain);
    }

    private void send(boolean sendsAgain) {
        if (gate.tryEnter()) {
            Send send = admitted(sendsAgain);
            after(world.latency(), () -> {
                unacknowledged.add(send);
                gate.exit();
                after(time.upTo(200 * MS), () -> at(send.onStandby(), () -> acknowledge(send)));
            });
        }
    }

    private void acknowledge(Send send) {
        if (unacknowledged.remove(send)) {
            boolean givenUp = mayBeGivenUpSince(send);
            world.witness.acknowledged(this, send.onStandby(), send.epoch(), givenUp);
            world.copySoon(send.onStandby());
            if (send.sendsAgain() && !givenUp) {
                sendFromCallback();
            }
        }
    }

    /** The gate knows a callback by its thread's name. */
    private void sendFromCallback() {
        String name = Thread.currentThread().getName();
        Thread.currentThread().setName(KafkaProducer.NETWORK_THREAD_PREFIX);
        try {
            send(false);
        } finally {
            Thread.currentThread().setName(name);
        }
    }

    private void listen() {
        if (inHand == null && gate.isListening()) {
            listensOn = listensOn == null ? Boolean.valueOf(gate.onStandby()) : listensOn;
            restsIn = "";
            Send record = new Send(listensOn, state().active().epoch(), time.now(), false);
            inHand = record;
            world.witness.listens(id, listensOn, state());
            after(time.upTo(world.isTroubled() && time.oneIn(50) ? 8 * SECOND : 300 * MS), () -> {
                world.witness.processed(this, record.onStandby(), record.epoch(), mayBeGivenUpSince(record));
                inHand = null;
                restIfHeld();
            });
        }
    }

    private void restIfHeld() {
        String move = gate.moveHoldingListeners();
        if (inHand == null && !move.isEmpty() && !move.equals(restsIn)) {
            restsIn = move;
            wakeWithin(world.latency());
        }
    }

    @Override
    public void stateChanged() {
        gate.stateChanged();
    }

    @Override
    public void leave(boolean onStandby, boolean answers) {
        listensOn = Boolean.valueOf(onStandby).equals(listensOn) ? null : listensOn;
    }

    @Override
    public void closeProducers(boolean onStandby) {
        unacknowledged.stream()
                .filter(send -> send.onStandby() == onStandby && !mayBeGivenUpSince(send))
                .forEach(send -> world.witness.failed(this, send.epoch()));
        unacknowledged.removeIf(send -> send.onStandby() == onStandby);
    }

    @Override
    public Task announce(Step step, boolean fromStandby) {
        return mayFail();
    }

    @Override
    public void announceMoved(boolean toStandby) {
        world.witness.count("instances moved");
    }

    @Override
    public void announceCalledOff(boolean onStandby, String reason) {
        world.witness.count("instances called off");
        world.witness.calledOff(this);
    }

    @Override
    public boolean hasStarted() {
        return time.now() >= startedAt;
    }

    @Override
    public Task check(boolean fromStandby, Duration limit) {
        return mayFail();
    }

    @Override
    public List<String> unfinishedSince(long since) {
        return inHand != null && inHand.admittedAt() <= since
                ? List.of("A record is in hand.")
                : gate.transactionsOpenSince(since);
    }

    @Override
    public List<String> notRestingIn(String move) {
        return restsIn.equals(move) ? List.of() : List.of("It has not polled again.");
    }

    @Override
    public OptionalInt quietAfterLateSends() {
        return gate.quietAfterLateSends();
    }

    @Override
    public Task flush(boolean onStandby) {
        List<Send> awaited = List.copyOf(unacknowledged);
        return new SimulatedTask(() -> awaited.stream().noneMatch(unacknowledged::contains), List.of());
    }

    @Override
    public Task lookAtUses() {
        return takingAMoment(List.of());
    }

    /** The application's own code may throw, or never return. */
    private Task mayFail() {
        return !world.isTroubled() || !time.oneIn(60)
                ? takingAMoment(List.of())
                : time.oneIn(2) ? takingAMoment(List.of("It failed.")) : new SimulatedTask(() -> false, List.of());
    }

    private Task takingAMoment(List<String> problems) {
        long takes = world.latency();
        long endsAt = time.now() + takes;
        after(takes, () -> wakeWithin(0));
        return new SimulatedTask(() -> time.now() >= endsAt, problems);
    }

    private record SimulatedTask(BooleanSupplier ended, List<String> found) implements Task {

        @Override
        public List<String> problems() {
            return ended.getAsBoolean() ? found : null;
        }

        @Override
        public void cancel() {}
    }
}
