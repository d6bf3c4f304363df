package dev.twinkafka.internal.switchover.protocol;

import dev.twinkafka.internal.control.ControlRecord;
import java.util.List;
import java.util.Map;

/** What the coordinator is to do now. */
public sealed interface Action {

    /** What counts is what is read back, so a failure needs no answer. */
    record Write(boolean onStandby, List<ControlRecord> records) implements Action {}

    /** Write a heartbeat, whose return shows that every earlier one of the instances has been read. */
    record RollCall() implements Action {}

    /**
     * Do the coordinator's part of a step, and answer with {@link CoordinatorProtocol#worked}.
     *
     * @param uses by name
     */
    record Work(String move, Step step, Map<String, Uses> uses, long deadline) implements Action {}

    /**
     * Find out what a forced move costs, and answer with {@link CoordinatorProtocol#worked}.
     *
     * @param uses of the names that are not on that cluster already
     */
    record PrepareForce(Uses uses) implements Action {}

    /** Ask again soon. */
    record Wait() implements Action {}

    /** Nothing follows. */
    record Finish(Ending ending) implements Action {}
}
