package dev.twinkafka.internal.tracing;

import io.micrometer.observation.Observation;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A record's crossing, as part of the trace that it came with. */
public final class Trace {

    private final TraceParent outgoing;

    private final @Nullable Observation observation;

    Trace(TraceParent outgoing, @Nullable Observation observation) {
        this.outgoing = outgoing;
        this.observation = observation;
    }

    public TraceParent outgoing() {
        return outgoing;
    }

    public <T> T inScope(Supplier<T> work) {
        if (observation == null) {
            return work.get();
        }
        Observation.Scope scope = observation.openScope();
        try {
            return work.get();
        } finally {
            scope.close();
        }
    }

    public void failed(Throwable error) {
        if (observation != null) {
            observation.error(error);
        }
    }

    public void end() {
        if (observation != null) {
            observation.stop();
        }
    }
}
