package dev.twinkafka.internal.operations;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.control.ControlTopic;
import dev.twinkafka.internal.route.Route;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A route's waiting dead letters, which are read again only once they have changed. One thread at a time may use it. */
final class LetterWatch implements Supplier<WaitingLetters> {

    private static final int SHOWN = 500;

    private final Route route;
    private final ControlTopic control;
    private List<Object> stamp = List.of();
    private @Nullable WaitingLetters waiting;

    LetterWatch(Route route, Cluster source) {
        this.route = route;
        this.control = ControlTopic.of(source);
    }

    @Override
    public WaitingLetters get() {
        List<Object> now = WaitingLetters.stampOf(route, control);
        if (waiting == null || !now.equals(stamp)) {
            waiting = WaitingLetters.of(route, control, SHOWN, letter -> true);
            stamp = now;
        }
        return waiting;
    }
}
