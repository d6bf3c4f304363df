package dev.twinkafka.internal.listener;

import dev.twinkafka.internal.publish.Draft;
import dev.twinkafka.internal.route.RecordHandler;
import java.lang.reflect.InvocationTargetException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** User code as a route's handler. */
record AdaptedHandler(Arguments arguments, Call call, Results results) implements RecordHandler {

    /** Calls the user's code. */
    interface Call {

        @Nullable
        Object with(@Nullable Object[] arguments) throws ReflectiveOperationException;
    }

    @Override
    public CompletableFuture<List<Draft>> handle(Input input) {
        if (input.record().value() == null && !arguments.takesTombstones()) {
            return CompletableFuture.completedFuture(List.of(input.unchanged()));
        }
        try {
            @Nullable Object[] values = arguments.from(input);
            return results.of(call.with(values), arguments.partsIn(values), input);
        } catch (InvocationTargetException e) {
            return CompletableFuture.failedFuture(e.getTargetException());
        } catch (ReflectiveOperationException | RuntimeException e) {
            return CompletableFuture.failedFuture(e);
        }
    }

    @Override
    public boolean choosesTopic() {
        return results.choosesTopic();
    }

    @Override
    public boolean needsSchema() {
        return arguments.needsSchema();
    }
}
