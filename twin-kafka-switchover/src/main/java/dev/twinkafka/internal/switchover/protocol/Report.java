package dev.twinkafka.internal.switchover.protocol;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a member has to say now.
 *
 * @param move the one under way; empty for none
 * @param step the last of it that the member has completed
 * @param callOff why it wants the move called off
 */
public record Report(
        long epoch,
        String move,
        Step step,
        List<String> problems,
        Uses uses,
        @Nullable String callOff) {

    public static final Report NOTHING = new Report(0, "", Step.NONE, List.of(), Uses.NOTHING, null);
}
