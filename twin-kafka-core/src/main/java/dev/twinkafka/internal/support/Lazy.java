package dev.twinkafka.internal.support;

import static java.util.Objects.requireNonNullElseGet;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A value that is made when it is first asked for. A failure to make it is not kept. Any thread may use it. */
public final class Lazy<T> implements Supplier<T> {

    private final Supplier<T> maker;
    private volatile @Nullable T value;

    public Lazy(Supplier<T> maker) {
        this.maker = maker;
    }

    @Override
    public T get() {
        T made = value;
        return made != null ? made : make();
    }

    private synchronized T make() {
        T made = requireNonNullElseGet(value, maker);
        value = made;
        return made;
    }
}
