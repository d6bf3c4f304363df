package dev.twinkafka.internal.switchover.protocol;

import dev.twinkafka.switchover.Switchover;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What became of a request to move. */
public sealed interface Ending {

    /** Every running instance uses the wanted cluster. */
    record Arrived(Switchover.Outcome outcome, @Nullable Duration sendsHeld) implements Ending {}

    /** The wanted cluster is active, and these instances have not said that they send there, or that they listen there. */
    record Straggling(List<Member> instances, boolean sending) implements Ending {}

    /** A dry run found nothing. */
    record Possible() implements Ending {}

    /** @param step the last that was ordered */
    record Stopped(Step step, List<String> reasons) implements Ending {}

    /** It is not known what the clusters hold, so nothing was begun. */
    record Uncertain(boolean forced) implements Ending {}

    /** The groups could not be made ready for a forced move. */
    record Unprepared(List<String> reasons) implements Ending {}

    /** What was written could not be read back, and may or may not stand. */
    record Unread(boolean forced) implements Ending {}
}
