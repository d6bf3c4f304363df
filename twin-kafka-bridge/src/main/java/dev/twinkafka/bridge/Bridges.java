package dev.twinkafka.bridge;

import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * The application's bridges, for code that watches or steers them. Inject it. Everything here concerns
 * this instance of the application alone. A method that takes an id throws {@code NoSuchElementException}
 * if no route has it.
 */
public interface Bridges {

    /** Every route, in order of id. */
    List<RouteStatus> statuses();

    /** One route. */
    RouteStatus status(String id);

    /** Stops reading. What has been begun is delivered, and the route keeps its partitions. */
    void pause(String id);

    /** Undoes {@link #pause}. */
    void resume(String id);

    /**
     * Sends the route's dead letters through it again, from where the last replay ended up to the end of
     * the topic as it is now. A record that fails again becomes a new dead letter.
     *
     * @return the number of dead letters that were read, once all are dealt with
     * @throws IllegalStateException if the route has no dead-letter topic or is not started
     */
    CompletableFuture<Long> replay(String id);
}
