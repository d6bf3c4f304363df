package dev.twinkafka.internal.switchover.clients;

import java.util.Map;
import org.apache.kafka.common.TopicPartition;

/** What the poll loop of one listener thread knows, and its consumer cannot see. */
public interface ListenerLoop {

    /** The container that the application knows, which may have several such loops. */
    ListenerContainer container();

    boolean isRunning();

    /** Whether it runs, or was stopped for no error. */
    boolean isInExpectedState();

    /** Whether the loop itself is polling, with no record in hand. An error handler or a listener may poll too. */
    boolean isPolling();

    /** Whether it may be given fewer records than a poll returned. */
    boolean takesOneAtATime();

    /** Whether only its commits show what the listener has acknowledged. */
    boolean acknowledgesByHand();

    /** Whether the listener has acknowledged something on this thread that is yet to be committed. */
    boolean hasAcknowledged();

    boolean commitsAutomatically();

    /** Whether results, failures or seeks are yet to reach it from other threads. */
    boolean awaitsOtherThreads();

    /** The first offset of the records that it keeps from an earlier poll to deliver again. */
    Map<TopicPartition, Long> keptBack();
}
