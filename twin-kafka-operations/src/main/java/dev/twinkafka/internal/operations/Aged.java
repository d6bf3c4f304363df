package dev.twinkafka.internal.operations;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * An answer that took a while to get.
 *
 * @param value null before the first
 * @param ageMillis since the question was put, so no fact in the answer is older
 * @param error why the latest question failed; the value is then an earlier one
 */
public record Aged<T>(
        @Nullable T value, long ageMillis, @Nullable String error) {

    static <T> Aged<T> ask(Supplier<T> question) {
        long askedAt = System.nanoTime();
        T answer = question.get();
        return new Aged<>(answer, TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - askedAt), null);
    }

    /** Empty if there is none, if it is older than that, or if a later question has failed. */
    Optional<T> trusted(Duration longest) {
        return error == null && ageMillis <= longest.toMillis() ? Optional.ofNullable(value) : Optional.empty();
    }

    /** Without its value, unless that is {@link #trusted}. */
    Aged<T> within(Duration longest) {
        return new Aged<>(trusted(longest).orElse(null), ageMillis, error);
    }

    <U> Aged<U> map(Function<T, U> part) {
        return new Aged<>(value == null ? null : part.apply(value), ageMillis, error);
    }
}
