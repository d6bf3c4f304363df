package dev.twinkafka.internal.switchover.protocol;

import java.time.Duration;
import java.util.List;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/** What the protocol asks of one instance's application. No method may block. */
public interface InstanceClients {

    /** Work that may block, and so goes on elsewhere. */
    interface Task {

        /** Null until it has ended. A failure is a problem too. */
        @Nullable
        List<String> problems();

        void cancel();
    }

    /** Lets whoever waits look at the new state. No consumer is still being opened under the old one once it returns. */
    void stateChanged();

    /**
     * Cuts the consumers of a cluster off from it.
     *
     * @param answers whether that cluster is known to answer
     */
    void leave(boolean onStandby, boolean answers);

    /** Sends that they still hold fail. */
    void closeProducers(boolean onStandby);

    /** Tells the application that a step begins. */
    Task announce(Step step, boolean fromStandby);

    void announceMoved(boolean toStandby);

    void announceCalledOff(boolean onStandby, String reason);

    /** Whether the application's containers exist yet. */
    boolean hasStarted();

    /** Finds what would keep the application from working on the other cluster, or from coming to rest within a limit. */
    Task check(boolean fromStandby, Duration limit);

    /** The listeners and transactions that still have something in hand from before some time. */
    List<String> unfinishedSince(long time);

    /** The listeners that have not yet finished and committed for a move. */
    List<String> notRestingIn(String move);

    /** How many sends have passed the hold, as those of callbacks do; empty while a send or a transaction is under way. */
    OptionalInt quietAfterLateSends();

    Task flush(boolean onStandby);

    /** Notes what the application reads and writes, for the next report. */
    Task lookAtUses();
}
