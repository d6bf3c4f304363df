package dev.twinkafka.internal.switchover.protocol;

import dev.twinkafka.internal.switchover.protocol.InstanceState.Moving;
import java.time.Duration;
import java.util.List;
import java.util.OptionalInt;

/** How far one instance is within a step of a move. */
public sealed interface Stage {

    /**
     * What a stage goes by.
     *
     * @param limit for how long it waits for the application
     */
    record Context(Moving state, InstanceClients clients, Duration limit, long now) {

        boolean isLate(long since) {
            return now - since >= limit.toNanos();
        }

        Stage report(List<String> problems) {
            return new Reporting(problems, clients.lookAtUses());
        }
    }

    /** Itself if it has to wait. */
    Stage next(Context context);

    /** A stage that waits for a task. */
    sealed interface Busy extends Stage {

        InstanceClients.Task task();

        Stage afterTask(Context context);

        @Override
        default Stage next(Context context) {
            List<String> problems = task().problems();
            return problems == null ? this : problems.isEmpty() ? afterTask(context) : new Completed(problems);
        }
    }

    /** The application hears of the step before anything is held for it. */
    record Announcing(InstanceClients.Task task) implements Busy {

        @Override
        public Stage afterTask(Context context) {
            return firstOf(context.state().step(), context.now());
        }
    }

    static Stage firstOf(Step step, long now) {
        return switch (step) {
            case NONE, CHECK -> new AwaitingStart(now);
            case PAUSE -> new Resting();
            case HOLD -> new Draining();
        };
    }

    /** The check needs the application's containers. */
    record AwaitingStart(long since) implements Stage {

        @Override
        public Stage next(Context context) {
            if (context.clients().hasStarted()) {
                return new Checking(
                        since, context.clients().check(context.state().from(), context.limit()));
            }
            return context.isLate(since) ? context.report(List.of("It is still starting. Ask again.")) : this;
        }
    }

    /** It tries its login and its rights on the other cluster. */
    record Checking(long since, InstanceClients.Task task) implements Busy {

        @Override
        public Stage afterTask(Context context) {
            return new Rehearsing(since);
        }
    }

    /** It waits for what the move would wait for, while all goes on. */
    record Rehearsing(long since) implements Stage {

        @Override
        public Stage next(Context context) {
            List<String> unfinished = context.clients().unfinishedSince(since);
            return unfinished.isEmpty() || context.isLate(since) ? context.report(unfinished) : this;
        }
    }

    /** Listeners finish what they have, and commit. */
    record Resting() implements Stage {

        @Override
        public Stage next(Context context) {
            Move move = context.state().move();
            List<String> working = context.clients().notRestingIn(move.id());
            return working.isEmpty() || context.isLate(move.pausedAt()) ? context.report(working) : this;
        }
    }

    /** Sends and transactions that had begun come to their end. */
    record Draining() implements Stage {

        @Override
        public Stage next(Context context) {
            OptionalInt lateSends = context.clients().quietAfterLateSends();
            return lateSends.isEmpty()
                    ? this
                    : new Flushing(
                            lateSends, context.clients().flush(context.state().from()));
        }
    }

    /** A callback may send again, and that record is not waited for by this flush. */
    record Flushing(OptionalInt lateSends, InstanceClients.Task task) implements Busy {

        @Override
        public Stage afterTask(Context context) {
            return context.clients().quietAfterLateSends().equals(lateSends)
                    ? context.report(List.of())
                    : new Draining();
        }
    }

    /** What the application uses goes out with the step's result. */
    record Reporting(List<String> problems, InstanceClients.Task task) implements Busy {

        @Override
        public Stage afterTask(Context context) {
            return new Completed(problems);
        }
    }

    /** With problems, it takes no further step. */
    record Completed(List<String> problems) implements Stage {

        @Override
        public Stage next(Context context) {
            return this;
        }
    }
}
