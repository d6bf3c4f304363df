package dev.twinkafka.internal.switchover.clients;

import java.util.Set;

/** Something that writes to whichever cluster is active, through a client for each. */
public interface Sender {

    /** Connects to one cluster ahead of a move, so that the first send there need not. */
    void prepare(boolean onStandby, Set<String> topics);

    void flush(boolean onStandby);

    /** Gives up the client of one cluster. Returns what closes it, which fails the sends that it still holds. */
    Runnable detach(boolean onStandby);
}
