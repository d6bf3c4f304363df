package dev.twinkafka.internal.route;

import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Where a new group begins: at the first record stamped at or after an instant, or where MirrorMaker stopped.
 *
 * @param oldReset where the route goes on in the old MirrorMaker's group, its {@code auto.offset.reset}, or empty if it
 *     had none
 */
public record Start(
        Instant instant,
        @Nullable MirrorMakerStart mirrorMaker,
        @Nullable String oldReset) {

    public static final Start EARLIEST = at(Instant.MIN);
    public static final Start LATEST = at(Instant.MAX);

    public static Start at(Instant instant) {
        return new Start(instant, null, null);
    }

    /** @throws IllegalArgumentException if the text is none of the forms */
    public static Start parse(String text) {
        String word = text.toLowerCase(Locale.ROOT);
        if (word.matches(MirrorMakerStart.NAME + "([:,].*)?")) {
            return new Start(Instant.MIN, MirrorMakerStart.parse(text), null);
        }
        if (word.matches("old-mirror-maker(:earliest|:latest)?")) {
            String reset = word.replaceFirst("[^:]*:?", "");
            return new Start(reset.equals("latest") ? Instant.MAX : Instant.MIN, null, reset);
        }
        if (word.equals("earliest")) {
            return EARLIEST;
        }
        if (word.equals("latest")) {
            return LATEST;
        }
        try {
            Instant instant = OffsetDateTime.parse(text).toInstant();
            return instant.isBefore(Instant.EPOCH) ? EARLIEST : at(instant);
        } catch (DateTimeParseException e) {
            throw new IllegalArgumentException(
                    "it is not earliest, latest, mirror-maker or an instant with its time zone", e);
        }
    }

    /** Whether a partition of which nothing else is known is read from its beginning. */
    public boolean fromBeginning() {
        return instant.equals(Instant.MIN);
    }

    /** Whether the route, or the MirrorMaker that it follows, may have begun after a partition's first record. */
    public boolean leavesRecordsBehind() {
        return !fromBeginning()
                || (mirrorMaker != null && mirrorMaker.latest())
                || (oldReset != null && !oldReset.equals("earliest"));
    }

    public boolean fromEnd() {
        return instant.equals(Instant.MAX);
    }

    /** Whether it takes over from MirrorMaker 2. */
    public boolean afterMirrorMaker() {
        return mirrorMaker != null;
    }

    /**
     * The names of which a takeover cannot tell whether MirrorMaker copied them; null for any other start. It takes the
     * registry's topics for ordinary ones, and before 4.0 it left out all that end in {@code internal}.
     *
     * @param targetTopic the route's template, which shows MirrorMaker's separator
     */
    public @Nullable Pattern doubtfulTopics(String targetTopic) {
        String registry = "_schemas|_confluent.*";
        if (mirrorMaker == null) {
            return oldReset == null ? null : Pattern.compile(registry);
        }
        Matcher separator = Pattern.compile("([._-]+)\\{topic}").matcher(targetTopic);
        return Pattern.compile(registry + "|(?!__|mm2-|.*\\.checkpoints\\.internal$).*([.-]"
                + (separator.find() ? "|" + Pattern.quote(separator.group(1)) : "") + ")internal");
    }
}
