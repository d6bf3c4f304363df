package dev.twinkafka.internal.operations;

import org.jspecify.annotations.Nullable;

/**
 * An answer that took a while to get.
 *
 * @param value null before the first
 * @param error why the latest question failed; the value is then an earlier one
 */
public record Aged<T>(
        @Nullable T value, long ageMillis, @Nullable String error) {}
