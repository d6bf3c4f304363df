package dev.twinkafka.internal.switchover.simulation;

import static dev.twinkafka.internal.switchover.simulation.Scheduler.MS;

import dev.twinkafka.internal.switchover.protocol.Action;
import dev.twinkafka.internal.switchover.protocol.CoordinatorProtocol;
import dev.twinkafka.internal.switchover.protocol.Report;
import dev.twinkafka.internal.switchover.protocol.Step;
import java.util.List;

/** The real {@link CoordinatorProtocol}, whose work on topics and groups is done on the simulated clusters. */
final class SimulatedCommand extends Node {

    final CoordinatorProtocol.Request request;
    final long startedAt = time.now();
    private final CoordinatorProtocol protocol;
    private boolean busy;

    SimulatedCommand(World world, String id, List<String> names, CoordinatorProtocol.Request request) {
        super(world, id, names, true);
        this.request = request;
        this.protocol = new CoordinatorProtocol(participants, request, "move-" + id, time.now());
    }

    @Override
    Report report() {
        return Report.NOTHING;
    }

    @Override
    void turn() {
        if (busy) {
            return;
        }
        Action action = protocol.next(time.now(), time.now() / MS);
        busy = true;
        if (action instanceof Action.Write write) {
            world.witness.writes(request, write.records());
            link(write.onStandby()).write(write.records(), written -> goOn(0));
        } else if (action instanceof Action.RollCall) {
            nudge();
            goOn(0);
        } else if (action instanceof Action.Work work) {
            after(world.latency(), () -> work(work, world.cluster(!request.toStandby()).end));
        } else if (action instanceof Action.PrepareForce) {
            after(world.latency(), () -> worked(List.of()));
        } else if (action instanceof Action.Finish finish) {
            world.witness.finished(this, finish.ending());
            stop();
        } else {
            goOn(250 * MS);
        }
    }

    private void goOn(long within) {
        busy = false;
        wakeWithin(within);
    }

    /** Its last step waits for the route to reach the end that it saw, and then places the groups for good. */
    private void work(Action.Work work, long end) {
        SimulatedCluster source = world.cluster(!request.toStandby());
        if (!reaches(false)
                || !reaches(true)
                || time.now() >= work.deadline()
                || (world.isTroubled() && time.oneIn(30))) {
            worked(List.of("It failed."));
        } else if (work.step() == Step.HOLD && source.copied < end) {
            after(50 * MS, () -> work(work, end));
        } else {
            if (work.step() == Step.HOLD) {
                world.witness.placed(work.move(), work.uses().keySet(), !request.toStandby());
            }
            worked(List.of());
        }
    }

    private void worked(List<String> obstacles) {
        protocol.worked(obstacles, time.now());
        goOn(0);
    }
}
