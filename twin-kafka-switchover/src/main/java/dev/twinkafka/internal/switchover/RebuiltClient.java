package dev.twinkafka.internal.switchover;

import dev.twinkafka.internal.switchover.protocol.Uses;
import java.util.Optional;

/** A client that cannot rest inside a poll, as Kafka Streams cannot. It closes for a move, and is built again afterwards. */
public interface RebuiltClient {

    /** Whether or not it runs. */
    Uses uses();

    /** What would keep it from closing cleanly now. */
    Optional<String> obstacle();

    /** Why it has yet to close for a move; empty once it has. */
    Optional<String> notResting();

    /** Why it does not yet run on the active cluster, although it should. */
    Optional<String> notRestarted();

    /** It is to look at the gate again. This must not block. */
    void stateChanged();

    /** The application is closing, so it is not to be built again. */
    void close();
}
