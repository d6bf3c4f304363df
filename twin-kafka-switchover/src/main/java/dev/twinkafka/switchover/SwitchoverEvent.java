package dev.twinkafka.switchover;

import org.jspecify.annotations.Nullable;

/**
 * Published on each instance as it enters a phase of a move, and not for a dry run. The move waits for the event's
 * listeners, and is called off if one throws before it is made. An instance that was frozen or is forced may see only
 * {@code MOVED}.
 *
 * @param from the cluster that the move leaves
 * @param reason why it was called off
 */
public record SwitchoverEvent(
        Switchover.Phase phase,
        String from,
        String to,
        @Nullable String reason) {}
