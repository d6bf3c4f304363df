package dev.twinkafka.internal.sync;

import dev.twinkafka.internal.problem.Problem;
import java.time.Duration;
import java.util.stream.Stream;

/** Work that a route does again and again beside copying. Its runs never overlap, and may be on any thread. */
public interface Job {

    /** When to look again while something is not in order. */
    Duration SOON = Duration.ofSeconds(1);

    /** Returns how long to wait before the next run. */
    Duration run();

    /** What the job has found that holds up its route. Any thread may ask. */
    default Stream<Problem> problems() {
        return Stream.empty();
    }

    /** Whether no run is to follow. */
    default boolean finished() {
        return false;
    }
}
